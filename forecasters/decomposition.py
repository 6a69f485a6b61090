"""Decomposing the trailing window at every origin, and keeping each component's last values."""

from dataclasses import dataclass

import numpy as np

from walkcast.forecasters.history import Array, History, windows

OHLCV = ("close", "open", "high", "low", "volume")
TAIL = 12


@dataclass(frozen=True)
class Decomposition:
    """Which series are decomposed, and how. Prices enter as log returns or as log levels."""

    method: str
    channels: tuple[str, ...]
    of_returns: bool
    modes: int
    members: int
    seed: int
    backend: str

    @property
    def seconds(self) -> float:
        """Roughly what one origin takes, for the estimate of time remaining."""
        window = 8e-6 * self.members if "emd" in self.method else 6e-5
        return window * len(self.channels) * (300 if self.backend == "reference" else 1)

    def signal(self, history: History, channel: str) -> Array:
        """The series that is decomposed, aligned with `history.series`."""
        if channel == "volume" or not self.of_returns:
            return history.levels(channel)
        # Each price against the close before it, so that no window reaches back a further bar.
        return history.series["close"] + (0 if channel == "close" else history.series[channel])

    def split(self, batch: Array, tail: int | None = None) -> Array:
        from walkcast.forecasters.decomposers.batch import decompose

        return decompose(
            batch,
            self.method,
            modes=self.modes,
            members=self.members,
            seed=self.seed,
            backend=self.backend,
            tail=tail,
        )

    def tails(self, history: History) -> Array:
        """Shape (origins, channels, components, TAIL). Levels are relative to the origin's own."""
        batches = []
        for channel in self.channels:
            batch = windows(self.signal(history, channel))
            if channel == "volume" or not self.of_returns:
                batch = batch - batch[:, -1:]
            batches.append(batch)

        stacked = np.stack(batches, axis=1)
        tails = self.split(stacked.reshape(-1, stacked.shape[-1]), TAIL)
        return tails.reshape(*stacked.shape[:2], -1, TAIL).astype(np.float32)

    def names(self, channel: str) -> list[str]:
        modes = [f"{channel}:{self.method}{mode + 1}" for mode in range(self.modes)]
        return [*modes, f"{channel}:{self.method} rest"]
