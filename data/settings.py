"""How sources are read."""

from datetime import date
from pathlib import Path
from typing import Literal

from pydantic import Field

from walkcast.data.section import Section


class DataSettings(Section):
    end: date | None = Field(default=None, description="The last bar that may be read.")
    features: tuple[str, ...] = Field(
        default=(),
        description="An extra numeric column to use as input. It must not hold the future.",
    )
    columns: tuple[str, ...] = Field(
        default=(),
        description="What a file's columns hold: in order (date,open,high,low,close,volume, with "
        "- for one to skip) or by name (close=Settle).",
    )
    date_format: str | None = Field(
        default=None, description="How a file spells dates, in strptime codes such as %d/%m/%Y."
    )
    decimal: Literal[".", ","] | None = Field(default=None, description="A file's decimal mark.")
    encoding: str | None = Field(
        default=None, description="A text file's encoding, such as cp1252."
    )
    calendar: str | None = Field(
        default=None, description="The exchange of bars from files, such as XNYS, XETR or 24/7."
    )
    total_return: bool = Field(
        default=True, description="Scale prices by the adjusted close, so that dividends count."
    )
    splits: tuple[str, ...] = Field(
        default=(),
        description="Settle one jump: [SYMBOL:]DATE=4 for a 4-for-1 split, =1/10 for a reverse "
        "split, =1 for a real move.",
    )
    on_split: Literal["stop", "adjust", "keep"] = Field(
        default="stop", description="What to do with any other jump that has a split's signature."
    )
    offline: bool = Field(
        default=False, description="Take Yahoo symbols from the local store alone."
    )
    news: Path | None = Field(
        default=None, description="Dated headlines to score into a sentiment input."
    )
    news_zone: str | None = Field(
        default=None,
        description="The time zone of headlines that give none, such as America/New_York.",
    )
    news_model: str = Field(
        default="ProsusAI/finbert",
        description="The Hugging Face model, or folder, that scores headlines.",
    )
