"""What vendors call their columns. Within a role, the earlier name wins."""

import re
from functools import lru_cache

from walkcast.data.tables.table import fold

NAMES = {
    "date": """date, trade date, trading date, exchange date, price date, nav date, datetime,
        observation date, business date, as of date, date time, dates, datadate, dtyyyymmdd, datum,
        handelstag, fecha, data, séance, dato, päivä, tarih, tanggal, ngày, дата, tradedate, 日期,
        交易日期, 交易日, 日付, 年月日, 날짜, 일자, open time, timestamp, time, day, week, period,
        gmt time, local time, zeit, 时间, 時間, dt, ds, t""",
    "open": """open, opening, px open, first, eröffnung, eroeffnung, eröffnungskurs, erster,
        erster kurs, apertura, abertura, ouverture, ouv, premier, openingskoers, otwarcie, öppning,
        öppningskurs, åpning, açılış, pembukaan, mở, открытие, откр, 开盘, 开盘价, 開盤, 開盤價,
        開市, 始値, 시가, o""",
    "high": """high, px high, highest, day high, max, maximum, hoch, höchst, höchstkurs, tageshoch,
        máximo, máxima, máx, plus haut, haut, massimo, hoog, hoogste, najwyższy, högsta, høy,
        yüksek, tertinggi, cao, максимум, макс, 最高, 最高价, 最高價, 高, 高値, 고가, h""",
    "low": """low, px low, lowest, day low, min, minimum, tief, tiefst, tiefstkurs, tagestief,
        mínimo, mínima, plus bas, bas, laag, laagste, najniższy, lägsta, lav, düşük, terendah, thấp,
        минимум, мин, 最低, 最低价, 最低價, 低, 安値, 저가, l""",
    "close": """close, closing, close/last, px last, official close, schluss, schlusskurs, cierre,
        fechamento, clôture, clot, fermeture, chiusura, slot, slotkoers, zamknięcie, stängning,
        stängningskurs, senaste, siste, kapanış, закрытие, 收盘, 收盘价, 收盤, 收盤價, 收市,
        終値, 종가, settle, settlement, last, last trade, ltp, zuletzt, letzter,
        letzter kurs, último, dernier, laatste, ostatnio, şimdi, terakhir, lần cuối, price, nav,
        prc, kurs, precio, preço, cours, prezzo, koers, цена, 单位净值, 基準価額, c""",
    "adjusted": """adj close, adjusted close, close adj, close adjusted, adjusted closing,
        adjusted, adj, bereinigter schlusskurs, adj schluss, cierre ajustado, fechamento ajustado,
        clôture ajustée, chiusura aggiustata, 复权收盘价, 调整后收盘价, 調整後終値, 終値調整値,
        수정종가""",
    "volume": """stücke, stuecke, stück, volume, vol, px volume, total volume, shares traded,
        total traded quantity, no of shares, number of shares, quantity, volumen, volumi, volym,
        wolumen, hacim, kl, объём, 成交量, 交易量, 成交股數, 出来高, 売買高, 거래량, real volume,
        base volume, volume btc, volume eth, tick volume, tickvol, v""",
    "symbol": """symbol, ticker, ts code, tic, ric, code, stock code, secid, instrument, stock,
        asset, pair, símbolo, symbole, тикер, 股票代码, 证券代码, 代码,
        銘柄コード, コード, 종목코드""",
    "name": "name, company, security, isin, 股票名称, 名称",
    "clock": "time, uhrzeit, zeit, hora, heure, время, 时间, 時間",
}
PRICE_ROLES = ["open", "high", "low", "close", "adjusted"]
NUMBER_ROLES = [*PRICE_ROLES, "volume"]

NO_PRICE = re.compile(
    r"%|change|chg|^var|return|^ret$|rendite|pct|percent|dividend|split|amount|turnover|signal"
    r"|sentiment|shares|weight|涨跌"
)
DECORATION = re.compile(
    r"^(?:\d+[a-z]?\.|daily\b|(?:kurs|cours|precio|preço|prezzo|цена)\b(?: de\b| di\b| d')?)"
    r"|(?<=close)\s*(?:adjusted )?close price adjusted for .*"
    r"|[(\[（][^%]*[)\]）]"
    r"|(?:(?:\b|_)(?:in )?(?:usd|eur|gbp|gbx|jpy|chf|cad|aud|inr|cny|hkd)|[ _]?price)\W*$",
    re.IGNORECASE,
)
LOOSE = 1000


def _index() -> dict[str, dict[str, int]]:
    ranks: dict[str, dict[str, int]] = {}
    for role, names in NAMES.items():
        for rank, name in enumerate(names.split(",")):
            ranks.setdefault(fold(name), {}).setdefault(role, rank)
    return ranks


RANKS = _index()


@lru_cache(maxsize=4096)
def roles_of(name: str) -> dict[str, int]:
    """The roles that a column's name may mean, each with its rank: lower is surer."""
    if exact := RANKS.get(fold(name)):
        return exact
    bare = DECORATION.sub("", DECORATION.sub("", name).strip())
    return {role: LOOSE + rank for role, rank in RANKS.get(fold(bare), {}).items()}


def split_name(name: str) -> tuple[str, str] | None:
    """The field and the symbol in `AAPL.Close`, `Close_AAPL` or `('Close', 'AAPL')`."""
    text = re.sub(r"['\"()]", "", name)
    cuts = [(text[: cut.start()], text[cut.end() :]) for cut in re.finditer(r"[._, ]+", text)]
    pairs = [pair for left, right in cuts for pair in [(left, right), (right, left)]]
    fitting = [
        (field, symbol)
        for field, symbol in pairs
        if len(field) > 1 and RANKS.get(fold(field), {}).keys() & NUMBER_ROLES
    ]
    return max(fitting, key=lambda pair: len(pair[0]), default=None)
