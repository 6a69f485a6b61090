"""`models`, `init` and `cache`."""

import json
import textwrap
from pathlib import Path

import click

from walkcast.data.errors import InputError
from walkcast.listing import catalogue
from walkcast.settings import SECTIONS


@click.command()
def models() -> None:
    """List the models, their parts and the strategies."""
    for kind, entries in catalogue().items():
        click.secho(kind, bold=True)
        for name, summary in entries.items():
            click.echo(f"  {name:<28}{summary[0].upper()}{summary[1:]}")
    click.echo("\nAny [decomposer-][optimizer-]learner is a model too, such as vmd-pso-lstm.")


@click.command()
@click.argument("file", type=click.Path(path_type=Path), default="walkcast.toml")
def init(file: Path) -> None:
    """Write a commented settings file, to use with --config."""
    try:
        with file.open("x", encoding="utf-8") as stream:
            stream.write(_template())
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}. Name another file.") from None
    click.echo(f"Wrote {file}. Use it with: walkcast backtest SOURCE --config {file}")


@click.command()
@click.argument("action", type=click.Choice(["show", "clear"]), default="show")
def cache(action: str) -> None:
    """Show or clear the cache of computed results. Prices and runs are not in it."""
    from walkcast.engine.store import cache_folder, cache_usage, clear_cache

    entries, size = cache_usage()
    if action == "clear":
        clear_cache()
    verb = "Cleared" if action == "clear" else "Holding"
    click.echo(f"{verb} {entries:,} results, {size / 1e6:,.1f} MB, in {cache_folder()}")


def _template() -> str:
    lines = ["# walkcast settings. Remove a # to change one; options override this file."]
    for title, section in SECTIONS.items():
        lines += ["", f"# ---- {title} ----"]
        for name, field in section.model_fields.items():
            about = textwrap.wrap(field.description or "", 96)
            value = "" if field.default is None else json.dumps(field.default)
            lines += ["", *(f"## {line}" for line in about), f"# {name} = {value}".rstrip()]
    return "\n".join(lines) + "\n"
