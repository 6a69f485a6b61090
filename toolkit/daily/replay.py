"""Today's signals: the last row of each portfolio, replayed over the recorded forecasts."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from walkcast.daily.intake import Intake
from walkcast.daily.terms import Plan
from walkcast.data import Bars, WalkcastError
from walkcast.engine.forecasting import Forecasts
from walkcast.engine.groups import POOL
from walkcast.engine.record import TrackKey
from walkcast.engine.trading import HOLD, PortfolioKey, Trading, trade_all
from walkcast.engine.workers import Workers
from walkcast.forecasters.hybrids.names import ENSEMBLE
from walkcast.strategies import Portfolio, prepare
from walkcast.strategies.settings import TradingSettings

OK, OUTSIDER, SHORT = "ok", "not a member", "too short"
STALE, FAILED, WAITING = "stale", "failed", "waiting"
ACTIONABLE = (OK, OUTSIDER)
NO_ACTION, FLAT = "none", "flat"

KEY = ["symbol", "model", "horizon"]
PRICES = ["close", "forecast", "raw", "lower", "upper"]
COLUMNS = [
    *(*KEY, "origin", "close", "forecast", "raw", "trust", "lower", "upper"),
    *("weight", "action", "status", "session", "stop", "take_profit"),
]
SEPARATE = ("long-flat", "long-short", "vol-target", "ladder", "agreement")
"""The strategies under which a symbol's weight depends only on how many others there are."""


def flat_if_empty(action: pd.Series, size: pd.Series) -> pd.Series:
    """Holding nothing has a word of its own."""
    return action.mask((action == "hold") & (size == 0), FLAT)


