"""The stop and take-profit of the position that an order leaves the user with."""

import numpy as np
import pandas as pd

from walkcast.strategies.settings import TradingSettings
from walkcast.strategies.stops import Stops


def own_levels(
    signals: pd.DataFrame, held: pd.Series, target: pd.Series, settings: TradingSettings
) -> dict[str, np.ndarray]:
    """New shares enter at the last close. Those kept are taken to have entered with the replay."""
    close, side = signals["close"], np.sign(target).where(target != 0)
    kept = (held / target).clip(0, 1)
    shared = (kept > 0) & (signals["held"] * side > 0) & (signals["weight"] * side > 0)

    # The replay's entry already counts what it adds today, at the close.
    adding = signals["action"] == np.where(side > 0, "buy", "sell")
    replay_kept = (signals["held"] / signals["weight"]).clip(0, 1).where(adding, 1)
    entry = close + ((signals["entry"] - close) * kept / replay_kept).where(shared).fillna(0)

    fixed = signals["entry"] * (1 - side * (settings.stop_loss or np.nan))
    trails = shared & ~np.isclose(signals["stop"], fixed)
    best = (signals["stop"] / (1 - side * (settings.trailing_stop or 0))).where(trails)

    stops = Stops(len(signals), settings)
    stops.side, stops.entry, stops.best = (
        values.to_numpy(float) for values in (side, entry, best.fillna(close))
    )
    stop, _, take_profit = stops.levels()
    return {"stop": stop, "take_profit": take_profit}
