"""What a symbol's peers tell a pooled model: its ranks among them, and their mean move.

Peers are the symbols that close together. Frankfurt's close cannot know New York's of the same
date, so a symbol is compared only with those on its own calendar. Where files name no calendar,
the last year's trading dates tell the exchanges apart, since no two keep the same holidays.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from walkcast.forecasters.features import MEMBER
from walkcast.forecasters.history import WINDOW, Array, History
from walkcast.forecasters.indicators import RANK
from walkcast.forecasters.volatility import Volatility

YEAR = 252
HALTS = 2
"""Dates in a year on which two symbols of one exchange may differ."""

FEWEST_PEERS = 3
MARKET_MOVES = ("scaled return", "scaled week")


def with_peers(histories: Sequence[History], calendars: Sequence[str | None]) -> list[History]:
    """The histories with ranks and market moves in their context. Without peers these are zero."""
    dates = np.unique(np.concatenate([history.dates for history in histories]))
    places = [np.searchsorted(dates, history.dates) for history in histories]
    measures = [_measures(history) for history in histories]
    names = list(measures[0])

    traded = np.zeros((len(dates), len(histories)), bool)
    values = np.full((len(names), *traded.shape), np.nan, np.float32)
    for number, (history, place) in enumerate(zip(histories, places, strict=True)):
        traded[place, number] = True
        member = history.context.get(MEMBER, np.ones(len(history))) > 0
        values[:, place, number] = np.where(member, list(measures[number].values()), np.nan)

    ranks, means = np.zeros_like(values), np.zeros_like(values[: len(MARKET_MOVES)])
    for days, peers in _sessions(dates, traded, calendars):
        block = values[:, days][:, :, peers]
        ranks[:, days, peers] = _ranks(block.reshape(-1, len(peers))).reshape(block.shape)
        moves = block[[names.index(name) for name in MARKET_MOVES]].astype(float)
        count = np.isfinite(moves).sum(axis=2, keepdims=True)
        means[:, days, peers] = np.nansum(moves, axis=2, keepdims=True) / np.maximum(count, 1)

    def context(number: int) -> dict[str, Array]:
        own_ranks = dict(zip(names, ranks[:, places[number], number], strict=True))
        own_means = dict(zip(MARKET_MOVES, means[:, places[number], number], strict=True))
        usual = pd.Series(own_ranks["return"]).rolling(YEAR, 1).sum().to_numpy(np.float32)
        return {
            **{RANK + name: rank for name, rank in own_ranks.items()},
            RANK + "usually": usual / np.float32(YEAR**0.5),
            **{f"market {name}": mean for name, mean in own_means.items()},
        }

    return [
        replace(history, context={**history.context, **context(number)})
        for number, history in enumerate(histories)
    ]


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


def _ranks(rows: Array) -> Array:
    """Each row's ranks, centred, with a standard deviation of about 1."""
    table = pd.DataFrame(rows)
    count = table.count(axis=1).to_numpy()[:, None]
    centred = (table.rank(axis=1).to_numpy() - (count + 1) / 2) / np.maximum(count, 1)
    return np.where(count >= FEWEST_PEERS, np.nan_to_num(centred) * 12**0.5, 0)


def _sessions(
    dates: NDArray[np.datetime64], traded: NDArray[np.bool_], calendars: Sequence[str | None]
) -> Iterator[tuple[slice, list[int]]]:
    """For each month, the groups of symbols that close together, as known when it began."""
    named = [
        [number for number, own in enumerate(calendars) if own == calendar]
        for calendar in dict.fromkeys(filter(None, calendars))
    ]
    yield from ((slice(None), peers) for peers in named)

    listed = dates[traded.argmax(axis=0)]
    changes = 1 + np.flatnonzero(np.diff(dates.astype("datetime64[M]")))
    for first, stop in pairwise([*changes, len(dates)]):
        year_ago = dates[first] - np.timedelta64(330, "D")
        pattern = traded[np.searchsorted(dates, year_ago) : first]
        waiting = np.flatnonzero([name is None for name in calendars] & (listed <= year_ago))
        while len(waiting):
            alike = (pattern[:, waiting] != pattern[:, waiting[:1]]).sum(axis=0) <= HALTS
            yield slice(first, stop), waiting[alike].tolist()
            waiting = waiting[~alike]
