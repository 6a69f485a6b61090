"""When models are tuned and refitted. Folds follow the calendar, so later bars move none of them.

With `start` 2021-10-15 and quarterly refits:

    fitted at the close of   forecasts origins           settings
    2020-10-15               to 2021-10-14, unreported   defaults
    2021-10-15               2021-10-15 to 2021-12-31    tuned on 2021-10-15
    2022-01-03               2022-01-03 to 2022-03-31    tuned on 2022-01-03
    2022-04-01               2022-04-01 to 2022-06-30    tuned on 2022-01-03

The first is the lead-in. It gives trust and intervals a record to learn from on the first day.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from walkcast.forecasters.forecaster import rows_needed
from walkcast.forecasters.history import WINDOW

FIRST_ORIGIN = WINDOW - 1
LEAD_IN = 252
MONTHS = {"month": 1, "quarter": 3, "year": 12}
NEVER = np.datetime64("9999-12-31")


@dataclass(frozen=True)
class Fold:
    """One refit, made at the close of `date`, that forecasts the origins before `until`.

    `tuned` is the date of the tuning that it uses; the lead-in has none.
    """

    date: np.datetime64
    until: np.datetime64
    tuned: np.datetime64 | None

    @property
    def lead_in(self) -> bool:
        return self.tuned is None

    def origins(self, dates: NDArray[np.datetime64]) -> range:
        return range(*np.searchsorted(dates, [self.date, self.until]))


def bars_needed(horizon: int) -> int:
    """Bars up to a refit's own: a window, the training origins, and the last one's label."""
    return FIRST_ORIGIN + rows_needed(horizon) + horizon


def schedule(
    dates: NDArray[np.datetime64], start: np.datetime64, ready: int, refit: str
) -> list[Fold]:
    """The folds over `dates`, of which number `ready` is the first with enough history to fit."""
    period = dates.astype("datetime64[M]").astype(int) // MONTHS[refit]
    first = int(np.searchsorted(dates, start))
    changes = np.flatnonzero(np.diff(period)) + 1
    refits = [bar for bar in [first, *changes[changes > first]] if ready <= bar < len(dates)]
    if not refits:
        return []

    folds = []
    if (lead_in := max(ready, refits[0] - LEAD_IN)) < refits[0]:
        folds.append(Fold(dates[lead_in], dates[refits[0]], None))

    tuned = dates[refits[0]]
    for date, until in zip(dates[refits], [*dates[refits[1:]], NEVER], strict=True):
        if date.astype("datetime64[Y]") != tuned.astype("datetime64[Y]"):
            tuned = date
        folds.append(Fold(date, until, tuned))
    return folds
