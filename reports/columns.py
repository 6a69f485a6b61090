"""How each column is headed, written and explained on a page."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import pandas as pd

TONES = {
    "skill": "good",
    "edge": "good",
    "no skill": "plain",
    "no edge": "plain",
    "too little evidence": "unsure",
    "withheld": "unsure",
    "ruined": "bad",
    "baseline": "faint",
    "never traded": "faint",
}


@dataclass(frozen=True)
class Column:
    """`digits` is a format spec, `p` for a p-value, or `badge` for a word coloured by `TONES`."""

    name: str
    label: str
    digits: str = ""
    help: str = ""
    group: str = ""

    def text(self, value: Any) -> str:
        if pd.isna(value):
            return "–"
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, date):
            return f"{value:%Y-%m-%d}"
        if isinstance(value, str):
            return value
        if self.digits == "p":
            return "<0.001" if value < 0.001 else f"{value:.3f}"
        return format(value, self.digits or (".6g" if isinstance(value, float) else ""))


_KNOWN = [
    Column("horizon", "Bars ahead"),
    Column("n", "Forecasts", ",.0f", "Forecasts whose outcome is known"),
    Column("independent", "Independent", ",.0f", "Dates with an outcome, divided by the overlap"),
    Column("theil_u", "Theil's U", ".4f", "RMSE ÷ the RMSE of no change. Below 1 is better"),
    Column("scaled_u", "Scaled U", ".4f", "Theil's U on volatility-scaled returns, as tested"),
    Column("rmse", "RMSE", ".5g"),
    Column("mse", "MSE", ".5g"),
    Column("mae", "MAE", ".5g"),
    Column("mape", "MAPE %", ".3f"),
    Column("r2", "R²", ".4f", "On price levels, where doing nothing scores about 0.98"),
    Column("accuracy", "Accuracy %", ".2f", "100 − MAPE"),
    Column("direction", "Direction", ".1%", "Moves called correctly"),
    Column("always_up", "Always up", ".1%", "What calling every move up would score"),
    Column("correlation", "Correlation", "+.3f", "Of forecast and realised returns"),
    Column("coverage", "Coverage", ".1%", "Outcomes inside the interval"),
    Column("interval_score", "Interval score", ".2f", "Width plus misses, in % of the close"),
    Column("qlike", "QLIKE", ".3f", "The error of the volatility forecast. Lower is better"),
    Column("trust", "Trust", ".2f", "The share of the raw forecast that is kept"),
    Column("dm_p", "p", "p", "Diebold-Mariano, one-sided, not corrected"),
    Column("drift_p", "p, drift", "p", "That it beats drift, and by more than a better drift"),
    Column("corrected_p", "Corrected p", "p", "Corrected for all the tests of this table"),
    Column("verdict", "Verdict", "badge"),
    Column("trading", "Verdict", "badge"),
    Column("rank", "Mean rank", ".2f", "By error, month by month. 1 is best"),
    Column("friedman_p", "Friedman p", "p", "That all the models rank alike"),
    Column("mcs_p", "Set p", "p"),
    Column("in_mcs", "In the set", "", "Cannot be told from the best at 90% confidence"),
    Column("gain", "Error saved", "+.2%", "Of the scaled squared error of the step below"),
    Column("extra_seconds", "Extra seconds", "+,.1f"),
    Column("rank_ic", "Rank IC", "+.4f"),
    Column("rank_ic_t", "t", "+.1f"),
    Column("rank_ic_open", "From the open", "+.4f"),
    Column("rank_ic_open_t", "t", "+.1f"),
    Column("total_return", "Return", "+.1%", "Over the whole run, after costs"),
    Column("cagr", "A year", "+.1%", "Compound annual growth, after costs"),
    Column("volatility", "Volatility", ".1%"),
    Column("sharpe", "Sharpe", ".2f", "After costs, above the return on cash"),
    Column("sortino", "Sortino", ".2f"),
    Column("max_drawdown", "Drawdown", ".1%", "The deepest fall from a peak"),
    Column("exposure", "Exposure", ".0%", "The average net position, as a share of equity"),
    Column("turnover", "Turnover", ",.1f", "Purchases and sales a year, in multiples of equity"),
    Column("trades", "Trades", ",.0f", "Round trips, open ones included"),
    Column("win_rate", "Won", ".0%"),
    Column("cost_drag", "Costs a year", ".2%", "Commission, slippage and borrowing"),
    Column("excess_return", "Excess", "+.1%", "A year, above a benchmark of the same exposure"),
    Column("excess_low", "95% low", "+.1%"),
    Column("excess_high", "95% high", "+.1%"),
    Column("deflated_sharpe", "Against cash", ".3f", "Confidence of being ahead of cash"),
    Column("deflated_excess", "Against benchmark", ".3f", "An edge needs 0.95"),
    Column("break_even_bp", "Break-even bp", "+,.1f", "The cost a side that leaves no excess"),
]
KNOWN = {known.name: known for known in _KNOWN}
PREFIXES = {"raw_": "raw", "naive_": "no change"}


def column(name: str, /, **changes: Any) -> Column:
    """The known column of this name, its `raw_` or `naive_` twin, or else a plain one."""
    found = KNOWN.get(name, Column(name, name.replace("_", " ").capitalize()))
    for prefix, words in PREFIXES.items():
        if name.startswith(prefix) and (twin := KNOWN.get(name.removeprefix(prefix))):
            found = replace(twin, name=name, label=f"{twin.label}, {words}")
    return replace(found, **changes)
