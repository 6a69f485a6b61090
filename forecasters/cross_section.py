"""What a symbol's peers tell a pooled model: how it stands among them, and their mean move.

Frankfurt's close cannot know New York's of the same date. Symbols on one named calendar close
together, and are ranked against one another that day. Those whose source names none might close
hours apart, so each is measured only against what the others did on earlier dates.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from walkcast.forecasters.history import WINDOW, Array, History
from walkcast.forecasters.indicators import RANK
from walkcast.forecasters.volatility import Volatility

MONTH, YEAR = 21, 252
FEWEST_PEERS = 3
MARKET_MOVES = ("scaled return", "scaled week")


def with_peers(histories: Sequence[History], calendars: Sequence[str | None]) -> list[History]:
    """The histories with standings and market moves as their context, zero without peers."""
    done: dict[str, History] = {}
    for calendar in dict.fromkeys(calendars):
        peers = [own for own, name in zip(histories, calendars, strict=True) if name == calendar]
        peers.sort(key=lambda own: own.symbol)
        done |= {own.symbol: own for own in _among(peers, together=calendar is not None)}
    return [done[history.symbol] for history in histories]


def _among(peers: Sequence[History], together: bool) -> list[History]:
    dates = np.unique(np.concatenate([history.dates for history in peers]))
    places = [np.searchsorted(dates, history.dates) for history in peers]
    measures = [_measures(history) for history in peers]
    contexts: list[dict[str, Array]] = [{} for _ in peers]

    for measure in measures[0]:
        table = np.full((len(dates), len(peers)), np.nan)
        for number, history in enumerate(peers):
            table[places[number], number] = np.where(
                history.member, measures[number][measure], np.nan
            )
        for name, values in _inputs(measure, pd.DataFrame(table), together):
            values = np.broadcast_to(np.nan_to_num(values.round(6)), table.shape)
            for number, context in enumerate(contexts):
                context[name] = values[places[number], number].astype(np.float32)

    return [replace(own, context=context) for own, context in zip(peers, contexts, strict=True)]


def _inputs(measure: str, table: pd.DataFrame, together: bool) -> Iterator[tuple[str, Array]]:
    """What is made of one measure, given as a table of dates by symbols."""
    delay = 0 if together else 1
    yield RANK + measure, (_ranks(table) if together else _scores(table)).to_numpy()
    if measure == "return":
        usual = _ranks(table).fillna(0).rolling(YEAR, 1).sum() / YEAR**0.5
        yield RANK + "usually", usual.shift(delay).to_numpy()
    if measure in MARKET_MOVES:
        yield f"market {measure}", table.mean(axis=1).shift(delay).to_numpy()[:, None]


def _ranks(table: pd.DataFrame) -> pd.DataFrame:
    """Each date's ranks, centred, with a standard deviation of about 1."""
    count = table.count(axis=1)
    count = count.where(count >= FEWEST_PEERS)
    return table.rank(axis=1).sub((count + 1) / 2, axis=0).div(count, axis=0) * 12**0.5


def _scores(table: pd.DataFrame) -> pd.DataFrame:
    """Standard scores by the peers' mean and spread over the month before the date."""
    enough = table[table.count(axis=1) >= FEWEST_PEERS].reindex(table.index)
    centre, spread = (
        daily.rolling(MONTH, 1).mean().shift()
        for daily in (enough.mean(axis=1), enough.std(axis=1))
    )
    return table.sub(centre, axis=0).div(spread.where(spread > 0), axis=0).clip(-3, 3)


def _measures(history: History) -> dict[str, Array]:
    series = {name: pd.Series(values) for name, values in history.series.items()}
    price, volume = series["close"].cumsum(), series["volume"].cumsum()
    spread = series["high"] - series["low"]
    position = (-(series["high"] + series["low"]) / spread.where(spread > 0)).fillna(0)
    unit = pd.Series(np.r_[np.ones(WINDOW - 1), Volatility.of(history).over(1)])

    measures = {
        "return": series["close"],
        "scaled return": (series["close"] / unit).clip(-5, 5),
        "scaled week": (price.diff(5) / unit / 5**0.5).clip(-5, 5),
        "gap": series["close"] + series["open"],
        "session": -series["open"],
        "position": position,
        "position week": sum(position.shift(lag) for lag in range(5)),
        "week": price.diff(5),
        "month": price.diff(21),
        "quarter": price.diff(63),
        "year but a month": price.shift(21).diff(YEAR - 21),
        "month a year ago": price.shift(YEAR - 21).diff(21),
        "below high": price - price.rolling(YEAR).max(),
        "volatility": unit,
        "volume": 63 * volume - volume.rolling(63).sum(),
    }
    return {name: np.asarray(values)[WINDOW - 1 :] for name, values in measures.items()}
