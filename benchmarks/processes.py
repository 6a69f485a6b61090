"""Timing a whole process, with a cold result cache unless told otherwise."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from tempfile import TemporaryDirectory, TemporaryFile

WALKCAST = [sys.executable, "-m", "walkcast"]


@dataclass(frozen=True)
class Cost:
    """`gigabytes` is the peak of the largest single process."""

    seconds: float
    gigabytes: float


def timed(command, cache=None):
    with TemporaryDirectory() as cold, TemporaryFile() as log:
        environment = os.environ | {"WALKCAST_CACHE": str(cache or cold)}
        began = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), stdout=log, stderr=log, env=environment, cwd=cold
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        if status:
            log.seek(0)
            raise SystemExit(f"{command} failed:\n{log.read().decode()[-3000:]}")
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e9)
