"""The base of every layer's settings."""

from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """Frozen settings. A field is at once a Python keyword, a TOML key and a command-line option.

    Field names are therefore unique across layers, and each description is the option's help.
    """

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
    )
