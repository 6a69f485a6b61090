"""Paths made absolute, since cron runs a command from another folder."""

import os
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from walkcast.data.plugins import is_plugin
from walkcast.forecasters.hybrids.names import parse

FILE_SETTINGS = ("membership", "cash_rate_file", "news", "news_model")


def anchored(name: str | os.PathLike[str], first: str, known: Collection[str] = ()) -> str:
    """The path from here, or else from the `first` call's folder, if it exists or is `known`.

    Other text stays as it is, since it may be a Yahoo symbol.
    """
    given = os.fspath(name)
    path = os.path.expanduser(given)  # noqa: PTH111 - Path's own raises on a name like ~x
    places = [os.path.normpath(Path(base, path)) for base in (Path.cwd(), first)]
    for place in places:
        if given and (place in known or Path(place).exists()):
            return place
    return given if isinstance(name, str) else places[0]


def anchored_settings(given: Mapping[str, Any], first: str) -> dict[str, Any]:
    found = dict(given)
    for name in FILE_SETTINGS:
        if isinstance(given.get(name), str | os.PathLike):
            found[name] = anchored(given[name], first)
    if "strategy" in given:
        found["strategy"] = _anchored_plugin(given["strategy"], first)
    if "models" in given:
        found["models"] = tuple(_anchored_model(model, first) for model in given["models"])
    return found


def plugin_file(reference: Any) -> str | None:
    return reference.rpartition(":")[0] if type(reference) is str and is_plugin(reference) else None


def _anchored_plugin(reference: Any, first: str) -> Any:
    file = plugin_file(reference)
    return anchored(file, first) + reference.removeprefix(file) if file else reference


def _anchored_model(model: Any, first: str) -> Any:
    if not plugin_file(model):
        return model
    learner = parse(model).learner
    return model.strip().removesuffix(learner) + _anchored_plugin(learner, first)
