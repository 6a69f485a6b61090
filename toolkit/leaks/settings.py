"""How an audit splits the series."""

from datetime import date

from pydantic import Field

from walkcast.data.section import Section

UNUSED = ("refit", "repeats", "pooled", "membership", "window", "expanding", "explain")
"""Settings of a walk forward that mean nothing on one split."""


class AuditSettings(Section):
    test_share: float | None = Field(
        None, gt=0, lt=1, description="The share of the bars to test on. By default the last 0.2."
    )
    since: date | None = Field(None, description="The first bar that may be read.")
    breakdown: bool = Field(True, description="Also switch on each kind of look-ahead alone.")
