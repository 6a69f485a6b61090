"""The settings that only daily signals have."""

from datetime import date
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from walkcast.data.section import Section
from walkcast.settings import HORIZONS


class SignalSettings(Section):
    """Kept in the state, like the run's settings."""

    basis: Literal["shrunk", "raw"] = Field(
        "shrunk", description="Trade the forecast as shrunk by its trust, or at face value."
    )
    order_model: str | None = Field(
        None, description="The model that orders follow. By default the only one, or the ensemble."
    )
    order_horizon: int | None = Field(
        None, description="The horizon that orders follow. By default the only one, or short."
    )

    @field_validator("order_horizon", mode="before")
    @classmethod
    def _bars(cls, given: Any) -> Any:
        return HORIZONS.get(str(given).strip().lower(), given)


class Request(Section):
    """What one call asks for."""

    as_of: date | None = Field(None, description="Answer for the close of this past day.")
    positions: Path | None = Field(
        None, description="A table of symbol and shares held, to turn the signals into orders."
    )
    equity: float | None = Field(
        None, gt=0, description="For orders: the cash plus the positions in the run's symbols."
    )
    borrowed: bool = Field(
        False, description="For orders: the positions do exceed --equity, as they are on margin."
    )
    new_shares: tuple[str, ...] = Field(
        (), description="SYMBOL:DATE of a split, to confirm that positions are in the new shares."
    )
    partial: bool = Field(
        False, description="Give weights that compare symbols even while some symbols are missing."
    )
    remove: tuple[str, ...] = Field((), description="A symbol to take out of the state's run.")

    @model_validator(mode="after")
    def _orders_need_both(self) -> Self:
        if self.positions and self.equity is None:
            raise ValueError("Orders need --equity beside --positions")
        if self.equity and self.positions is None:
            raise ValueError(
                "Orders need --positions beside --equity. If nothing is held, give a file with "
                "just the header symbol,shares"
            )
        return self
