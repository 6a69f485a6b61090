"""How a component's last values change as later bars arrive."""

import pandas as pd

from walkcast.forecasters.history import WINDOW, windows
from walkcast.forecasters.hybrids.hybrid import Hybrid
from walkcast.leaks.protocols import whole_components
from walkcast.leaks.split import Split

DRAWINGS = 6
APART = 4
SHOWN = 12


def redrawn(hybrid: Hybrid, split: Split) -> pd.DataFrame:
    """One component of the close at the start of the test: `seen` on a date, or NaT for last."""
    decomposition, history = hybrid.decomposition, split.history
    assert decomposition
    component = -1 if hybrid.features.view == "approximation" else min(2, decomposition.modes - 1)
    origins = split.origins[: DRAWINGS * APART : APART]

    trailing = windows(decomposition.signal(history, "close"))[origins]
    tails = decomposition.split(trailing.reshape(-1, WINDOW), SHOWN)[:, component]
    drawings = [
        (history.dates[origin], range(origin - SHOWN + 1, origin + 1), tail)
        for origin, tail in zip(origins, tails, strict=True)
    ]
    bars = range(origins[0] - SHOWN + 1, min(origins[-1] + APART, len(history)))
    whole = whole_components(decomposition, history, "close")[component, bars]

    table = pd.concat(
        pd.DataFrame({"seen": pd.Timestamp(seen), "date": history.dates[own], "value": values})
        for seen, own, values in [*drawings, (pd.NaT, bars, whole)]
    )
    name = decomposition.names("close")[component]
    return table.assign(symbol=history.symbol, model=hybrid.name, component=name)
