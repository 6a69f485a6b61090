"""What a run knows about its symbols as a whole."""

from collections.abc import Sequence

from walkcast.data import Bars
from walkcast.engine.groups import Source
from walkcast.forecasters.history import History
from walkcast.settings import Settings


def sources_of(bars: Sequence[Bars], settings: Settings) -> tuple[list[Source], list[str]]:
    return [Source(own, History.of(own)) for own in bars], []
