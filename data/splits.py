"""Telling an unadjusted split from a real move.

A split moves the price by a round ratio between two bars, out of a calm market, and leaves the
money traded about as it was. A real move of that size comes with a flood of volume, a wide range
or wild days before it. Only bars up to the jump are consulted.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from fractions import Fraction

import numpy as np
import pandas as pd

from walkcast.data.bars import PRICES, Bars
from walkcast.data.calendars import is_weekly
from walkcast.data.errors import InputError
from walkcast.data.settings import DataSettings
from walkcast.data.wording import day

LOOKBACK = 20
SMALLEST_JUMP = 0.19
ANY_RATIO_FROM = 3.5
LARGE_RATIOS = np.array([*range(4, 11), 12, 15, 20, 25, 30, 35, 40, 50, 60, 75, 100, 200, 1000])


@dataclass(frozen=True)
class Signature:
    """How far a jump may lie from `ratio`, in log terms, and how much more money may trade.

    A `slight` ratio is so near ordinary bad days that only daily bars with volume can tell.
    """

    ratio: Fraction
    tolerance: float
    turnover: float
    slight: bool = False


SIGNATURES = [
    Signature(Fraction(5, 4), 0.02, 1.75, slight=True),
    Signature(Fraction(4, 3), 0.02, 1.75, slight=True),
    Signature(Fraction(3, 2), 0.05, 3),
    Signature(Fraction(5, 2), 0.05, 6),
    *(Signature(Fraction(ratio), 0.12, 6) for ratio in ["2", "3", "1/2", "1/3"]),
]


@dataclass(frozen=True)
class Split:
    """`ratio` new shares for each old one, from the bar of `date` on. 1 is a real move."""

    date: pd.Timestamp
    ratio: Fraction
    symbol: str | None = None

    def __str__(self) -> str:
        return f"{self.ratio.numerator}-for-{self.ratio.denominator} split on {day(self.date)}"


def parse_split(entry: str) -> Split:
    found = re.fullmatch(r"(?:(.+):)?([\d-]+)\s*=\s*([\d.]+)(?:[:/]([\d.]+))?", entry.strip())
    try:
        if found and (ratio := Fraction(found[3]) / Fraction(found[4] or 1)):
            return Split(pd.Timestamp(date.fromisoformat(found[2])), ratio, found[1])
    except (ValueError, ZeroDivisionError):
        pass
    raise InputError(f"--split {entry}: write [SYMBOL:]DATE=RATIO, as in AAPL:2020-08-31=4.")


def settle(bars: Bars, settings: DataSettings) -> Bars:
    """Adjust for the splits that the user names or allows, with a note on each."""
    for named in _named(bars, settings):
        bars = _apply_named(bars, named)

    if settings.on_split == "adjust":
        while split := next(suspects(bars, settings), None):
            bars = _adjusted(bars, split)
    elif settings.on_split == "keep":
        kept = (
            f"what looks like a {split} is kept as a real move"
            for split in suspects(bars, settings)
        )
        bars = replace(bars, notes=(*bars.notes, *kept))
    return bars


def refuse_splits(bars: Bars, settings: DataSettings) -> None:
    if settings.on_split == "stop" and (split := next(suspects(bars, settings), None)):
        before, after = bars.frame["close"].loc[: split.date].iloc[-2:]
        option = f"--split {bars.symbol}:{day(split.date)}"
        raise InputError(
            f"{bars.symbol} goes from {before:g} to {after:g}, which looks like an unadjusted "
            f"{split}. Use adjusted prices, or say what it is: {option}={split.ratio} for a split, "
            f"{option}=1 for a real move, or --on-split adjust or keep for every such jump."
        )


def suspects(bars: Bars, settings: DataSettings) -> Iterator[Split]:
    """The jumps with a split's signature that the user has not settled, oldest first."""
    close = bars.frame["close"].to_numpy()
    moves = np.r_[0, np.diff(np.log(np.where(close > 0, close, np.nan)))]
    settled = {split.date for split in _named(bars, settings)}
    for at in np.flatnonzero(np.abs(moves) > SMALLEST_JUMP).tolist():
        ratio = _ratio(bars, moves, at)
        if ratio and bars.dates[at] not in settled:
            yield Split(bars.dates[at], ratio)
        if ratio:
            moves[at] = 0


def _ratio(bars: Bars, moves: np.ndarray, at: int) -> Fraction | None:
    recent = slice(max(0, at - LOOKBACK), at)
    earlier = np.abs(np.nan_to_num(moves[max(1, recent.start) : at]))
    move = moves[at]
    if len(earlier) and abs(move) < max(4 * earlier.mean(), 2 * earlier[-5:].max()):
        return None

    bar = bars.frame.iloc[at]
    if bar["volume"] == 0 and len(earlier) and (earlier == 0).mean() >= 0.25:
        return None  # A quote that nobody trades jumps between round prices.

    gap = move
    weekly = is_weekly(bars.until(bars.dates[at]))
    if not weekly and bar["low"] > 0:
        if np.log(bar["high"] / bar["low"]) > abs(move) / 2:
            return None
        gap += np.nan_to_num(np.log(bar["open"] / bar["close"]))

    traded = bars.frame["volume"].iloc[recent]
    surge = bar["volume"] / traded[traded > 0].median()
    for signature in _signatures(gap):
        ratio = float(signature.ratio)
        misses = np.abs(np.log(ratio) + np.array([gap, move]))
        if misses.min() > signature.tolerance or misses.max() > 2.5 * signature.tolerance:
            continue
        if signature.slight and (weekly or not surge > 0):
            continue
        # A week spreads one day's flood over five.
        allowed = 1 + (signature.turnover - 1) / (5 if weekly else 1)
        if not surge / max(ratio, 1) > allowed:
            return signature.ratio
    return None


def _signatures(gap: float) -> list[Signature]:
    size = np.exp(abs(gap))
    if size < ANY_RATIO_FROM:
        return SIGNATURES
    nearest = int(LARGE_RATIOS[np.abs(np.log(LARGE_RATIOS / size)).argmin()])
    whole = nearest if abs(np.log(nearest / size)) < 0.12 else round(size)
    return [Signature(Fraction(whole) if gap < 0 else Fraction(1, whole), np.inf, 20)]


def _named(bars: Bars, settings: DataSettings) -> list[Split]:
    splits = map(parse_split, settings.splits)
    return [
        each
        for each in splits
        if each.symbol in (None, bars.symbol) and each.date <= bars.dates[-1]
    ]


def _apply_named(bars: Bars, split: Split) -> Bars:
    """A ratio that would make the jump larger is for other data, such as an adjusted file."""
    closes = bars.frame["close"].loc[: split.date].to_numpy()[-2:]
    if split.date in bars.dates and len(closes) == 2 and closes.min() > 0:
        move = np.log(closes[1] / closes[0])
        if split.ratio == 1:
            return replace(
                bars, notes=(*bars.notes, f"the jump on {day(split.date)} is kept as a real move")
            )
        if abs(move + np.log(float(split.ratio))) < abs(move):
            return _adjusted(bars, split)
    note = f"no jump on {day(split.date)} fits --split, so nothing is adjusted there"
    return replace(bars, notes=(*bars.notes, note))


def _adjusted(bars: Bars, split: Split) -> Bars:
    factor = np.where(bars.dates < split.date, float(split.ratio), 1)
    prices = {name: bars.frame[name] / factor for name in PRICES}
    frame = bars.frame.assign(**prices, volume=bars.frame["volume"] * factor)
    return replace(bars, frame=frame, notes=(*bars.notes, f"adjusted for a {split}"))
