"""The `walkcast` command. Exit 0 is success, 2 is bad input, and 1 is anything else."""

import atexit
import gc
import os
import sys
from pkgutil import resolve_name

import click

from walkcast.data.errors import InputError, WalkcastError

COMMANDS = {
    "backtest": "runs:backtest",
    "evaluate": "runs:evaluate",
    "signals": "daily:signals",
    "trade": "runs:trade",
    "report": "runs:report",
    "audit": "leaks:audit",
    "check": "leaks:check",
    "data": "data:data",
    "decompose": "components:decompose",
    "models": "setup:models",
    "init": "setup:init",
    "cache": "setup:cache",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        location = COMMANDS.get(cmd_name)
        return resolve_name(f"walkcast.cli.{location}") if location else None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="walkcast")
def walkcast() -> None:
    """Causal walk-forward forecasts, backtests and daily signals.

    A SOURCE is a file, a folder of files, a Yahoo symbol, or sample:nasdaq.
    """


def main() -> None:
    # Every task runs on one thread, and idle thread pools only slow the start.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # arch's recursions come compiled, and it would import numba only for their fallbacks.
    os.environ.setdefault("ARCH_DISABLE_NUMBA", "1")
    # Importing the libraries makes a million lasting objects, not worth sweeping now or at exit.
    gc.set_threshold(200_000, 20, 20)
    atexit.register(gc.freeze)
    try:
        walkcast(max_content_width=100)
    except WalkcastError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
