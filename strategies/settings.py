"""What to trade, within which limits and at what cost."""

from pathlib import Path
from typing import Any

from pydantic import Field, PrivateAttr, ValidatorFunctionWrapHandler, field_validator

from walkcast.data.section import Section
from walkcast.strategies.loaded import LoadedRates, LoadedStrategy

CALENDAR_PERIODS = {"daily": "D", "weekly": "W", "monthly": "M", "quarterly": "Q"}


class TradingSettings(Section):
    strategy: str = Field("long-flat", description="A built-in strategy, or file.py:Class.")
    cash: float = Field(100_000.0, gt=0, description="Starting cash.")

    commission_bp: float = Field(
        5.0, ge=0, le=1000, description="Commission, in basis points of each fill."
    )
    commission_min: float = Field(0.0, ge=0, description="The least commission per fill, in cash.")
    slippage_bp: float = Field(
        5.0, ge=0, le=1000, description="How far each fill is from the quote, in basis points."
    )
    borrow_bp: float = Field(
        50.0, ge=0, description="Yearly fee on shorts and borrowed cash, in basis points."
    )
    cash_rate_pct: float = Field(
        0.0, ge=-10, le=100, description="Yearly interest on cash, in percent."
    )
    cash_rate_file: Path | None = Field(
        None, description="A CSV file of dates and yearly interest on cash, in percent."
    )
    delisting_loss: float = Field(
        0.0, ge=0, le=1, description="The fraction of a long position lost when its data stops."
    )

    band: float = Field(
        1.0, ge=0, description="The least forecast return that is acted on, in one-way costs."
    )
    shorts: bool = Field(
        False, description="Let vol-target, ladder and agreement go short; make top-k neutral."
    )
    target_volatility: float = Field(
        0.15, gt=0, le=2, description="For vol-target: yearly volatility, as a fraction."
    )
    top_k: int = Field(5, ge=1, description="For top-k: how many symbols to hold on each side.")
    agreement_horizons: tuple[str, ...] = Field(
        ("10", "100", "365"), description="For agreement: the horizons, in bars, that must agree."
    )

    stop_loss: float | None = Field(
        None, gt=0, lt=1, description="Exit at this loss from the entry price, as a fraction."
    )
    take_profit: float | None = Field(
        None, gt=0, description="Exit at this gain from the entry price, as a fraction."
    )
    trailing_stop: float | None = Field(
        None, gt=0, lt=1, description="Exit at this fraction back from the best close since entry."
    )
    cooldown: int | None = Field(
        None, ge=0, description="Bars to stay out after a stop. Default: the horizon."
    )

    max_weight: float | None = Field(
        None, gt=0, le=10, description="The largest position in one symbol, as a share of equity."
    )
    max_gross: float = Field(
        1.0, gt=0, le=10, description="The largest sum of longs and shorts, as a share of equity."
    )
    max_volume_share: float | None = Field(
        None, gt=0, le=1, description="The largest share of a bar's volume that may be traded."
    )
    rebalance: str = Field(
        "daily", description="When to decide: daily, weekly, monthly, quarterly or every N bars."
    )
    rebalance_tolerance: float = Field(
        0.1, ge=0, le=1, description="How far a position may drift, as a fraction of its target."
    )

    _rates: LoadedRates | None = PrivateAttr(None)

    @property
    def commission(self) -> float:
        return self.commission_bp / 10_000

    @property
    def slippage(self) -> float:
        return self.slippage_bp / 10_000

    @field_validator("strategy", mode="wrap")
    @classmethod
    def _name_an_object(cls, value: Any, as_text: ValidatorFunctionWrapHandler) -> str:
        if isinstance(value, LoadedStrategy):
            return value
        if callable(value) or hasattr(value, "weights"):
            named = value if hasattr(value, "__qualname__") else type(value)
            return LoadedStrategy(f"{named.__module__}.{named.__qualname__}", value)
        return as_text(value)

    @field_validator("rebalance", mode="before")
    @classmethod
    def _check_period(cls, value: Any) -> str:
        period = str(value).lower()
        if period not in CALENDAR_PERIODS and not _is_count(period):
            raise ValueError(f"give {', '.join(CALENDAR_PERIODS)} or a number of bars")
        return period

    @field_validator("agreement_horizons", mode="before")
    @classmethod
    def _check_horizons(cls, value: Any) -> tuple[str, ...]:
        horizons = {str(each) for each in value} if isinstance(value, list | tuple) else set()
        if len(horizons) < 2 or not all(map(_is_count, horizons)):
            raise ValueError("give two or more horizons, each as a number of bars")
        return tuple(sorted(horizons, key=int))


def _is_count(text: str) -> bool:
    return text.isdecimal() and 0 < int(text) < 1_000_000
