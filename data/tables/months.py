"""Month names in the main languages of the markets."""

import unicodedata
from functools import lru_cache

NAMES = [
    "january januar janner janvier enero janeiro gennaio januari styczen stycznia ocak января",
    "february februar fevrier febrero fevereiro febbraio februari luty lutego subat февраля",
    "march marz maerz mrz mars marzo marco maart mrt marzec marca mart марта",
    "april avril abril aprile kwiecien kwietnia nisan апреля",
    "may mai mayo maio maggio mei maj maja mayis мая май",
    "june juni juin junio junho giugno czerwiec czerwca haziran июня июнь",
    "july juli juillet julio julho luglio lipiec lipca temmuz июля июль",
    "august aout agosto augustus augusti sierpien sierpnia agustos августа",
    "september septembre septiembre setembro settembre wrzesien wrzesnia eylul сентября",
    "october oktober octobre octubre outubro ottobre pazdziernik pazdziernika ekim октября",
    "november novembre noviembre novembro listopad listopada kasim ноября",
    "december dezember decembre diciembre dezembro dicembre grudzien grudnia aralik декабря",
]


def unaccented(text: str) -> str:
    """Lower case without accents, and full-width letters as ordinary ones."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("ł", "l").replace("ı", "i"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


@lru_cache(maxsize=1024)
def month_number(word: str) -> int:
    """The one month whose name starts with `word`, of three letters or more; otherwise 0."""
    start = unaccented(word)
    months = [
        number
        for number, names in enumerate(NAMES, 1)
        if any(name.startswith(start) for name in unaccented(names).split())
    ]
    return months[0] if len(start) >= 3 and len(months) == 1 else 0
