"""How forecasts are made."""

from typing import Literal

from pydantic import Field

from walkcast.data.section import Section


class ForecastSettings(Section):
    seed: int = Field(0, ge=0, lt=2**32, description="The seed of everything random.")
    effort: Literal["quick", "standard", "thorough"] = Field(
        "standard", description="The tuning budget."
    )
    window: int = Field(1008, ge=250, description="Labelled origins to train on.")
    expanding: bool = Field(False, description="Train on all history instead of the window.")
    interval: float = Field(0.9, ge=0.5, le=0.99, description="The intervals' coverage.")
    modes: int = Field(6, ge=1, le=12, description="Modes per decomposition, besides the rest.")
    members: int = Field(
        50, ge=2, le=1000, multiple_of=2, description="Noisy copies in CEEMD and ICEEMDAN."
    )
    backend: Literal["native", "reference"] = Field(
        "native", description="Decompose with our kernels, or with vmdpy and EMD-signal."
    )
    device: str = Field(
        "cpu",
        pattern=r"^(cpu|cuda|mps|xpu)(:\d+)?$",
        description="The torch device that trains the nets, such as cuda or cuda:1.",
    )
    explain: bool = Field(True, description="Measure which inputs each fitted model leans on.")
