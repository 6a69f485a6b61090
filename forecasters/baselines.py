"""The drift baseline. The other one, `naive`, is zero."""

import numpy as np

from walkcast.forecasters.history import History


def drift(history: History, refit: int, window: int) -> float:
    """The mean log return of the `window` bars up to bar `refit`."""
    return float(np.mean(history.returns[max(1, refit + 1 - window) : refit + 1]))
