"""One queue of tasks for this process, local worker processes, or a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass
from typing import Any, Protocol, Self

import cloudpickle

from walkcast.data.errors import InputError, WalkcastError
from walkcast.engine.execution import Done, execute, execute_pickled, start_worker
from walkcast.engine.progress import Progress
from walkcast.settings import WorkSettings

WORTH_WORKERS = 4.0
"""Seconds of work below which starting processes, with their imports, costs more than it saves."""

ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    # Loky takes a worker that has grown by 300 MB, as importing torch does, for a leaking one.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "4e9",
    # Otherwise glibc hands each large array back to the system, and faults it in again.
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(2**29),
}


@dataclass(frozen=True)
class Task:
    """`prepare` builds the call only when its turn comes, so waiting tasks hold no data."""

    stage: str
    seconds: float
    prepare: Callable[[], Callable[[], Any]]
    then: Callable[[Done], None]


class Pool(Protocol):
    @property
    def size(self) -> int: ...

    def submit(self, call: bytes) -> Future[Done]: ...

    def close(self) -> None: ...


class Processes:
    """Spawned by loky, which needs no `__main__` guard and works from notebooks."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._executor = self._start()

    def _start(self) -> Any:
        from loky import ProcessPoolExecutor

        return ProcessPoolExecutor(
            self.size, initializer=start_worker, initargs=(os.getpid(),), env=ENVIRONMENT
        )

    def submit(self, call: bytes) -> Future[Done]:
        try:
            return self._executor.submit(execute_pickled, call)
        except BrokenExecutor:
            self.close()
            self._executor = self._start()
            return self._executor.submit(execute_pickled, call)

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)


class Cluster:
    """Data travels with each task, and Dask reruns those of a worker that dies."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                "--scheduler needs Dask: install walkcast's `cluster` extra."
            ) from None
        try:
            self._client = Client(address, timeout=10, set_as_default=False)
            self._client.wait_for_workers(1, timeout=120)
        except ValueError as error:
            raise InputError(f"--scheduler {address}: {error}. Write tcp://HOST:PORT.") from None
        except OSError as error:
            raise WalkcastError(f"No Dask scheduler with workers at {address}: {error}") from None
        self._executor = self._client.get_executor(pure=False)

    @property
    def size(self) -> int:
        return max(1, len(self._client.nthreads()))

    def submit(self, call: bytes) -> Future[Done]:
        return self._executor.submit(execute_pickled, call)

    def close(self) -> None:
        self._executor.shutdown(wait=False)
        self._client.close()


class Workers:
    """Tasks run in the order added. A task's `then` runs in this process and may add more."""

    def __init__(self, settings: WorkSettings) -> None:
        self.settings = settings
        self.progress = Progress(settings.quiet)
        self._pool: Pool | None = Cluster(settings.scheduler) if settings.scheduler else None
        self._queue: deque[Task] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.progress.close()
        if self._pool:
            self._pool.close()

    @property
    def size(self) -> int:
        from loky import cpu_count

        return self._pool.size if self._pool else self.settings.jobs or cpu_count()

    def add(self, task: Task) -> None:
        self._queue.append(task)

    def drain(self, here: bool = False) -> None:
        """Run every task, if `here` in this process. `progress.expect` knows what they take."""
        worthwhile = not here and (self.settings.jobs or self.progress.remaining > WORTH_WORKERS)
        if self._queue and not self._pool and worthwhile and self.size > 1:
            self._pool = Processes(self.size)

        if self._pool and not here:
            self._drain_on(self._pool)
        while self._queue:
            task = self._queue.popleft()
            self._finish(task, execute(task.prepare()))

    def _drain_on(self, pool: Pool) -> None:
        running: dict[Future[Done], Task] = {}
        suspects: deque[Task] = deque()
        room = 3 * pool.size

        while self._queue or running or suspects:
            # A dying process takes all running tasks with it. Each is tried again, alone.
            alone = bool(suspects) and not running
            if alone:
                running[_submit(pool, suspects[0])] = suspects[0]
                suspects.popleft()
            while self._queue and len(running) < room and not (suspects or alone):
                task = self._queue.popleft()
                running[_submit(pool, task)] = task

            for future in wait(running, return_when=FIRST_COMPLETED).done:
                task = running.pop(future)
                if not (error := future.exception()):
                    self._finish(task, future.result())
                elif alone:
                    reason = f"its worker died ({type(error).__name__}), perhaps out of memory."
                    self._finish(task, Done(None, error=reason))
                else:
                    suspects.append(task)

    def _finish(self, task: Task, done: Done) -> None:
        self.progress.advance(task.stage, task.seconds, done.seconds)
        task.then(done)


def _submit(pool: Pool, task: Task) -> Future[Done]:
    call = task.prepare()
    try:
        pickled = cloudpickle.dumps(call)
    except Exception as error:
        raise InputError(
            f"A model or strategy cannot be sent to workers ({error}). Use --jobs 1."
        ) from error
    return pool.submit(pickled)
