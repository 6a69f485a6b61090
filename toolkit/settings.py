"""Every setting of a run. One flat name serves as Python keyword, TOML key and option."""

import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from datetime import date
from pathlib import Path
from typing import Any, Literal, Self, get_origin

from pydantic import Field, ValidationError, field_validator

from walkcast.data.errors import InputError, unknown
from walkcast.data.section import Section
from walkcast.data.settings import DataSettings
from walkcast.forecasters.settings import ForecastSettings
from walkcast.strategies.settings import TradingSettings

HORIZONS = {"next": 1, "short": 10, "mid": 100, "long": 365}
LONGEST_HORIZON = 2520


class RunSettings(Section):
    models: tuple[Any, ...] = Field(
        (), description="A model's name or file.py:Class. By default the five hybrids."
    )
    horizons: tuple[int, ...] = Field(
        tuple(HORIZONS.values()),
        min_length=1,
        description="Bars ahead, or next (1), short (10), mid (100) or long (365).",
    )
    start: date | None = Field(
        None, description="The first origin. By default 1 January, two years before the last bar's."
    )
    refit: Literal["month", "quarter", "year"] = Field(
        "quarter", description="Refit on the first bar of each of these. Tuning is yearly."
    )
    ablate: bool = Field(False, description="Also run each model without its parts, one by one.")
    repeats: int = Field(1, ge=1, le=100, description="Run this many seeds and show their spread.")
    pooled: bool = Field(False, description="Fit one model on all the symbols' rows.")
    membership: Path | None = Field(
        None, description="A table of symbol, from, to: when each symbol was in the universe."
    )

    @field_validator("horizons", mode="before")
    @classmethod
    def _bars(cls, given: Any) -> tuple[int, ...]:
        bars = set()
        for horizon in given:
            text = str(horizon).strip().lower()
            count = HORIZONS.get(text) or (int(text) if text.isdecimal() else 0)
            if not 1 <= count <= LONGEST_HORIZON:
                raise ValueError(
                    f"give {', '.join(HORIZONS)}, or a number of bars from 1 to {LONGEST_HORIZON}"
                )
            bars.add(count)
        return tuple(sorted(bars))


class WorkSettings(Section):
    """Where and how the work is done. None of these changes a result."""

    jobs: int | None = Field(None, ge=1, le=1024, description="Workers. By default all cores.")
    scheduler: str | None = Field(
        None, description="Run the tasks on this Dask scheduler, as tcp://HOST:PORT."
    )
    cache_gb: float = Field(5.0, ge=0, description="The cache's size cap. 0 turns the cache off.")
    quiet: bool = Field(False, description="Show no progress.")


SECTIONS: dict[str, type[Section]] = {
    "run": RunSettings,
    "data": DataSettings,
    "forecast": ForecastSettings,
    "trading": TradingSettings,
    "work": WorkSettings,
}
SINGULARS = {"models": "model", "horizons": "horizon", "features": "feature", "splits": "split"}
"""The spelling of repeatable options, which is accepted everywhere."""


@dataclass(frozen=True)
class Settings:
    run: RunSettings
    data: DataSettings
    forecast: ForecastSettings
    trading: TradingSettings
    work: WorkSettings

    @classmethod
    def of(cls, config: str | Path | None = None, **options: Any) -> Self:
        """The defaults, overridden by a TOML file and then by `options`."""
        given = given_settings(config, options)
        return cls(**{name: section_of(kind, given) for name, kind in SECTIONS.items()})

    def but(self, **options: Any) -> Self:
        return self.of(**dict(self) | options)

    def __iter__(self) -> Iterator[tuple[str, Any]]:
        for section in fields(self):
            yield from getattr(self, section.name)

    def plain(self) -> dict[str, Any]:
        """The settings as JSON holds them. A user's object stands as its name."""
        return {name: _plain(value) for name, value in self}


def given_settings(config: str | Path | None, options: Mapping[str, Any]) -> dict[str, Any]:
    """What the user set, in the file or over it, under the fields' own names."""
    known = [name for kind in SECTIONS.values() for name in kind.model_fields]
    plurals = {singular: plural for plural, singular in SINGULARS.items()}
    given = {}
    for key, value in [*(_read_config(config) if config else {}).items(), *options.items()]:
        name = plurals.get(key, key).replace("-", "_")
        if name not in known:
            raise unknown("setting", key, known)
        given[name] = value
    return given


def section_of(kind: type[Section], given: Mapping[str, Any]) -> Any:
    values = {name: given[name] for name in kind.model_fields if name in given}
    for name, value in values.items():
        single = isinstance(value, str | int) or not hasattr(value, "__len__")
        if get_origin(kind.model_fields[name].annotation) is tuple and single:
            values[name] = (value,)
    try:
        return kind(**values)
    except ValidationError as error:
        first = error.errors()[0]
        reason = first["msg"].removeprefix("Value error, ").rstrip(".")
        if not first["loc"]:
            raise InputError(f"{reason}.") from None
        name = str(first["loc"][0])
        raise InputError(f"The setting {name} cannot be {values.get(name)!r}: {reason}.") from None


def _read_config(config: str | Path) -> dict[str, Any]:
    try:
        return tomllib.loads(Path(config).expanduser().read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(f"{config}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{config} is not valid TOML: {error}.") from None


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, date | Path):
        return str(value)
    return getattr(value, "label", None) or getattr(value, "__name__", type(value).__name__)
