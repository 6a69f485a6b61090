"""The built-in strategies by name. Reading the table imports none of them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    """`rule` is the `module:function` that turns an `Outlook` into target weights."""

    rule: str
    summary: str


STRATEGIES = {
    "long-flat": Entry(
        "walkcast.strategies.rules:long_flat",
        "Long after a forecast rise beyond the costs, in cash after a forecast fall",
    ),
    "long-short": Entry(
        "walkcast.strategies.rules:long_short",
        "Long after a forecast rise beyond the costs, short after a forecast fall",
    ),
    "vol-target": Entry(
        "walkcast.strategies.rules:vol_target",
        "As long-flat, with each position sized by its forecast volatility",
    ),
    "ladder": Entry(
        "walkcast.strategies.rules:ladder",
        "Each h-bar forecast opens 1/h of the position and holds it for h bars",
    ),
    "agreement": Entry(
        "walkcast.strategies.rules:agreement",
        "Holds a position only while the short, mid and long forecasts agree",
    ),
    "top-k": Entry(
        "walkcast.strategies.rules:top_k",
        "Long the k symbols with the highest forecast returns, or market neutral",
    ),
}
