"""Interest on cash: one rate, or a file of dated rates."""

from pathlib import Path

import numpy as np
import pandas as pd

from walkcast.data.errors import InputError
from walkcast.strategies.loaded import LoadedRates
from walkcast.strategies.settings import TradingSettings

LAYOUT = "Give a header and two columns: dates as 2024-01-31, and yearly rates in percent."


def read_rates(path: Path) -> LoadedRates:
    """An empty rate or a dot, which is how FRED marks a holiday, leaves the last rate in force."""
    try:
        table = pd.read_csv(path, dtype=str, keep_default_na=False, skipinitialspace=True)
    except OSError as error:
        raise InputError(f"{path}: {str(error.strerror).lower()}.") from error
    except ValueError as error:
        raise InputError(f"{path} is not a UTF-8 CSV file. {LAYOUT}") from error
    if table.shape[1] != 2 or table.columns[0][:1].isdigit():
        raise InputError(f"{path} starts with {','.join(table.columns)!r}. {LAYOUT}")

    table = table[~table.iloc[:, 1].isin(["", "."])]
    dates = pd.to_datetime(table.iloc[:, 0], format="%Y-%m-%d", errors="coerce")
    percent = pd.to_numeric(table.iloc[:, 1], errors="coerce")
    wrong = dates.isna() | dates.duplicated() | ~percent.between(-10, 100)
    if wrong.any():
        raise InputError(
            f"{path}, row {','.join(table[wrong].iloc[0])!r}: not a new date and a rate. {LAYOUT}"
        )
    if table.empty:
        raise InputError(f"{path} has no rates. {LAYOUT}")

    rates = pd.Series(percent.to_numpy() / 100, index=dates.dt.date).sort_index()
    return LoadedRates(path, tuple(rates.index), tuple(rates))


def yearly_rates(dates: pd.DatetimeIndex, settings: TradingSettings) -> np.ndarray:
    """The rate in force at the close of each date."""
    table = settings._rates
    if table is None:
        return np.full(len(dates), settings.cash_rate_pct / 100)

    latest = pd.DatetimeIndex(table.dates).searchsorted(dates, side="right") - 1
    if latest[0] < 0:
        raise InputError(
            f"{table.path} starts on {table.dates[0]}, after the first origin. "
            f"Add a rate for {dates[0].date()} or earlier, or start later."
        )
    return np.array(table.rates)[latest]


def rate_notes(dates: pd.DatetimeIndex, settings: TradingSettings) -> list[str]:
    table = settings._rates
    notes = []
    if table and (dates[-1].date() - table.dates[-1]).days > 92:
        notes.append(f"{table.path} ends on {table.dates[-1]}; its last rate stays in force.")
    if table and 0 < max(table.rates) < 0.0025:
        notes.append(
            f"{table.path} is read in percent: its highest rate is {max(table.rates):.3%}."
        )
    return notes
