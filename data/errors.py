"""The errors that reach users as one message, without a traceback."""

import sys
import traceback
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path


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


def users_line(error: BaseException) -> str:
    """The innermost line of a user's own code that the error passed through, if there is one."""
    place = ""
    for frame, line in traceback.walk_tb(error.__traceback__):
        file, module = Path(frame.f_code.co_filename), frame.f_globals.get("__name__", "")
        theirs = "site-packages" in file.parts or file.suffix == ".pyx"
        if not (theirs or module.partition(".")[0] in ("walkcast", *sys.stdlib_module_names)):
            place = f" at {file.name}, line {line}"
    return place
