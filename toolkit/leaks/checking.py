"""`check`: does a forecaster, a strategy or a feature look ahead?"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from walkcast.api import SAMPLE
from walkcast.data import Bars, WalkcastError, gather
from walkcast.data.giveaways import giveaway
from walkcast.engine.forecasting import with_start
from walkcast.engine.workers import Workers
from walkcast.forecasters.hybrids.lineup import Lineup, line_up
from walkcast.forecasters.hybrids.names import BASELINES
from walkcast.leaks.findings import Check, Kind, Leak
from walkcast.leaks.futures import Future, cut_dates, futures, read_cuts
from walkcast.leaks.movement import first_moves, moves, noise_of, up_to
from walkcast.leaks.outputs import Outputs, forecasted, traded, unguarded
from walkcast.leaks.replay import Replayed
from walkcast.settings import Settings, given_settings
from walkcast.strategies import LookAheadError, prepare, traded_horizons
from walkcast.strategies.settings import TradingSettings

STAND_IN = "linear"
"""The forecaster when only a strategy or a feature is to be checked."""

RUNS = 8
"""Identical runs that measure a random model's noise."""


def check(
    sources: Any = None, config: str | Path | None = None, cuts: Any = 3, **options: Any
) -> Check:
    """Rerun with the bars after each cut removed and then scrambled, and see what moved before it.

    `cuts` is a number of dates, of which the first is a refit's own bar, or the dates themselves.
    The other arguments are those of `backtest`. The cache is neither read nor written.
    """
    given, wanted = given_settings(config, options), read_cuts(cuts)
    if not given.get("models") and (given.get("strategy") or given.get("features")):
        given["models"] = (STAND_IN,)
    settings = Settings.of(None, **given | {"cache_gb": 0, "explain": False})
    trading = prepare(settings.trading)
    traded_horizons(settings.run.horizons, trading)
    lineup = unguarded(line_up(settings.run.models, settings.forecast, settings.run.ablate))

    bars, unread = gather(SAMPLE if sources is None else sources, settings.data)
    settings = with_start(settings, bars)
    found = Findings(failures=[f"{symbol} was left out: {why}" for symbol, why in unread.items()])

    with Workers(settings.work) as workers:
        real = forecasted(bars, lineup, settings, workers)
        dates = cut_dates(wanted, real.table)
        changed = [future for cut in dates for future in futures(bars, cut)]
        others = {own: forecasted(own.bars, lineup, settings, workers) for own in changed}
        found.judge("model", real, others, lambda: forecasted(bars, lineup, settings, workers))
    _judge_the_random(found, bars, changed, lineup, settings)

    scrambled = next(future for future in others if future.how == "scrambled")
    found.add(_outside_knowledge(others[scrambled].values, scrambled, bars))
    found.add(_telling_features(bars))
    found.failures += [gap for name, gap in real.gaps.items() if ("model", name) not in found.leaks]
    _judge_strategy(found, bars, real.table, {own: others[own].table for own in others}, trading)

    features = dict.fromkeys(f"feature {name}" for own in bars for name in own.features)
    notes = [f"No source was given, so this runs on {SAMPLE}."] if sources is None else []
    return Check(
        (*lineup.names, str(trading.strategy), *features),
        tuple(dates),
        tuple(found.leaks.values()),
        tuple(
            name for kind, name in dict.fromkeys(found.random) if (kind, name) not in found.leaks
        ),
        tuple(dict.fromkeys(found.failures)),
        (*notes, *real.notes, *(f"{own.symbol}: {note}" for own in bars for note in own.notes)),
    )


