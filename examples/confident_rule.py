"""A rule of your own, from one day's forecasts to target weights.

walkcast backtest --strategy examples/confident_rule.py:Confident
"""

import pandas as pd


class Confident:
    """Hold more of a symbol the larger its forecast rise is beside its volatility."""

    full_position_at = 0.25

    def weights(self, today: pd.DataFrame) -> pd.Series:
        strength = today["expected"] / today["volatility"] / self.full_position_at
        in_quarters = (4 * strength.clip(0, 1)).round() / 4
        return in_quarters.fillna(0) / len(today)
