"""A call's settings: the stored ones, which those given may repeat but not contradict."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from walkcast.daily.paths import anchored_settings, plugin_file
from walkcast.daily.settings import SignalSettings
from walkcast.daily.state import Terms
from walkcast.data.errors import InputError, unknown
from walkcast.forecasters.hybrids.hybrid import Hybrid
from walkcast.forecasters.hybrids.lineup import Lineup, line_up
from walkcast.forecasters.hybrids.names import BASELINES, ENSEMBLE
from walkcast.settings import HORIZONS, RunSettings, Settings, WorkSettings, section_of
from walkcast.strategies import prepare, traded_horizons
from walkcast.strategies.loaded import LoadedStrategy

AMENDABLE = {
    *("columns", "date_format", "decimal", "encoding", "calendar", "splits", "on_split", "offline"),
    *("device", "order_model", "order_horizon"),
}
"""How sources are read, and what orders follow. A change to these alters nothing recorded."""

UNUSED: dict[str, Any] = {"explain": False, "repeats": 1}


@dataclass(frozen=True)
class Plan:
    """`shown` are the models that get signals, and `traded` the horizons that get weights."""

    settings: Settings
    own: SignalSettings
    lineup: Lineup
    shown: tuple[str, ...]
    traded: tuple[int, ...]

    def followed(self) -> tuple[str, int]:
        """The model and horizon of the orders."""
        model = self.own.order_model or (self.shown[0] if len(self.shown) == 1 else ENSEMBLE)
        names = {name.lower(): name for name in self.shown}
        if model.lower() not in names:
            if self.own.order_model:
                raise unknown("order model", model, self.shown)
            raise InputError(f"Orders follow one of {', '.join(self.shown)}. Give --order-model.")

        usual = self.traded[0] if len(self.traded) == 1 else HORIZONS["short"]
        horizon = usual if self.own.order_horizon is None else self.own.order_horizon
        if horizon not in self.traded:
            choices = ", ".join(map(str, self.traded))
            raise InputError(f"Orders follow one of the horizons {choices}. Give --order-horizon.")
        return names[model.lower()], horizon


def agree(terms: Terms, given: Mapping[str, Any]) -> Plan:
    if given.get("end"):
        raise InputError("Signals have no end. To answer for a past day, give --as-of.")
    for name in terms.objects:
        if name not in given:
            raise InputError(f"The state was made with Python objects as {name}. Pass them again.")

    if "models" in given:
        given = {**given, "models": section_of(RunSettings, given).models}
    given = anchored_settings(given, terms.directory)
    plan = _plan(terms.settings | given)
    if not terms.settings:
        return plan

    _refuse_differences(terms, plan)
    kept = {"splits": _all_splits(terms.settings["splits"], plan.settings.data.splits)}
    built_in = all(isinstance(m, str) and not plugin_file(m) for m in plan.settings.run.models)
    if built_in and "models" not in terms.objects:
        kept["models"] = terms.settings["models"]
    return _plan(terms.settings | given | kept)


def recorded(terms: Terms, plan: Plan) -> Terms:
    """The terms to store."""
    settings = plan.settings
    objects = {
        "models": not all(isinstance(model, str) for model in settings.run.models),
        "strategy": isinstance(settings.trading.strategy, LoadedStrategy),
    }
    return replace(
        terms,
        settings=_plain(plan),
        models=sorted(plan.lineup.names),
        spaces=_spaces(plan),
        objects=[name for name, found in objects.items() if found],
    )


def amendments(terms: Terms, plan: Plan) -> list[str]:
    return [
        f"From now on {name} is {_spelt(value)}; it was {_spelt(terms.settings[name])}."
        for name, value in _plain(plan).items()
        if name in AMENDABLE and terms.settings.get(name, value) != value
    ]


def _plan(values: Mapping[str, Any]) -> Plan:
    shared = {name: values[name] for name in values if name not in SignalSettings.model_fields}
    settings, own = Settings.of(**shared | UNUSED), section_of(SignalSettings, values)
    traded = traded_horizons(settings.run.horizons, prepare(settings.trading))

    asked = settings.run.models
    words = [model.strip().lower() for model in asked if isinstance(model, str)]
    special = [name for name in (ENSEMBLE, *BASELINES) if name in words]
    lineup = line_up(asked, settings.forecast, settings.run.ablate)
    fitted = [model.name for model in lineup.forecasters]
    if len(fitted) > 1:
        lineup = replace(lineup, members=tuple(fitted))

    # Naming only the ensemble brings in the five hybrids, but asks for no signals of theirs.
    named = fitted if not asked or len(asked) > sum(map(words.count, special)) else []
    shown = dict.fromkeys([*named, *[ENSEMBLE] * bool(lineup.members), *special])
    plan = Plan(settings, own, lineup, tuple(shown), tuple(traded))
    if own.order_model or own.order_horizon is not None:
        plan.followed()
    return plan


def _plain(plan: Plan) -> dict[str, Any]:
    settings = plan.settings.plain() | plan.own.model_dump()
    return {name: settings[name] for name in settings if name not in WorkSettings.model_fields}


def _refuse_differences(terms: Terms, plan: Plan) -> None:
    def comparable(settings: dict[str, Any], models: list[str]) -> dict[str, Any]:
        strategy = settings["strategy"].rpartition(":")[2].lower()
        named = [model for model in sorted(models) if model not in BASELINES]
        return settings | {"models": named, "strategy": strategy}

    was, now = comparable(terms.settings, terms.models), comparable(_plain(plan), plan.lineup.names)
    changed = [name for name in was if name not in AMENDABLE and was[name] != now[name]]
    if changed:
        found = "; ".join(f"{n} is {_spelt(was[n])}, not {_spelt(now[n])}" for n in changed)
        hint = " To choose what orders follow, give --order-model and --order-horizon."
        raise InputError(
            f"In this state {found}. Leave that out, or start a new --state."
            + hint * bool({"models", "horizons"} & set(changed))
        )

    for model, space in _spaces(plan).items():
        if terms.spaces.get(model) != space:
            raise InputError(
                f"In this state {model} is tuned over {terms.spaces.get(model, 'nothing')}, not "
                f"{space}. Undo the edit, or start a new --state."
            )


def _all_splits(stored: list[str], given: tuple[str, ...]) -> list[str]:
    return list({entry.partition("=")[0].strip(): entry for entry in [*stored, *given]}.values())


def _spaces(plan: Plan) -> dict[str, str]:
    """These act only at the yearly tuning, so no forecast before it would show an edit."""
    return {
        model.name: re.sub(r" at 0x\w+", "", repr(model.learner.space))
        for model in plan.lineup.forecasters
        if isinstance(model, Hybrid) and model.key is None and model.tuned
    }


def _spelt(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(str, value)) or "empty"
    return "unset" if value is None else str(value)
