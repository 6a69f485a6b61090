"""What a decomposer is asked for, and the checks on its options."""

import math
from dataclasses import dataclass
from importlib import import_module
from numbers import Integral, Real
from types import ModuleType

from walkcast.data.errors import InputError, unknown

BACKENDS = ("native", "reference")
MAX_MODES = 64
MAX_MEMBERS = 10_000


@dataclass(frozen=True)
class Request:
    """A decomposer is a function `(windows, request, *, its own options)`.

    It gets (n, length) windows of mean 0 and standard deviation 1, none flat and perhaps none at
    all, and returns the last `tail` samples of their modes, fastest first: (n, modes, tail).
    """

    modes: int
    members: int
    seed: int
    backend: str
    tail: int

    def __post_init__(self) -> None:
        require_whole("modes", self.modes, 1, MAX_MODES)
        require_whole("members", self.members, 1, MAX_MEMBERS)
        require_whole("seed", self.seed, 0)
        if self.backend not in BACKENDS:
            raise unknown("backend", str(self.backend), BACKENDS)


def require_whole(name: str, value: int, least: int, most: float = math.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= value <= most:
        span = f"of {least} or more" if most == math.inf else f"from {least} to {most}"
        raise InputError(f"{name} is {value!r}. Give a whole number {span}.")


def require_between(name: str, value: float, least: float, most: float) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not least <= value <= most:
        raise InputError(f"{name} is {value!r}. Give a number from {least:g} to {most:g}.")


def reference_library(name: str) -> ModuleType:
    try:
        return import_module(name)
    except ImportError as error:
        raise InputError(
            f"The reference backend cannot import {name}. Install 'walkcast[reference]'."
        ) from error
