"""What a reader should know before believing the figures."""

import numpy as np
import pandas as pd

from walkcast.reports.ranking import ENOUGH_SYMBOLS
from walkcast.reports.significance import ENOUGH, LEVEL
from walkcast.reports.tables import HOLD, Tables, contenders
from walkcast.reports.verdict import count, name, some

SUSPICIOUS_U = 0.8


def cautions(
    tables: Tables, skill: pd.DataFrame, metrics: pd.DataFrame, performance: pd.DataFrame | None
) -> list[str]:
    """Warnings drawn from the results. The run's own notes and failures are in `tables.info`."""
    found = tables.doubts + _on_forecasts(contenders(skill), tables.interval)

    symbols = metrics["symbol"].nunique()
    if symbols >= ENOUGH_SYMBOLS and not tables.settings.get("membership"):
        found.append(
            f"Survivorship: if these {symbols} symbols were chosen because they are still listed "
            "or large today, their returns flatter. Give --membership, the dates on which each "
            "belonged to the universe, and include those that left it."
        )

    if symbols > 1 and not (skill["corrected_p"] < LEVEL).any():
        alone = metrics.loc[metrics["corrected_p"] < LEVEL, "symbol"].unique()
        if len(alone):
            found.append(
                f"The verdict is on all symbols together. Taken alone, {some(list(alone))} "
                "shows skill, even after correcting for every symbol, model and horizon."
            )

    if performance is not None:
        if ruined := _named(performance[performance["ruined"]]):
            found.append(f"Ruin: {ruined} lost everything.")
        traded = performance[(performance["model"] != HOLD) & (performance["fills"] > 0)]
        if len(traded) and not (traded["fees"] + traded["slippage"]).any():
            found.append("Trading was free in this run. Real costs would lower every return.")
    return found


def _on_forecasts(skill: pd.DataFrame, interval: float) -> list[str]:
    found = []
    for horizon, independent in skill.groupby("horizon")["independent"].max().items():
        if independent < ENOUGH:
            found.append(
                f"Too little evidence at {count(horizon, 'bar')}: the outcomes known so far amount "
                f"to {independent:.1f} independent samples, and a test needs {ENOUGH}."
            )

    tested = skill[skill["independent"] >= ENOUGH]
    if suspects := _named(tested[tested[["scaled_u", "raw_scaled_u"]].min(axis=1) < SUSPICIOUS_U]):
        found.append(
            f"Errors as small as those of {suspects} are almost unknown on real prices. Make sure "
            "that no extra column holds the future, and run `walkcast check` on your own models."
        )

    error = np.sqrt(interval * (1 - interval) / tested["independent"])
    if narrow := _named(tested[tested["coverage"] < interval - np.maximum(3 * error, 0.03)]):
        found.append(f"The {interval:.0%} intervals of {narrow} were too narrow: see coverage.")
    return found


def _named(rows: pd.DataFrame) -> str:
    return some([name(row) for row in rows.to_dict("records")]) if len(rows) else ""