@dataclass
class Findings:
    failures: list[str]
    leaks: dict[tuple[Kind, str], Leak] = field(default_factory=dict)
    random: list[tuple[Kind, str]] = field(default_factory=list)

    def add(self, leaks: Iterable[Leak]) -> None:
        """Keep each culprit's earliest."""
        for leak in leaks:
            known = self.leaks.setdefault((leak.kind, leak.name), leak)
            if leak.origin < known.origin:
                self.leaks[leak.kind, leak.name] = leak

    def judge(
        self,
        kind: Kind,
        real: Outputs,
        others: Mapping[Future, Outputs],
        again: Callable[[], Outputs],
    ) -> None:
        """What moved is a leak, unless identical runs move about as far."""
        self.failures += real.failures
        pairs = {
            future: self._aligned(kind, real, other, future) for future, other in others.items()
        }
        if not any(moves(*pair).any(axis=None) for pair in pairs.values()):
            return

        runs = [real.values, again().values, again().values]
        if _differing(runs):
            runs += [again().values for _ in range(RUNS - len(runs))]
        self.random += [(kind, name) for name in _differing(runs)]
        noise = noise_of(_filled(runs))
        for future, pair in pairs.items():
            self.add(first_moves(kind, *pair, moves(*pair, noise), future))

    def _aligned(
        self, kind: Kind, real: Outputs, other: Outputs, future: Future
    ) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Both runs up to the cut. Rows that a failed fit lost are no evidence either way."""
        first, second = up_to(real.values, future.cut), up_to(other.values, future.cut)
        if kind == "strategy":
            return first.align(second, fill_value=0.0)
        if not (real.failures or other.failures):
            return first.align(second)

        if not first.index.isin(second.index).all():
            self.failures += [f"When {future}: {failure}" for failure in other.failures]
        return first.align(second, join="inner")


def _filled(runs: Sequence[pd.DataFrame]) -> list[pd.DataFrame]:
    """The runs on the same rows."""
    rows = pd.concat(runs).index.unique()
    return [run.reindex(rows, fill_value=0.0) for run in runs]


def _differing(runs: Sequence[pd.DataFrame]) -> list[str]:
    first, *later = _filled(runs)
    moved = pd.concat([moves(first, run).any(axis=1) for run in later])
    return list(moved.index[moved].unique("name"))


def _judge_the_random(
    found: Findings,
    bars: Sequence[Bars],
    changed: Sequence[Future],
    lineup: Lineup,
    settings: Settings,
) -> None:
    """Most models are random only in fitting, so they are tried again with each fit made once."""
    suspects = [own for own in lineup.forecasters if ("model", own.name) in found.random]
    if not suspects:
        return

    replayed = Lineup(tuple(map(Replayed, suspects)))
    with Workers(settings.but(jobs=1, scheduler=None).work) as workers:
        run = partial(forecasted, lineup=replayed, settings=settings, workers=workers)
        others = {future: run(future.bars) for future in changed}
        found.judge("model", run(bars), others, partial(run, bars))


def _judge_strategy(
    found: Findings,
    bars: Sequence[Bars],
    real: pd.DataFrame,
    others: dict[Future, pd.DataFrame],
    settings: TradingSettings,
) -> None:
    """Up to each cut the strategy gets the real forecasts, so a model's fault is not laid on it."""

    def under(future: Future) -> Outputs:
        own, table = future.first_bars(), others[future]
        last = table["symbol"].map({each.symbol: each.dates[-1] for each in own})
        later = table[(table["origin"] > future.cut) & (table["origin"] <= last)]
        return traded(own, pd.concat([real[real["origin"] <= future.cut], later]), settings)

    def again() -> Outputs:
        return traded(bars, real, settings)

    name = str(settings.strategy)
    try:
        found.judge("strategy", again(), {future: under(future) for future in others}, again)
    except LookAheadError as error:
        origin = error.date or real["origin"].min()
        evidence = str(error).removeprefix("The strategy looks ahead: ")
        found.add([Leak("strategy", name, None, origin, "a later bar", evidence)])
    except WalkcastError as error:
        found.failures.append(str(error))


def _telling_features(bars: Sequence[Bars]) -> Iterator[Leak]:
    for own in bars:
        for name in own.features:
            if told := giveaway(own.frame[name], own):
                origin = own.frame[name].first_valid_index()
                evidence = f"it has {told}. Date each value by the close at which it was known."
                yield Leak("feature", name, own.symbol, origin, told.what, evidence)


def _outside_knowledge(
    values: pd.DataFrame, future: Future, bars: Sequence[Bars]
) -> Iterator[Leak]:
    """Forecasts from scrambled bars can know the real returns only from a file or a global."""
    real = {own.symbol: own for own in bars}
    later = values["raw forecast"].reset_index().query("origin > @future.cut")
    later = later[~later["name"].isin(BASELINES)]
    shortest = later[later["horizon"] == later["horizon"].min()]
    for (name, symbol), rows in shortest.groupby(["name", "symbol"]):
        if told := giveaway(rows.set_index("origin")["raw forecast"], real[symbol], as_is=True):
            evidence = (
                f"when {future}, its forecasts still had {told} in the real ones. "
                "It must be reading prices from somewhere besides the bars that it is given."
            )
            yield Leak("model", name, symbol, rows["origin"].min(), "raw forecast", evidence)
