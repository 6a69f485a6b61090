"""`backtest`, `evaluate`, `trade` and `report`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import walkcast
from walkcast.cli.options import config_option, options_for, out_option
from walkcast.cli.terminal import say, show_summary, show_verdict
from walkcast.data.settings import DataSettings
from walkcast.destination import check_free, claim
from walkcast.forecasters.settings import ForecastSettings
from walkcast.settings import RunSettings, WorkSettings
from walkcast.strategies.settings import TradingSettings

if TYPE_CHECKING:
    from walkcast.run import Run

sources_argument = click.argument("sources", metavar="[SOURCE]...", nargs=-1)
tearsheet_option = click.option(
    "--tearsheet/--no-tearsheet",
    default=None,
    help="Add the best portfolio's quantstats tear sheet. By default if models are compared.",
)


@click.command()
@sources_argument
@out_option
@config_option
@options_for(RunSettings, ForecastSettings, TradingSettings, DataSettings, WorkSettings)
@tearsheet_option
def backtest(
    sources: tuple[str, ...], out: Path | None, tearsheet: bool | None, **options: Any
) -> None:
    """Forecast, trade, and report error beside money."""
    check_free(out)
    _finish(walkcast.backtest(list(sources) or None, **options), out, "backtest", tearsheet)


@click.command()
@sources_argument
@out_option
@config_option
@options_for(RunSettings, ForecastSettings, DataSettings, WorkSettings)
def evaluate(sources: tuple[str, ...], out: Path | None, **options: Any) -> None:
    """Forecast, and test the errors against "no change" at each horizon."""
    check_free(out)
    _finish(walkcast.evaluate(list(sources) or None, **options), out, "evaluate", False)


@click.command()
@click.argument("run", metavar="RUN_DIR")
@out_option
@config_option
@options_for(TradingSettings, WorkSettings, without=["cache_gb"])
@tearsheet_option
def trade(run: str, out: Path | None, tearsheet: bool | None, **options: Any) -> None:
    """Trade a finished run's forecasts with another strategy or other costs."""
    check_free(out)
    _finish(walkcast.open_run(run).trade(**options), out, "trade", tearsheet)


@click.command()
@click.argument("runs", metavar="RUN_DIR...", nargs=-1, required=True)
@out_option
@tearsheet_option
def report(runs: tuple[str, ...], out: Path | None, tearsheet: bool | None) -> None:
    """Rebuild a run's report, or compare runs and count them all as trials."""
    from walkcast.folder import write_report

    if out or len(runs) > 1:
        check_free(out)
    if len(runs) > 1:
        comparison = walkcast.compare(runs)
        show_summary(comparison.summary)
        show_verdict(comparison.verdict)
        page = comparison.save(claim(out, "comparison"))
    else:
        run = walkcast.open_run(runs[0])
        _show(run)
        folder = claim(out) if out else Path(runs[0])
        page = write_report(folder, run.tables, run.assessment, tearsheet)
    click.echo(f"\nReport: {page}")


def _show(run: "Run") -> None:
    say("Note", run.notes)
    say("Warning", run.assessment.warnings)
    show_summary(run.summary)
    show_verdict(run.verdict)


def _finish(run: "Run", out: Path | None, name: str, tearsheet: bool | None) -> None:
    page = run.save(claim(out, name), tearsheet)
    _show(run)
    click.echo(f"\nReport: {page}")
    say("Failed", run.failures)
    if run.failures:
        sys.exit(1)
