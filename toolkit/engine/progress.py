"""Progress and time remaining, on standard error."""

import sys
import time
from collections import defaultdict
from datetime import timedelta
from typing import Any

FIRST_LINE = 2.0
LINE_EVERY = 15.0
SMALLEST_SAMPLE = 0.002


class Progress:
    """A bar on a terminal and an occasional line in a log, once a run has taken a moment.

    Work is counted in the seconds that tasks are expected to take. `batches_left` stands for the
    symbols that are not planned yet, taken to be as much work as the earlier ones.
    """

    def __init__(self, quiet: bool) -> None:
        self.seconds: dict[str, float] = defaultdict(float)
        self.batches_left = 0
        self._quiet = quiet
        self._expected = self._done = 0.0
        self._batches = 0
        self._began = time.monotonic()
        self._next_line = FIRST_LINE
        self._bar: Any = None

    @property
    def remaining(self) -> float:
        unplanned = self.batches_left * self._expected / max(1, self._batches)
        return max(0.0, self._expected - self._done) + unplanned

    def expect(self, seconds: float) -> None:
        self._expected += seconds

    def begin_batch(self, left: int) -> None:
        self._batches += 1
        self.batches_left = left

    def advance(self, stage: str, expected: float, taken: float) -> None:
        self._done += expected
        self.seconds[stage] += taken
        elapsed = time.monotonic() - self._began
        if self._quiet or elapsed < self._next_line or not self._done:
            return

        share = self._done / (self._done + self.remaining)
        if share < SMALLEST_SAMPLE:
            left = "estimating the time"
        else:
            left = f"about {timedelta(seconds=round(elapsed / share - elapsed))} left"
        if sys.stderr.isatty():
            self._draw(stage, share, left)
        else:
            print(f"{stage}: {share:.0%}, {left}", file=sys.stderr, flush=True)
            self._next_line = elapsed + LINE_EVERY

    def close(self) -> None:
        if self._bar:
            self._bar.stop()

    def _draw(self, stage: str, share: float, left: str) -> None:
        if not self._bar:
            from rich import console, progress

            self._bar = progress.Progress(
                "{task.description:<9}",
                progress.BarColumn(),
                progress.TaskProgressColumn(),
                "{task.fields[left]}",
                console=console.Console(stderr=True),
                transient=True,
            )
            self._bar.add_task(stage, total=1, left=left)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], description=stage, completed=share, left=left)
