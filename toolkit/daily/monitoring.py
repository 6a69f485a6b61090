"""Each model's record: the signals that it issued, once matured, beside its backtest."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from walkcast.daily.journal import AS_OF, BACK_FILLED, LIVE, ROW
from walkcast.daily.replay import Replay
from walkcast.engine.trading import HOLD
from walkcast.reports.significance import above_zero, holm

BACKTEST = "backtest"
RECORD = [
    *("model", "horizon", "kind", "n", "scaled_u", "direction", "coverage"),
    *("total_return", "hold_return", "decay"),
]
LEVEL = 0.01
"""Strict, because the same question is asked every day."""

RECENT_DATES = 126
RECENT_SAMPLES = 24


def monitor(replay: Replay, journal: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """A row per model, horizon and kind, and a warning for each whose forecasts have decayed."""
    outcomes = _outcomes(replay.forecasts, journal, replay.plan.own.basis)
    groups = dict(list(outcomes.groupby(["model", "horizon", "kind"])))
    rows = []
    for model in replay.plan.shown:
        for horizon in replay.plan.settings.run.horizons:
            about = {"model": model, "horizon": horizon}
            backtest = _figures(groups.get((model, horizon, BACKTEST), outcomes.iloc[:0]))
            rows.append(about | {"kind": BACKTEST} | backtest | _returns(replay, model, horizon))
            for kind in (AS_OF, LIVE):
                if (own := groups.get((model, horizon, kind))) is not None:
                    tests = _tests(own, backtest, horizon, replay.plan.settings.forecast.interval)
                    rows.append(about | {"kind": kind} | _figures(own) | tests)

    table = pd.DataFrame(rows, columns=[*RECORD, "error", "misses"])
    decayed = holm(table[["error", "misses"]].to_numpy(float).ravel()).reshape(-1, 2) < LEVEL
    words = ["error and coverage", "error", "coverage"]
    table["decay"] = np.select([decayed.all(axis=1), *decayed.T], words, "")
    warnings = [
        f"{row.model} at horizon {row.horizon} has decayed: its recent {row.kind} forecasts are "
        f"worse than its backtest in {row.decay}, by more than chance explains."
        for row in table[table["decay"] != ""].itertuples()
    ]
    return table[RECORD], warnings


def _outcomes(forecasts: pd.DataFrame, journal: pd.DataFrame, basis: str) -> pd.DataFrame:
    """Matured forecasts. An issued one is judged as it was first issued, whatever came later."""
    matured = forecasts[forecasts["actual"].notna()]
    issued = journal[(journal["kind"] != BACK_FILLED) & journal["forecast"].notna()]
    recent = matured["origin"] >= issued["origin"].min()

    later = matured[recent].merge(issued.drop_duplicates(ROW), "left", ROW, suffixes=("", " then"))
    for name in ("forecast", "raw", "lower", "upper"):
        then = later[f"{name} then"] * later["close"] / later["close then"]
        later[name] = then.fillna(later[name])
    rows = pd.concat([matured[~recent], later[[*matured.columns, "kind"]]], ignore_index=True)

    outcome = np.log(rows["actual"] / rows["close"])
    expected = np.log(rows["raw" if basis == "raw" else "forecast"] / rows["close"])
    return rows[["model", "horizon", "origin"]].assign(
        kind=rows["kind"].fillna(BACKTEST),
        loss=((outcome - expected) / rows["scale"]) ** 2,
        naive_loss=(outcome / rows["scale"]) ** 2,
        hit=((1 + np.sign(outcome) * np.sign(expected)) / 2).where(outcome != 0),
        inside=rows["actual"].between(rows["lower"], rows["upper"]),
    )


def _figures(rows: pd.DataFrame) -> dict[str, Any]:
    naive = rows["naive_loss"].sum()
    return {
        "n": len(rows),
        "scaled_u": np.sqrt(rows["loss"].sum() / naive) if naive else np.nan,
        "direction": rows["hit"].mean(),
        "coverage": rows["inside"].mean(),
    }


def _returns(replay: Replay, model: str, horizon: int) -> dict[str, float]:
    found = {}
    for name, traded in (("total_return", model), ("hold_return", HOLD)):
        if portfolio := replay.portfolio(traded, horizon):
            equity = portfolio.equity["equity"]
            found[name] = equity.iloc[-1] / equity.iloc[0] - 1
    return found


def _tests(
    rows: pd.DataFrame, backtest: dict[str, Any], horizon: int, interval: float
) -> dict[str, float]:
    """The p-values of the recent errors and misses. Dates count, and h of them are one sample."""
    daily = rows.groupby("origin")[["loss", "naive_loss", "inside"]].mean()
    daily = daily.tail(max(RECENT_DATES, RECENT_SAMPLES * horizon))
    excess = daily["loss"] - np.nan_to_num(backtest["scaled_u"], nan=1) ** 2 * daily["naive_loss"]

    samples = len(daily) // horizon
    misses = round(samples * (1 - daily["inside"].mean()))
    usual = 1 - np.fmin(backtest["coverage"], interval)
    return {
        "error": above_zero(excess.to_numpy()[:, None], horizon).p[0],
        "misses": bdtrc(misses - 1, samples, usual) if samples else np.nan,
    }
