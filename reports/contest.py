"""The models of one horizon against each other, on the origins that they have in common."""

from itertools import pairwise, permutations
from typing import Any

import numpy as np

from walkcast.reports.panel import Array, ratio
from walkcast.reports.significance import (
    CONFIDENCE_SET_SIZE,
    above_zero,
    by_date,
    confidence_set,
    friedman,
)
from walkcast.reports.tables import BASELINES


def duel(loss: Array, rival: Array, overlap: int) -> dict[str, Any]:
    """The share of the rival's scaled squared error that `loss` saves, and its test."""
    gain = rival - loss
    evidence = above_zero(by_date(gain)[:, None], overlap)
    return {
        "gain": float(ratio(np.nansum(gain), np.sum(rival, where=~np.isnan(gain)))),
        "independent": evidence.independent[0],
        "dm_t": evidence.t[0],
        "dm_p": evidence.p[0],
    }


def dm_matrix(horizon: int, losses: dict[str, Array], overlap: int) -> list[dict[str, Any]]:
    return [
        {"model": model, "horizon": horizon, "rival": rival}
        | duel(losses[model], losses[rival], overlap)
        for model, rival in permutations(losses, 2)
    ]


def ranks(horizon: int, losses: dict[str, Array], overlap: int) -> list[dict[str, Any]]:
    """Friedman's ranks and, given two models besides the baselines, the confidence set."""
    losses = {model: loss for model, loss in losses.items() if not np.isnan(loss).all()}
    if len(losses) < 2:
        return []
    common = np.logical_and.reduce([~np.isnan(loss) for loss in losses.values()])
    daily = np.column_stack([np.sum(loss, axis=1, where=common) for loss in losses.values()])
    daily = daily[common.any(axis=1)]
    if not len(daily):
        return []

    mean_ranks, friedman_p = friedman(daily, overlap)
    worth_a_set = len(losses.keys() - BASELINES) >= 2
    set_p = confidence_set(daily, overlap) if worth_a_set else np.full(len(losses), np.nan)
    return [
        {
            "model": model,
            "horizon": horizon,
            "dates": len(daily),
            "rank": rank,
            "friedman_p": friedman_p,
            "mcs_p": p,
            "in_mcs": None if np.isnan(p) else bool(p >= CONFIDENCE_SET_SIZE),
        }
        for model, rank, p in zip(losses, mean_ranks, set_p, strict=True)
    ]


def ablation(
    horizon: int,
    losses: dict[str, Array],
    raw_losses: dict[str, Array],
    overlap: int,
    info: dict[str, Any],
) -> list[dict[str, Any]]:
    """What each step of each ladder gained over the step below, which for the first is `naive`."""
    seconds = info.get("model_seconds", {})
    return [
        {"ladder": ladder[-1], "model": model, "horizon": horizon, "over": below}
        | duel(losses[model], losses[below], overlap)
        | {
            "raw_gain": duel(raw_losses[model], raw_losses[below], overlap)["gain"],
            "seconds": seconds.get(model, np.nan),
            "extra_seconds": seconds.get(model, np.nan)
            - (0 if below == "naive" else seconds.get(below, np.nan)),
        }
        for ladder in info.get("ladders", [])
        for below, model in pairwise(step for step in ["naive", *ladder] if step in losses)
    ]
