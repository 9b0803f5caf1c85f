"""Where batches are played: in local processes, or on a Dask cluster."""

import os
import signal
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import contextmanager
from functools import partial
from multiprocessing import resource_tracker
from typing import TypeVar

import loky

from pywumpus.core.errors import InputError, quote
from pywumpus.core.extras import import_extra
from pywumpus.experiments.playing import Batch, Played, play_batch

T = TypeVar("T")
Pending = Callable[[], list[Played]]  # Waits for a batch. Raises `WorkerLost` if it never comes.

_WATCH_SECONDS = 0.2
_CONNECT_SECONDS = 10


class WorkerLost(Exception):
    """A worker died, so the batches under way must be submitted again."""


class Executor(ABC):
    is_remote: bool

    @abstractmethod
    def workers(self) -> int:
        """Return how many batches can be played at once."""

    @abstractmethod
    def submit(self, batch: Batch) -> Pending: ...

    @abstractmethod
    def close(self) -> None:
        """Abandon all that is under way."""


class LocalExecutor(Executor):
    is_remote = False

    def __init__(self, jobs: int | None) -> None:
        self._jobs = jobs or int(loky.cpu_count())
        self._pool = self._new_pool()

    def workers(self) -> int:
        return self._jobs

    def submit(self, batch: Batch) -> Pending:
        try:
            with _interrupt_held():  # This starts the workers.
                return partial(self._wait, self._pool.submit(play_batch, batch).result)
        except BrokenExecutor:
            self.close()
            self._pool = self._new_pool()
            return self.submit(batch)

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)

    def _new_pool(self) -> loky.ProcessPoolExecutor:
        return loky.ProcessPoolExecutor(self._jobs, initializer=_serve, initargs=(os.getpid(),))

    @staticmethod
    def _wait(result: Pending) -> list[Played]:
        try:
            return result()
        except BrokenExecutor:
            raise WorkerLost from None


@contextmanager
def _interrupt_held() -> Iterator[None]:
    """Put off Ctrl-C. A new worker inherits that, and so is spared it while Python loads."""
    if os.name != "posix":
        yield
        return
    resource_tracker.ensure_running()  # Starting it lets Ctrl-C through.
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _serve(owner: int) -> None:
    """Make a worker leave Ctrl-C to its owner, and end when that is killed."""

    def watch() -> None:
        while os.getppid() == owner:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":  # Elsewhere, a launcher may stand between the two.
        threading.Thread(target=watch, daemon=True).start()


class DaskExecutor(Executor):
    is_remote = True

    def __init__(self, address: str) -> None:
        self._distributed = import_extra("distributed", "dask", "--scheduler")
        self._address = address
        try:
            self._client = self._distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError):
            remedy = "Start one with 'dask scheduler', and give its address, as tcp://HOST:8786."
            raise InputError(f"no Dask scheduler answers at {quote(address)}", remedy) from None

    def workers(self) -> int:
        return max(1, sum(self._wait(self._client.nthreads).values()))

    def submit(self, batch: Batch) -> Pending:
        future = self._wait(partial(self._client.submit, play_batch, batch, pure=False))
        return partial(self._wait, future.result)

    def close(self) -> None:
        self._client.close()

    def _wait(self, result: Callable[[], T]) -> T:
        try:
            return result()
        except self._distributed.KilledWorker:  # Dask itself retries a batch a few times first.
            raise WorkerLost from None
        except (OSError, CancelledError, self._distributed.client.ClosedClientError):
            cause = f"the Dask scheduler at {quote(self._address)} is gone"
            raise InputError(cause, "Once it is back, the same command resumes.") from None
