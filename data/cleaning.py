"""One symbol's quotes, from any source, into bars."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from walkcast.data.bars import COLUMNS, PRICES, Bars
from walkcast.data.errors import InputError
from walkcast.data.quality import impossible
from walkcast.data.settings import DataSettings
from walkcast.data.wording import day, tally

LONGEST_USUAL_STEP = 20


class StartsLater(InputError):
    """Every bar of a symbol lies after `end`. Beside other symbols, that is no failure."""

    def __init__(self, symbol: str, settings: DataSettings) -> None:
        super().__init__(f"{symbol} has no bars up to {settings.end}. Choose a later --end.")


@dataclass(frozen=True, eq=False)
class Quotes:
    """Distinct days in order, each with a close, and any of the other fields.

    Beside the columns of `Bars` there may be `adjusted`, the close with dividends reinvested.
    """

    days: np.ndarray
    values: dict[str, np.ndarray]

    def where(self, keep: np.ndarray) -> "Quotes":
        return Quotes(self.days[keep], {name: each[keep] for name, each in self.values.items()})


def clean(symbol: str, quotes: Quotes, settings: DataSettings) -> Bars:
    quotes, notes = _without_zero_rows(quotes)
    days = quotes.days
    _refuse_sparse(symbol, days)

    blank = np.full(len(days), np.nan)
    values = dict.fromkeys(COLUMNS, blank) | {"unadjusted": quotes.values["close"]}
    values |= quotes.values
    adjusted = values.pop("adjusted", blank)

    zeros = {name: (values[name] == 0) & (values["close"] > 0) for name in PRICES[:3]}
    notes += tally(
        days[np.any([*zeros.values()], axis=0)], "bar", "with a price of 0 read as missing"
    )
    values |= {name: np.where(zero, np.nan, values[name]) for name, zero in zeros.items()}
    notes += tally(days[values["volume"] < 0], "negative volume", "read as missing")
    values["volume"] = np.where(values["volume"] < 0, np.nan, values["volume"])

    if settings.total_return and not np.isnan(adjusted).all():
        notes += tally(
            days[np.isnan(adjusted)], "bar", "without an adjusted close scaled as the one before"
        )
        values |= _total_return(values, adjusted)
    notes += tally(days[impossible(values)], "bar", "with a price outside the day's high and low")

    index = pd.DatetimeIndex(days.astype("M8[us]"), name="date")
    frame = pd.DataFrame(np.column_stack(list(values.values())), index, list(values))
    return Bars(symbol, frame, notes=notes)


def _without_zero_rows(quotes: Quotes) -> tuple[Quotes, tuple[str, ...]]:
    """Some vendors fill a holiday with zeros. Zeros that end the series may be a total loss."""
    prices = [quotes.values[name] for name in PRICES if name in quotes.values]
    zero = np.all(np.equal(prices, 0), axis=0)
    zero &= np.cumsum(~zero[::-1])[::-1] > 0
    return quotes.where(~zero), tally(quotes.days[zero], "row", "of zeros dropped")


def _refuse_sparse(symbol: str, days: np.ndarray) -> None:
    if not len(days):
        raise InputError(f"{symbol} has no bar with a close. Export it again.")
    steps = np.diff(days).astype("m8[D]").astype(int)
    if len(steps) >= 3 and np.median(steps) > LONGEST_USUAL_STEP:
        raise InputError(
            f"{symbol} has bars about {np.median(steps):.0f} days apart, from {day(days[0])}. "
            "Export daily or weekly bars, or if the dates were misread, set --date-format."
        )


def _total_return(values: dict[str, np.ndarray], adjusted: np.ndarray) -> dict[str, np.ndarray]:
    close = values["close"]
    factor = adjusted / np.where(close == 0, np.nan, close)
    if np.isnan(factor).any():
        factor = pd.Series(factor).ffill().bfill().to_numpy()
    scaled = {name: values[name] * factor for name in PRICES}
    return scaled | {"close": np.where(np.isnan(adjusted), scaled["close"], adjusted)}
