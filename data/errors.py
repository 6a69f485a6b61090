"""The errors that reach users as one message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class WalkcastError(Exception):
    """Something failed that a user can act on. The command line exits with 1."""


class InputError(WalkcastError, ValueError):
    """A file, setting or name is wrong. The command line exits with 2."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a mistyped name, with the nearest right one or else all of them."""
    choices = list(known)
    if nearest := get_close_matches(name.lower(), choices, n=1):
        return InputError(f"Unknown {kind} {name!r}. Did you mean {nearest[0]!r}?")
    return InputError(f"Unknown {kind} {name!r}. Choose from {', '.join(choices)}.")
