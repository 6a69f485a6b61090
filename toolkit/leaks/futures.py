"""Other futures for the same past: none at all, and a scrambled one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from walkcast.data import Bars, InputError
from walkcast.data.bars import PRICES
from walkcast.forecasters.forecaster import generator

MOST_CUTS = 100
ROOM = 10
"""Bars left in a cut's fold, where possible: the engine shows no model the folds after its own."""

SHOCK = 0.25
"""The log move of the first scrambled bar: large, to stand out from a random model's noise."""


@dataclass(frozen=True, eq=False)
class Future:
    """Bars that are the real ones up to and including `cut`."""

    cut: pd.Timestamp
    how: str
    bars: list[Bars]

    def __str__(self) -> str:
        return f"the bars after {self.cut:%Y-%m-%d} were {self.how}"

    def first_bars(self) -> list[Bars]:
        """Up to each symbol's first bar after the cut: the next swings would ruin a book."""
        return [
            replace(own, frame=own.frame.head(int(own.dates.searchsorted(self.cut, "right")) + 1))
            for own in self.bars
        ]


def futures(bars: Sequence[Bars], cut: pd.Timestamp) -> list[Future]:
    return [
        Future(cut, "removed", [own.until(cut) for own in bars if own.dates[0] <= cut]),
        Future(cut, "scrambled", [_scrambled(own, cut) for own in bars]),
    ]


def read_cuts(given: Any) -> int | list[pd.Timestamp]:
    """A number of cuts, or their dates."""
    items = list(given) if pd.api.types.is_list_like(given) else [given]
    cuts: int | list[pd.Timestamp]
    try:
        if len(items) == 1 and str(items[0]).isdecimal():
            count = cuts = int(items[0])
        else:
            cuts = sorted(set(pd.to_datetime([str(item) for item in items], format="ISO8601")))
            count = len(cuts)
    except (ValueError, TypeError):
        count = 0
    if not 1 <= count <= MOST_CUTS:
        raise InputError(
            f"The setting cuts cannot be {', '.join(map(str, items))!r}: give a number from 1 to "
            f"{MOST_CUTS}, or that many dates as YYYY-MM-DD."
        )
    return cuts


def cut_dates(cuts: int | list[pd.Timestamp], forecasts: pd.DataFrame) -> list[pd.Timestamp]:
    """The dates asked for; or a refit that tunes, and others from the first fold to the last."""
    folds = forecasts.groupby("origin")["fold"].max()
    origins = pd.DatetimeIndex(folds.index)
    if len(origins) < 2:
        raise InputError(f"Nothing comes after {origins[0]:%Y-%m-%d} to be cut. Start earlier.")

    if not isinstance(cuts, int):
        for cut in cuts:
            if not origins[0] <= cut < origins[-1]:
                raise InputError(
                    f"A cut at {cut:%Y-%m-%d} tests nothing. Choose one from "
                    f"{origins[0]:%Y-%m-%d} to {origins[-2]:%Y-%m-%d}."
                )
        return cuts

    refits = pd.DatetimeIndex(folds.iloc[:-1].unique())
    tunings = refits[~refits.year.duplicated()]
    refit = tunings[min(1, len(tunings) - 1)]

    roomy = origins[(folds.shift(-ROOM) == folds) & (origins != refit)]
    inner = roomy if len(roomy) else origins[:-1]
    places = np.linspace(min(2 * ROOM, len(inner) // 2), len(inner) - 1, cuts - 1)
    return sorted({refit, *inner[places.astype(int)]})


def _scrambled(bars: Bars, cut: pd.Timestamp) -> Bars:
    """Each later bar takes another's move and shape, and the first goes against the real one.

    The next two set a new high and a new low, which a min-max scaler cannot ignore.
    """
    kept = int(bars.dates.searchsorted(cut, "right"))
    later = len(bars) - kept
    if not later:
        return bars

    rng = generator("scramble", bars.symbol, str(cut))
    frame = bars.frame.copy()
    close = frame["close"].to_numpy()
    real = np.diff(np.log(close), prepend=np.log(close[0]))
    donors = rng.integers(len(bars), size=later)
    moves = real[donors] * rng.choice([-1, 1], later)
    moves[0] = -SHOCK if real[kept] > 0 else SHOCK
    path = close[max(0, kept - 1)] * np.exp(np.cumsum(moves))
    path[1:3] = [close.max() * np.exp(SHOCK), close.min() / np.exp(SHOCK)][: later - 1]

    dates = frame.index[kept:]
    frame.loc[dates, PRICES] = frame[PRICES].to_numpy()[donors] * (path / close[donors])[:, None]
    frame.loc[dates, "unadjusted"] *= path / bars.frame["close"].to_numpy()[kept:]
    frame.loc[dates, "volume"] = frame["volume"].to_numpy()[donors] * rng.uniform(2, 5, later)
    for name in bars.features:
        frame.loc[dates, name] = _redrawn(frame[name].to_numpy(), later, rng)
    return replace(bars, frame=frame)


def _redrawn(values: np.ndarray, count: int, rng: Generator) -> np.ndarray:
    """Values that the column has held, the first of them as far as can be from the real one."""
    known = values[np.isfinite(values)]
    if not len(known):
        return values[-count:]
    drawn = rng.choice(known, count)
    drawn[0] = known.min() if values[-count] > (known.min() + known.max()) / 2 else known.max()
    return drawn
