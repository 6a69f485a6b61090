"""What settings carry in place of files, so that a worker needs no shared disk."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, Self


@dataclass(frozen=True)
class LoadedRates:
    """Yearly rates, as fractions, each in force from its date."""

    path: Path
    dates: tuple[date, ...]
    rates: tuple[float, ...]


class LoadedStrategy(str):
    """The name of a user's strategy, with its class, function or object attached as `code`."""

    code: Any

    def __new__(cls, name: str, code: Any) -> Self:
        self = super().__new__(cls, name)
        self.code = code
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        from walkcast.strategies.shipping import pack, unpack

        return unpack, (str(self), pack(self.code))
