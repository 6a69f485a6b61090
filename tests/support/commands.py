"""Running the command line in this process."""

import sys
from dataclasses import dataclass

import pytest

from walkcast.cli.main import main


@dataclass(frozen=True)
class Outcome:
    code: int
    out: str
    err: str


def command(capsys, *arguments):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as stopped:
        patch.setattr(sys, "argv", ["walkcast", *map(str, arguments)])
        main()
    return Outcome(stopped.value.code or 0, *capsys.readouterr())
