"""The one place that speaks to Yahoo."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from time import sleep
from typing import Any

import pandas as pd
import yfinance
from yfinance.data import YfData
from yfinance.exceptions import YFException, YFRateLimitError

from walkcast.data.yahoo.failures import Outage, UnknownSymbol, Unreachable
from walkcast.data.yahoo.store import FIELDS, History, store_folder

WAITS = (2, 4, 8, 16)
TIMEOUT = 10
SETTLING = pd.Timedelta(minutes=20)
CHART = "https://query2.finance.yahoo.com/v8/finance/chart/"

CALENDARS = {
    **dict.fromkeys(["NYQ", "NMS", "NGM", "NCM", "NAS", "NIM", "ASE", "PCX", "BTS"], "XNYS"),
    **dict.fromkeys(["PNK", "SNP", "DJI", "NYS", "WCB"], "XNYS"),
    **dict.fromkeys(["LSE", "FGI", "IOB"], "XLON"),
    **{"GER": "XETR", "FRA": "XFRA", "PAR": "XPAR", "AMS": "XAMS", "BRU": "XBRU", "LIS": "XLIS"},
    **{"MIL": "XMIL", "MCE": "XMAD", "EBS": "XSWX", "VIE": "XWBO", "ISE": "XDUB", "WSE": "XWAR"},
    **{"STO": "XSTO", "CPH": "XCSE", "HEL": "XHEL", "OSL": "XOSL", "IST": "XIST", "TLV": "XTAE"},
    **{"JPX": "XTKS", "OSA": "XTKS", "HKG": "XHKG", "SHH": "XSHG", "SHZ": "XSHG", "TAI": "XTAI"},
    **{"KSC": "XKRX", "KOE": "XKRX", "NSI": "XBOM", "BSE": "XBOM", "SES": "XSES", "ASX": "XASX"},
    **{"TOR": "XTSE", "VAN": "XTSE", "SAO": "BVMF", "MEX": "XMEX", "JNB": "XJSE", "NZE": "XNZE"},
    "CCC": "24/7",
}
RENAMED = {"adj close": "adjusted", "stock splits": "split"}


def download(
    symbol: str, start: pd.Timestamp | None, now: pd.Timestamp
) -> tuple[History, pd.DatetimeIndex]:
    """The finished bars from `start` on, or all of them, and the dates of splits and payouts."""
    for wait in (*WAITS, None):
        try:
            frame, facts = _request(symbol, start)
            break
        except YFRateLimitError as error:
            if wait is None:
                raise Unreachable("Yahoo is limiting requests") from error
            sleep(wait)

    dates = pd.DatetimeIndex(frame.index)
    today = now.tz_convert(dates.tz).tz_localize(None).normalize()
    frame = frame.rename(columns=str.lower).rename(columns=RENAMED).astype(float)
    frame.index = dates.tz_localize(None).normalize().as_unit("us").rename("date")
    frame = frame[~frame.index.duplicated(keep="last")]

    events = frame.filter(["split", "dividends", "capital gains"]).fillna(0).any(axis=1)
    ratios = frame["split"].where(frame["split"] > 0, 1)
    frame["unadjusted"] = frame["close"] * (ratios[::-1].cumprod()[::-1] / ratios)

    finished = frame.index <= today if _has_closed(facts, today, now) else frame.index < today
    frame = frame.loc[finished & frame["close"].notna(), FIELDS]
    history = History(frame, now, CALENDARS.get(facts["exchangeName"]), facts["currency"])
    return history, pd.DatetimeIndex(events.index[events])


def _has_closed(facts: Mapping[str, Any], today: pd.Timestamp, now: pd.Timestamp) -> bool:
    """Whether today's session is over and its closing price has had time to arrive."""
    end = (facts["currentTradingPeriod"] or {}).get("regular", {}).get("end")
    if end is None:
        return False
    # Yahoo may already show the next session, which closes at the same time of day.
    clock = end.tz_localize(None) - (end.tz_localize(None) - pd.Timedelta(seconds=1)).normalize()
    return now.tz_convert(end.tz).tz_localize(None) >= today + clock + SETTLING


def _request(symbol: str, start: pd.Timestamp | None) -> tuple[pd.DataFrame, dict[str, Any]]:
    span = {"period": "max"} if start is None else {"start": start.date().isoformat()}
    with _configured():
        try:
            ticker = yfinance.Ticker(symbol)
            frame = ticker.history(auto_adjust=False, timeout=TIMEOUT, **span)
            facts = ticker.get_history_metadata()
        except YFRateLimitError:
            raise
        except Exception as error:  # yfinance lets transport and parsing errors through as they are
            raise _diagnosis(symbol, error) from error
    if frame.empty:
        raise Outage("Yahoo sent no bars")
    return frame, {
        key: facts.get(key) for key in ["exchangeName", "currency", "currentTradingPeriod"]
    }


def _diagnosis(symbol: str, error: Exception) -> Exception:
    """yfinance calls any refusal "possibly delisted". Only a 404 from the chart means that."""
    answered = getattr(getattr(error, "response", None), "status_code", 0)
    if isinstance(error, OSError) and not isinstance(error, ValueError) and not answered:
        return Unreachable(f"Yahoo cannot be reached ({type(error).__name__})")
    try:
        reply = YfData().get(CHART + symbol, {"range": "1d", "interval": "1d"}, timeout=TIMEOUT)
    except YFRateLimitError as limit:
        return limit
    except (OSError, YFException) as failure:
        return Unreachable(f"Yahoo cannot be reached ({type(failure).__name__})")

    if reply.status_code == 404 and '"chart"' in reply.text:
        return UnknownSymbol(f"Yahoo does not know the symbol {symbol}")
    if reply.status_code >= 400:
        return Outage(f"Yahoo is failing (HTTP {reply.status_code})")
    return Outage(f"Yahoo sent no usable bars ({type(error).__name__})")


@contextmanager
def _configured() -> Iterator[None]:
    """Errors are raised, and no reply is remembered from an earlier try."""
    _move_cache(str(store_folder() / "yfinance"))
    YfData.cache_get.cache_clear()
    hidden = yfinance.config.debug.hide_exceptions
    yfinance.config.debug.hide_exceptions = False
    try:
        yield
    finally:
        yfinance.config.debug.hide_exceptions = hidden


_move_cache = lru_cache(maxsize=1)(yfinance.set_tz_cache_location)
