"""What `check` found."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

Kind = Literal["model", "strategy", "feature"]


@dataclass(frozen=True)
class Leak:
    """`origin` is the first whose output moved, `what` that output, `evidence` how it showed."""

    kind: Kind
    name: str
    symbol: str | None
    origin: pd.Timestamp
    what: str
    evidence: str

    def __str__(self) -> str:
        place = f"{self.symbol}, " if self.symbol else ""
        return (
            f"The {self.kind} {self.name} looks ahead ({place}first at "
            f"{self.origin:%Y-%m-%d}): {self.evidence}"
        )


@dataclass(frozen=True, repr=False)
class Check:
    """`random` names what differs between identical runs and showed no leak beyond that.

    `failures` say what could not be run, and so could not be cleared.
    """

    checked: tuple[str, ...]
    cuts: tuple[pd.Timestamp, ...]
    leaks: tuple[Leak, ...]
    random: tuple[str, ...]
    failures: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def passed(self) -> bool:
        return not self.leaks and not self.failures

    def __bool__(self) -> bool:
        return self.passed

    @property
    def lines(self) -> list[str]:
        lines = [f"LEAK: {leak}" for leak in self.leaks]
        lines += [f"FAILED: {failure}" for failure in self.failures]
        lines += [
            f"RANDOM: {name} differs between identical runs, and moved no further when the future "
            "changed. Seed it, so that a leak smaller than its noise can show."
            for name in self.random
        ]
        if self.passed:
            dates = ", ".join(f"{cut:%Y-%m-%d}" for cut in self.cuts)
            lines.append(
                f"PASSED: no look-ahead found in {', '.join(self.checked)}, with the bars cut and "
                f"scrambled after {dates}."
            )
        return lines

    def __repr__(self) -> str:
        return "\n".join(self.lines)
