"""Running one task, in this process or in a worker."""

import gc
import os
import signal
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import cloudpickle
from threadpoolctl import ThreadpoolController

from walkcast.data.errors import WalkcastError, users_line

_ALONE = threading.Lock()
"""Thread limits and torch's seed belong to the process, so its tasks take turns."""


@dataclass(frozen=True)
class Done:
    """A task's value, or else the reason why it failed."""

    value: Any
    seconds: float = 0.0
    error: str | None = None


def execute(call: Callable[[], Any]) -> Done:
    with _ALONE, _thread_pools().limit(limits=1):
        began = time.perf_counter()
        try:
            return Done(call(), time.perf_counter() - began)
        except WalkcastError as error:
            return Done(None, error=str(error))
        except Exception as error:
            return Done(None, error=f"{type(error).__name__}{users_line(error)}: {error}")


def execute_pickled(call: bytes) -> Done:
    return execute(lambda: cloudpickle.loads(call)())


def start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(200_000, 20, 20)

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@cache
def _thread_pools() -> ThreadpoolController:
    """One thread each: sums that are split over threads round differently."""
    import scipy.linalg  # noqa: F401  (the controller sees only the libraries loaded so far)

    return ThreadpoolController()
