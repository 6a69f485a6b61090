"""`signals`: one call, from the stored state to the next."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from walkcast.daily.edits import edit_warnings, edited_models, refuse_edited_strategy
from walkcast.daily.intake import recall, take_in
from walkcast.daily.journal import extended
from walkcast.daily.keeping import advanced
from walkcast.daily.monitoring import monitor
from walkcast.daily.orders import Orders, orders, read_positions
from walkcast.daily.paths import anchored
from walkcast.daily.replay import COLUMNS, Replay
from walkcast.daily.result import Signals
from walkcast.daily.settings import Request, SignalSettings
from walkcast.daily.state import LOCK, locked, read_state, require_state, write_state
from walkcast.daily.terms import Plan, agree, amendments
from walkcast.data import InputError
from walkcast.data.wording import day
from walkcast.data.yahoo.history import current_time
from walkcast.engine.forecasting import forecast, with_start
from walkcast.engine.workers import Workers
from walkcast.reports.signals import render_signals
from walkcast.reports.spreadsheet import to_csv
from walkcast.settings import given_settings, section_of

PAGE, JOURNAL = "signals.html", "journal.csv"


def signals(
    sources: Any = None, state: str | Path | None = None, config: Any = None, **options: Any
) -> Signals:
    """Continue the walk forward in the folder `state` by the new bars, and say what to do next.

    The first call takes sources and settings as `backtest` does, and later ones remember them.
    `options` may also hold as_of, positions, equity, borrowed, new_shares, basis, order_model,
    order_horizon, partial and remove, as on the command line.
    """
    if not state:
        raise InputError("Signals need a folder to keep their record in. Give --state.")
    folder = Path(state).expanduser()
    options = {name: value for name, value in options.items() if value is not None}
    asked = {name: options.pop(name) for name in Request.model_fields if name in options}
    own = {name: options.pop(name) for name in SignalSettings.model_fields if name in options}
    request = section_of(Request, asked)
    if sources is None:
        require_state(folder, LOCK)  # A first call may still be at work.
    with locked(folder):
        if sources is None:
            require_state(folder)
        return _call(folder, sources, config, options, own, request)


def _call(
    folder: Path,
    sources: Any,
    config: str | Path | None,
    options: dict[str, Any],
    own: dict[str, Any],
    request: Request,
) -> Signals:
    state, now = read_state(folder), current_time()
    home = state.terms.directory
    plan = agree(state.terms, given_settings(config and anchored(config, home), options) | own)
    positions = None
    if request.positions:
        plan.followed()
        positions = read_positions(anchored(request.positions, home), plan.settings.data.decimal)

    moment = _moment(request, now)
    past = request.as_of is not None and pd.Timestamp(request.as_of) < state.last_day
    if past:
        intake = recall(state, sources, request, moment)
    else:
        intake = take_in(state, sources, plan.settings.data, request, moment)
        intake.notes += amendments(state.terms, plan)
    intake.confirm(request.new_shares)

    bars = list(intake.bars.values())
    plan = replace(plan, settings=with_start(plan.settings, bars))
    with Workers(plan.settings.work) as workers:
        found = forecast(bars, plan.lineup, plan.settings, workers, state.record(intake.bars))
        replay = Replay(plan, intake, found, workers, request.partial)
        table = replay.signals[COLUMNS]
        refuse_edited_strategy(state, replay)
        edited = [] if past else edited_models(state, plan, workers)
    edits = {model: day(state.last_day) for model in edited} | state.edits

    journal = state.journal if past else extended(state.journal, replay, now)
    record, decay = monitor(replay, journal)
    warnings = [*found.doubts, *edit_warnings(edits), *decay]
    to_trade = Orders()
    if positions is not None and request.equity:
        to_trade = orders(replay, positions, request.equity, request.borrowed)

    followed = _followed(plan)
    if not past:
        facts = [plan.settings.trading.strategy.rpartition(":")[2], f"{plan.own.basis} forecasts"]
        page = render_signals(
            table, record, facts, [*replay.failures, *warnings], JOURNAL, followed
        )
        copies = {JOURNAL: to_csv(journal), PAGE: page}
        write_state(folder, advanced(state, replay, journal, edits), copies)

    return Signals(
        table,
        to_trade.table,
        record,
        journal,
        replay.forecasts,
        replay.weights,
        [*intake.notes, *found.notes, *replay.trading.notes],
        [*warnings, *to_trade.warnings],
        [*replay.failures, *to_trade.failures],
        None if past else folder / PAGE,
        followed,
    )


def _followed(plan: Plan) -> tuple[str, int] | None:
    with suppress(InputError):
        return plan.followed()
    return None


def _moment(request: Request, now: pd.Timestamp) -> pd.Timestamp:
    """When the question is asked. Every exchange has closed a day's session by midnight UTC."""
    if request.as_of is None:
        return now
    midnight = pd.Timestamp(request.as_of, tz="UTC")
    if midnight > now + pd.Timedelta(hours=14):
        raise InputError(f"--as-of {request.as_of} has not come yet. Leave it out for today.")
    return min(now, midnight + pd.Timedelta(days=1))
