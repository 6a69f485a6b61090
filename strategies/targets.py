"""From a rule, built in or a user's, to target weights within the caps."""

import copy
import inspect
import pkgutil
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from walkcast.data.errors import InputError
from walkcast.strategies.catalogue import STRATEGIES
from walkcast.strategies.failures import blame
from walkcast.strategies.loaded import LoadedStrategy
from walkcast.strategies.market import held_from
from walkcast.strategies.outlook import VISIBLE, Outlook


def target_weights(outlook: Outlook) -> tuple[np.ndarray, list[str]]:
    """The targets in force at each close, and notes. A symbol without a forecast has zero."""
    settings, strategy = outlook.settings, outlook.settings.strategy
    if isinstance(strategy, LoadedStrategy):
        asked = _ask_daily(strategy, outlook)
    else:
        asked = pkgutil.resolve_name(STRATEGIES[strategy].rule)(outlook)

    limit = settings.max_weight or np.inf
    weights = np.clip(asked, -limit, limit)
    # A running sum rounds the same whether or not symbols that list later are in the table.
    gross = np.cumsum(np.abs(weights), axis=1)[:, -1]
    over = gross > settings.max_gross * (1 + 1e-9)
    weights[over] *= settings.max_gross / gross[over, None]

    notes = []
    if isinstance(strategy, LoadedStrategy) and over.any():
        notes.append(
            f"{strategy} asked for a gross exposure of up to {gross.max():.3g}; its weights were "
            f"scaled down to max_gross ({settings.max_gross:g}) on {over.sum()} days."
        )
    if strategy == "top-k" and not settings.shorts:
        most = outlook.covered.sum(axis=1).max()
        if most <= settings.top_k:
            notes.append(f"top-k holds all {most} symbols, whatever the forecasts. Lower top_k.")

    # Adding zero turns -0.0 into 0.0.
    return held_from(weights, outlook.due[:, None] | ~outlook.covered) + 0.0, notes


def _ask_daily(strategy: LoadedStrategy, outlook: Outlook) -> np.ndarray:
    """Call a user's rule with one day's forecasts at a time, so that it cannot look ahead."""
    market = outlook.market
    columns = {"close": market.close, "expected": outlook.expected}
    columns |= {name: outlook.column(name) for name in VISIBLE}
    names = pd.Index([*columns, "previous"])
    try:
        rule: Any = (
            strategy.code() if inspect.isclass(strategy.code) else copy.deepcopy(strategy.code)
        )
    except Exception as error:
        raise blame(strategy, market.dates[0], error) from error

    weights = np.zeros(market.shape)
    previous = weights[0]
    for day in np.flatnonzero(outlook.due & outlook.covered.any(axis=1)):
        covered, date = outlook.covered[day], market.dates[day]
        symbols = market.symbols[covered]
        values = np.column_stack([*(table[day] for table in columns.values()), previous])
        today = pd.DataFrame(values[covered], index=symbols.rename("symbol"), columns=names)
        today.attrs = {"date": date, "horizon": outlook.horizon}
        try:
            answer = getattr(rule, "weights", rule)(today)
        except Exception as error:
            raise blame(strategy, date, error) from error

        previous = weights[day]
        previous[covered] = _checked(answer, symbols, f"{strategy} on {date.date()}")
    return weights


def _checked(answer: Any, symbols: pd.Index, place: str) -> np.ndarray:
    if isinstance(answer, Mapping):
        answer = pd.Series(dict(answer), dtype=object)
    try:
        if isinstance(answer, pd.Series) and not answer.index.equals(symbols):
            if strangers := [name for name in answer.index if name not in symbols]:
                raise ValueError(f"{strangers[0]!r} has no forecast that day")
            answer = answer.reindex(symbols, fill_value=0.0)
        weights = np.broadcast_to(np.asarray(answer, dtype=float), len(symbols))
        if not np.isfinite(weights).all():
            raise ValueError(f"{symbols[~np.isfinite(weights)][0]} got no finite number")
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{place} returned unusable weights: {error}. Return a number for each row of today."
        ) from error
    return weights