@dataclass(frozen=True, eq=False)
class Replay:
    plan: Plan
    intake: Intake
    found: Forecasts
    workers: Workers
    partial: bool

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        """Those of the models that get signals."""
        table = self.found.table
        return table[table["model"].isin(self.plan.shown)].reset_index(drop=True)

    @cached_property
    def settings(self) -> TradingSettings:
        return prepare(self.plan.settings.trading)

    @cached_property
    def sources(self) -> dict[str, str]:
        """Whose bars each symbol is traded on. One that was never read borrows the latest."""
        naive = self.found.table[self.found.table["model"] == "naive"]
        twin = naive["symbol"][naive["origin"].idxmax()]
        return {own: own for own in self.intake.seen} | dict.fromkeys(sorted(self._absent), twin)

    @cached_property
    def inputs(self) -> tuple[dict[str, Bars], pd.DataFrame]:
        """A symbol that failed stands in with "no change", so the others keep their shares."""
        table, bars = self.found.table, self.intake.bars
        naive = table[table["model"] == "naive"]
        parts = [self.forecasts, *[naive] * ("naive" not in self.plan.shown)]
        for symbol, model, horizon in sorted(self._broken):
            own = naive[(naive["symbol"] == symbol) & (naive["horizon"] == horizon)]
            track = self._last.get((symbol, model, horizon))
            parts.append(
                (own[own["origin"] > track["origin"]] if track else own).assign(model=model)
            )

        for symbol in sorted(self._absent):
            bars[symbol] = replace(bars[self.sources[symbol]], symbol=symbol)
            own = naive[naive["symbol"] == self.sources[symbol]]
            models = sorted({*self.plan.shown, "naive"})
            parts += [own.assign(symbol=symbol, model=model) for model in models]
        return bars, pd.concat(parts, ignore_index=True)

    @cached_property
    def trading(self) -> Trading:
        def wanted(key: PortfolioKey) -> bool:
            shown = key.model in self.plan.shown and key.basis == self.plan.own.basis
            return shown or key.model == HOLD

        bars, forecasts = self.inputs
        try:
            return trade_all(list(bars.values()), forecasts, self.settings, self.workers, wanted)
        except WalkcastError as error:
            return Trading({}, [str(error)])

    @cached_property
    def traded_weights(self) -> pd.DataFrame:
        """With the symbols that stand in."""
        own = [p.weights for key, p in self.trading.portfolios.items() if key.model != HOLD]
        return pd.concat(own, ignore_index=True) if own else pd.DataFrame()

    @property
    def weights(self) -> pd.DataFrame:
        table = self.traded_weights
        return table if table.empty else table[~table["symbol"].isin(self._absent)]

    def portfolio(self, model: str, horizon: int) -> Portfolio | None:
        basis = "none" if model == HOLD else self.plan.own.basis
        return self.trading.portfolios.get(PortfolioKey(model, horizon, basis))

    @cached_property
    def signals(self) -> pd.DataFrame:
        """One row per symbol, model and horizon, in real prices.

        `held`, `entry` and `scale` follow the columns that users see: the replay's weight before
        the action, its average entry price after it, and the real price of one recorded unit.
        """
        rows = [
            {"symbol": symbol, "model": model, "horizon": horizon, "action": NO_ACTION}
            | self._signal(symbol, model, horizon)
            for symbol in sorted({*self.intake.symbols, *self.intake.unread})
            for model in self.plan.shown
            for horizon in self.plan.settings.run.horizons
        ]
        table = pd.DataFrame(rows, columns=[*COLUMNS, "held", "entry", "scale"])
        prices = [*PRICES, "entry", "stop", "take_profit"]
        table[prices] = table[prices].mul(table["scale"], axis=0).astype(float)
        table["close"] = table["symbol"].map({s: own.quote for s, own in self.intake.seen.items()})
        table["action"] = flat_if_empty(table["action"], table["weight"])
        return table.astype(dict.fromkeys(["origin", "session"], "datetime64[us]"))

    @property
    def failures(self) -> list[str]:
        intake = self.intake
        lines = [f"{symbol} failed: {reason}" for symbol, reason in intake.unread.items()]
        lines += [
            f"{s} is stale: {why}" for s, why in intake.stale.items() if s not in intake.unread
        ]
        lines += [*self.found.record.failures(), *self.trading.failures]
        lines += [
            f"{model} at horizon {horizon} was ruined in the backtest, and gives no more orders."
            for (model, horizon), decisions in self._decisions.items()
            if decisions is None and self.portfolio(model, horizon)
        ]
        if (self.signals["status"] == WAITING).any():
            missing = sorted({*intake.awaited, *self._absent, *(key[0] for key in self._broken)})
            lines.append(
                f"Signals that compare symbols wait for {', '.join(missing)}. Call again later, "
                "--remove what will not come, or go ahead with --partial."
            )
        return lines

    def pooled(self, model: str) -> bool:
        poolable = {each.name for each in self.plan.lineup.forecasters if each.poolable}
        return self.plan.settings.run.pooled and bool(poolable & set(self._members(model)))

    def _signal(self, symbol: str, model: str, horizon: int) -> dict[str, Any]:
        if not (seen := self.intake.seen.get(symbol)):
            return {"status": FAILED}

        row = {"origin": seen.last}
        if (last := self._last.get((symbol, model, horizon))) and last["origin"] == seen.last:
            row |= last
        status = self._status(symbol, model, horizon, has_forecast="forecast" in row)
        if status == FAILED:
            return {"origin": seen.last, "status": status}

        scale = seen.quote / seen.bars.frame["close"].iloc[-1]
        if status in ACTIONABLE:
            row["session"] = self.intake.sessions[symbol]
            row |= (self._decisions.get((model, horizon)) or {}).get(symbol, {})
        return row | {"status": status, "scale": scale}

    def _status(self, symbol: str, model: str, horizon: int, has_forecast: bool) -> str:
        if symbol in self.intake.unread or (symbol, model, horizon) in self._broken:
            return FAILED
        if symbol in self.intake.stale:
            return STALE
        if not has_forecast and not self._has_today(symbol, "naive", horizon):
            return SHORT
        if not has_forecast and self._is_member(symbol, horizon):
            return SHORT
        if horizon in self.plan.traded and self._decisions[model, horizon] is None:
            return FAILED
        if self._waits(symbol, model, horizon):
            return WAITING
        return OK if has_forecast else OUTSIDER

    def _waits(self, symbol: str, model: str, horizon: int) -> bool:
        """Would this signal be another if the missing symbols were there?"""
        compares = self.plan.settings.trading.strategy.lower() not in SEPARATE
        if self.partial or not (compares or self.pooled(model)):
            return False
        last = self.intake.seen[symbol].last
        behind = any(session <= last for session in self.intake.awaited.values())
        broken = compares and any(key[1:] == (model, horizon) for key in self._broken)
        return behind or broken or bool(self._absent)

    @cached_property
    def _absent(self) -> set[str]:
        return set(self.intake.symbols) - self.intake.seen.keys()

    @cached_property
    def _broken(self) -> set[tuple[str, str, int]]:
        """Where a fit failed. An ensemble without one of its members is not the ensemble."""
        failed = self.found.record.failed
        return {
            (symbol, model, horizon)
            for model in self.plan.shown
            for member in self._members(model)
            for symbol in self.intake.seen
            if (symbol, member) in failed or (POOL, member) in failed
            for horizon in self.plan.settings.run.horizons
            if not self._has_today(symbol, member, horizon)
        }

    @cached_property
    def _last(self) -> dict[tuple[str, str, int], dict[str, Any]]:
        """The latest forecast of each symbol, model and horizon."""
        table = self.found.table
        ends = table[(table[KEY] != table[KEY].shift(-1)).any(axis=1)]
        return ends.set_index(KEY)[["origin", *PRICES, "trust"]].to_dict("index")

    @cached_property
    def _decisions(self) -> dict[tuple[str, int], dict[str, Any] | None]:
        """By portfolio and symbol, what follows the last close. None if there is no portfolio."""

        def decisions(portfolio: Portfolio | None) -> dict[str, Any] | None:
            if portfolio is None or portfolio.equity["equity"].iloc[-1] <= 0:
                return None
            orders = portfolio.orders.set_index("symbol")[["weight", "action", "held"]]
            stops = portfolio.stops.set_index("symbol")[["entry", "stop", "take_profit"]]
            return orders.join(stops).to_dict("index")

        return {
            (model, horizon): decisions(self.portfolio(model, horizon))
            for model in self.plan.shown
            for horizon in self.plan.traded
        }

    def _members(self, model: str) -> tuple[str, ...]:
        return self.plan.lineup.members if model == ENSEMBLE else (model,)

    def _has_today(self, symbol: str, model: str, horizon: int) -> bool:
        track = self.found.record.tracks.get(TrackKey(symbol, model, horizon))
        return track is not None and not np.isnat(track.fold[-1])

    def _is_member(self, symbol: str, horizon: int) -> bool:
        last = self._last.get((symbol, "naive", horizon))
        return last is not None and last["origin"] == self.intake.seen[symbol].last
