"""A finished run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from walkcast.data import Bars, InputError
from walkcast.folder import read_folder, write_folder
from walkcast.reports import Assessment, Tables, Verdict, assess, in_notebook
from walkcast.reports.packed import Packer, whole
from walkcast.settings import Settings, WorkSettings, given_settings
from walkcast.strategies import STRATEGIES
from walkcast.strategies.settings import TradingSettings

if TYPE_CHECKING:
    from walkcast.engine.workers import Workers


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """The tables of the run folder, as DataFrames. An evaluation's trading tables are None."""

    tables: Tables
    bars: tuple[Bars, ...]
    settings: Settings

    @cached_property
    def assessment(self) -> Assessment:
        return assess(self.tables)

    @property
    def forecasts(self) -> pd.DataFrame:
        return self.tables.forecasts

    @property
    def metrics(self) -> pd.DataFrame:
        return self.assessment.metrics

    @cached_property
    def weights(self) -> pd.DataFrame | None:
        return None if self.tables.weights is None else whole(self.tables.weights)

    @property
    def fills(self) -> pd.DataFrame | None:
        return self.tables.fills

    @property
    def equity(self) -> pd.DataFrame | None:
        return self.tables.equity

    @property
    def trades(self) -> pd.DataFrame | None:
        return self.tables.trades

    @property
    def performance(self) -> pd.DataFrame | None:
        return self.assessment.performance

    @property
    def summary(self) -> pd.DataFrame:
        """One row per model and horizon, over all symbols."""
        return self.assessment.summary

    @property
    def verdict(self) -> Verdict:
        return self.assessment.verdict

    @property
    def info(self) -> dict[str, Any]:
        """The content of run.json."""
        return self.tables.info

    @property
    def notes(self) -> list[str]:
        return self.info["notes"]

    @property
    def failures(self) -> list[str]:
        """The symbols, fits and portfolios that are missing from the tables, and why."""
        return self.info["failures"]

    def save(self, folder: str | Path, tearsheet: bool | None = None) -> Path:
        """Write a new run folder, and return the path of its report.

        The quantstats tear sheet takes a few seconds. Unless told, only a run that compares several
        models gets one.
        """
        return write_folder(Path(folder), self.tables, self.bars, self.assessment, tearsheet)

    def trade(self, config: str | Path | None = None, **options: Any) -> "Run":
        """The same forecasts with another strategy or other costs. The rest stays as it was."""
        from walkcast.engine.workers import Workers

        given = given_settings(config, options)
        for name in given.keys() - {*TradingSettings.model_fields, *WorkSettings.model_fields}:
            if name in options or self.settings.but(**given).plain()[name] != self._setting(name):
                raise InputError(f"Changing {name} changes the forecasts. Run a new backtest.")

        settings = self.settings.but(**given)
        if "strategy" not in given and not _loadable(settings.trading.strategy):
            raise InputError(
                f"The run's strategy, {settings.trading.strategy}, cannot be loaded from here. "
                "Give the strategy again."
            )
        earlier = self.info.get("trading", {"notes": [], "failures": []})
        info = self.info | {
            kind: [line for line in self.info[kind] if line not in earlier[kind]]
            for kind in earlier
        }
        tables = replace(
            self.tables, repeat_performance=None, info=info | {"settings": settings.plain()}
        )
        with Workers(settings.work) as workers:
            return Run(traded(tables, self.bars, settings, workers), self.bars, settings)

    def _setting(self, name: str) -> Any:
        return self.info["settings"].get(name)

    def __repr__(self) -> str:
        return f"{self.verdict.headline}\n{self.summary.to_string(index=False, na_rep='')}"

    def _repr_html_(self) -> str:
        lines = [*self.verdict.lines, *self.failures, *self.assessment.warnings]
        return in_notebook(self.verdict.headline, lines, self.summary)


def _loadable(strategy: str) -> bool:
    """A saved run holds only the name of a class, or the path to a file as it was typed."""
    file = Path(strategy.rpartition(":")[0]).expanduser()
    return type(strategy) is not str or strategy.lower() in STRATEGIES or file.is_file()


def open_run(folder: str | Path) -> Run:
    """A run from its folder."""
    tables, bars = read_folder(Path(folder))
    stored = tables.settings
    own = {name: stored[name] for name in stored if name not in WorkSettings.model_fields}
    return Run(tables, bars, Settings.of(**own))


def traded(tables: Tables, bars: Sequence[Bars], settings: Settings, workers: "Workers") -> Tables:
    """The tables with the trading ones added."""
    from walkcast.engine.trading import is_large, trade_all
    from walkcast.strategies import prepare

    forecasts, packer = tables.forecasts, Packer()
    trading = trade_all(
        bars, forecasts, prepare(settings.trading), workers, take_weights=packer.add
    )
    said = {"notes": trading.notes, "failures": trading.failures}
    info = tables.info | {kind: tables.info[kind] + said[kind] for kind in said} | {"trading": said}
    own: dict[str, Any] = trading.tables()
    if is_large(forecasts):
        own["weights"] = packer.packed()
    return replace(tables, info=info, **own)
