"""Combining models by their matured errors."""

import numpy as np

from walkcast.forecasters.calibration import LARGEST_OUTCOME, matured
from walkcast.forecasters.history import Array

EQUAL_PULL = 3.0
"""How strongly the weights are drawn to equal shares, in units of one squared error."""

SWEEPS = 40


def combine(forecasts: Array, outcome: Array, horizon: int) -> Array:
    """The members' weighted forecast per bar, from `forecasts` of shape (bars, members).

    The weights are the non-negative least squares of the matured outcomes on the forecasts, drawn
    toward equal shares. They are scaled up to sum to 1, since shrinking is left to trust, but never
    down: a member that forecasts nearly nothing keeps its share, and must not dilute the others.
    """
    present = np.isfinite(forecasts)
    target = np.clip(outcome, -LARGEST_OUTCOME, LARGEST_OUTCOME)
    known = np.where(present & np.isfinite(target)[:, None], forecasts, 0)
    members = forecasts.shape[1]

    gram = matured(known[:, :, None] * known[:, None, :], horizon) / horizon
    moment = matured(known * target[:, None], horizon) / horizon + EQUAL_PULL / members
    gram += EQUAL_PULL * np.eye(members)

    weights = present / members
    for _ in range(SWEEPS):
        for member in range(members):
            slack = moment[:, member] - (gram[:, member] * weights).sum(axis=1)
            moved = weights[:, member] + slack / gram[:, member, member]
            weights[:, member] = np.maximum(moved, 1e-9) * present[:, member]

    total = np.where(present.any(axis=1), weights.sum(axis=1).clip(max=1), np.nan)
    return (weights * np.nan_to_num(forecasts)).sum(axis=1) / total
