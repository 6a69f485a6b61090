"""The one way in to every decomposer: check, standardise, decompose, close the sum."""

from collections.abc import Callable
from functools import cache
from inspect import Parameter, signature
from pkgutil import resolve_name
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from walkcast.data.errors import InputError, unknown
from walkcast.forecasters.decomposers import DECOMPOSERS
from walkcast.forecasters.decomposers.request import Request, require_whole

MAX_LENGTH = 1_000_000


def decompose(
    windows: ArrayLike,
    method: str,
    *,
    modes: int = 6,
    members: int = 50,
    seed: int = 0,
    backend: str = "native",
    tail: int | None = None,
    **options: Any,
) -> np.ndarray:
    """Split (n, length) windows into (n, modes + 1, length) components that sum to them.

    The fastest comes first. The last is the residual, which holds the window's mean. `tail` keeps
    only that many of the newest samples. A window's result depends on no other window.
    """
    function, known = _load(str(method).lower())
    for option in options.keys() - known:
        raise unknown(f"{method} option", option, known)

    values = _as_windows(windows)
    count, length = values.shape
    tail = length if tail is None else tail
    require_whole("tail", tail, 1, length)
    request = Request(modes, members, seed, backend, int(tail))

    moving = values.max(axis=1) > values.min(axis=1)
    standard, spread = _standardise(values[moving])
    components = np.zeros((count, modes + 1, tail))
    components[moving, :-1] = function(standard, request, **options) * spread[:, None]

    components[:, -1] = values[:, -request.tail :]
    for mode in range(modes):
        components[:, -1] -= components[:, mode]
    return components


@cache
def _load(method: str) -> tuple[Callable[..., np.ndarray], list[str]]:
    """A method's function and the names of its own options."""
    if method not in DECOMPOSERS:
        raise unknown("decomposer", method, DECOMPOSERS)
    function = resolve_name(f"{__package__}.{DECOMPOSERS[method].function}")
    parameters = signature(function).parameters.values()
    return function, [each.name for each in parameters if each.kind is Parameter.KEYWORD_ONLY]


def _as_windows(windows: ArrayLike) -> np.ndarray:
    try:
        values = np.asarray(windows)
        if values.dtype.kind not in "biufO":
            raise TypeError(f"they hold {values.dtype}")
        values = values.astype(np.float64, order="C", copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"Windows must be equally long rows of real numbers: {error}") from error

    if values.ndim != 2 or not 1 <= values.shape[1] <= MAX_LENGTH:
        raise InputError(
            f"The windows have shape {values.shape}. Give (n, length) with a length from 1 to "
            f"{MAX_LENGTH:,}; one series is [series]."
        )
    if not np.isfinite(values).all():
        window, sample = np.argwhere(~np.isfinite(values))[0]
        raise InputError(
            f"Window {window} holds {values[window, sample]} at sample {sample}. "
            "Drop or fill such values first."
        )
    return values


def _standardise(windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Windows of mean 0 and deviation 1, and the deviations that they had."""
    # Scaling by a power of two is exact, and keeps the squares from overflowing or vanishing.
    _, exponent = np.frexp(np.abs(windows).max(axis=1, keepdims=True))
    centred = np.ldexp(windows, -exponent)
    centred -= centred.mean(axis=1, keepdims=True)
    spread = centred.std(axis=1, keepdims=True)
    return centred / spread, np.ldexp(spread, exponent)
