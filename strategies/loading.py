"""Checking the trading settings, and reading the files they name, before any work is done."""

import inspect
from collections.abc import Iterable
from typing import Any

from walkcast.data.errors import InputError, unknown
from walkcast.data.plugins import is_plugin, load_plugin
from walkcast.strategies.catalogue import STRATEGIES
from walkcast.strategies.loaded import LoadedStrategy
from walkcast.strategies.settings import TradingSettings


def prepare(settings: TradingSettings) -> TradingSettings:
    """The same settings, holding the user's strategy and the rate file. Repeating it is free."""
    prepared = settings.model_copy(update={"strategy": _strategy(settings.strategy)})
    if prepared.strategy == "long-flat" and settings.shorts:
        raise InputError("long-flat never sells short. Choose long-short, or leave out shorts.")

    path = settings.cash_rate_file
    if path and settings.cash_rate_pct:
        raise InputError("Both cash_rate_pct and cash_rate_file are set. Keep one of them.")
    if path is None:
        prepared._rates = None
    elif prepared._rates is None or prepared._rates.path != path:
        from walkcast.strategies.rates import read_rates

        prepared._rates = read_rates(path)
    return prepared


def traded_horizons(horizons: Iterable[int], settings: TradingSettings) -> list[int]:
    """The horizons that get a portfolio. `agreement` has one, named after its shortest."""
    horizons = list(horizons)
    if settings.strategy.lower() != "agreement":
        return horizons

    needed = [int(horizon) for horizon in settings.agreement_horizons]
    if missing := [str(horizon) for horizon in needed if horizon not in horizons]:
        raise InputError(
            f"agreement compares the horizons {', '.join(settings.agreement_horizons)}, and the "
            f"run lacks {', '.join(missing)}. Add them, or name others in agreement_horizons."
        )
    return needed[:1]


def is_backtrader_strategy(code: Any) -> bool:
    from backtrader import Strategy

    return inspect.isclass(code) and issubclass(code, Strategy)


def _strategy(name: str) -> str:
    if isinstance(name, LoadedStrategy):
        loaded = name
    elif is_plugin(name):
        loaded = LoadedStrategy(name, load_plugin(name))
    elif name.lower() in STRATEGIES:
        return name.lower()
    elif name.endswith(".py"):
        raise InputError(f"{name} names no class. Write the strategy as {name}:ClassName.")
    else:
        raise unknown("strategy", name, STRATEGIES)

    code = loaded.code
    if not (hasattr(code, "weights") or inspect.isfunction(code) or is_backtrader_strategy(code)):
        raise InputError(
            f"{name} is not a strategy. Give it a method weights(self, today), "
            "or derive it from backtrader.Strategy."
        )
    return loaded
