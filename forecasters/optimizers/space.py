"""What may be searched. Each dimension lays its values out along the shares 0 to 1."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from walkcast.data.errors import InputError


@dataclass(frozen=True)
class Real:
    """A number from `low` to `high`. With `log`, equal ratios get equal room."""

    low: float
    high: float
    log: bool = False

    def __post_init__(self) -> None:
        _check_bounds(self)

    def __contains__(self, value: object) -> bool:
        return isinstance(value, int | float) and self.low <= value <= self.high

    def __iter__(self) -> Iterator[float]:
        value = float(self.low)
        while value <= self.high:
            yield value
            value = math.nextafter(value, math.inf)

    def value(self, share: float) -> float:
        if self.log:
            value = self.low ** (1 - share) * self.high**share
        else:
            value = self.low * (1 - share) + self.high * share
        return float(min(max(value, self.low), self.high))

    def share(self, value: float) -> float:
        if self.low == self.high:
            return 0.5
        if self.log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Integer:
    """A whole number from `low` to `high`. The two ends get as much room as their neighbours."""

    low: int
    high: int
    log: bool = False

    def __post_init__(self) -> None:
        if not (isinstance(self.low, int) and isinstance(self.high, int)):
            raise InputError(f"{self} has a bound that is not an int. Use whole numbers, or Real.")
        _check_bounds(self)

    def __contains__(self, value: object) -> bool:
        return isinstance(value, int) and self.low <= value <= self.high

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.low, self.high + 1))

    def value(self, share: float) -> int:
        return min(max(round(self._line.value(share)), self.low), self.high)

    def share(self, value: int) -> float:
        return self._line.share(value)

    @cached_property
    def _line(self) -> Real:
        return Real(self.low - 0.5, self.high + 0.5, self.log)


@dataclass(frozen=True)
class Choice:
    """One of some hashable options. Options listed side by side are neighbours in a search."""

    options: tuple[Any, ...]

    def __post_init__(self) -> None:
        if not self.options or len(set(self.options)) < len(self.options):
            raise InputError(f"{self} is empty or repeats an option. List each option once.")

    def __contains__(self, value: object) -> bool:
        return value in self.options

    def __iter__(self) -> Iterator[Any]:
        return iter(self.options)

    def value(self, share: float) -> Any:
        return self.options[self._places.value(share)]

    def share(self, value: Any) -> float:
        return self._places.share(self.options.index(value))

    @cached_property
    def _places(self) -> Integer:
        return Integer(0, len(self.options) - 1)


Dimension = Real | Integer | Choice
Space = Mapping[str, Dimension]
Point = Mapping[str, Any]


def _check_bounds(dimension: Real | Integer) -> None:
    if not 0 <= dimension.high - dimension.low < math.inf:
        raise InputError(f"{dimension} spans no range. Give finite bounds, the lower one first.")
    if dimension.log and dimension.low <= 0:
        raise InputError(f"{dimension} has no logarithm. Raise `low` above 0, or drop `log`.")
