"""Command-line options, made from the settings' own fields."""

from collections.abc import Callable, Collection
from datetime import date
from functools import wraps
from pathlib import Path
from types import NoneType
from typing import Any, Literal, get_args, get_origin

import click
from click.core import ParameterSource
from pydantic.fields import FieldInfo

from walkcast.data.section import Section
from walkcast.settings import SINGULARS

Command = Callable[..., Any]
METAVARS = {int: "N", float: "X", date: "DATE", Path: "FILE"}

config_option = click.option(
    "--config", metavar="FILE.toml", help="A file of settings, which options override."
)
out_option = click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="A new or empty folder for the results. By default a new one under runs/.",
)


def options_for(
    *sections: type[Section], without: Collection[str] = ()
) -> Callable[[Command], Command]:
    """One option per field. The command gets only those that were given, for pydantic to check."""
    fields = {
        name: field
        for section in sections
        for name, field in section.model_fields.items()
        if name not in without
    }

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_given(**values: Any) -> Any:
            source = click.get_current_context().get_parameter_source
            unset = {name for name in fields if source(name) is ParameterSource.DEFAULT}
            return command(**{name: values[name] for name in values if name not in unset})

        for name, field in reversed(fields.items()):
            _option(name, field)(with_given)
        return with_given

    return decorate


def _option(name: str, field: FieldInfo) -> Callable[[Command], Command]:
    flag = SINGULARS.get(name, name).replace("_", "-")
    kind: Any = field.annotation
    if NoneType in get_args(kind):
        kind = get_args(kind)[0]
    text, default = field.description or "", field.default

    if kind is bool:
        spelling = f"--{flag}/--no-{flag}"
        return click.option(spelling, name, default=default, help=text, show_default=bool(default))
    if get_origin(kind) is tuple:
        text += " Repeatable."
        return click.option(f"--{flag}", name, multiple=True, metavar="TEXT", help=text)

    metavar = METAVARS.get(kind, "TEXT")
    if get_origin(kind) is Literal:
        metavar = "|".join(map(str, get_args(kind)))
    if default is not None:
        text += f"  [default: {default}]"
    return click.option(f"--{flag}", name, metavar=metavar, help=text)
