"""Handing trials out in batches, to local processes or a Dask cluster, and getting rows back."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import suppress
from functools import partial
from math import ceil
from typing import TypeVar

import loky

from pywumpus.agents.limits import CRASH
from pywumpus.agents.pool import interrupt_held, new_pool
from pywumpus.core.errors import InputError, import_extra, quote
from pywumpus.experiments.design import Experiment
from pywumpus.experiments.playing import FAILED, Batch, Played, failed, play_batch

T = TypeVar("T")
Pending = Callable[[], list[Played]]  # Waits for a batch. Raises `WorkerLost` if it never comes.

_CONNECT_SECONDS = 10

_BATCH_SECONDS = 1.0  # Long enough to hide the cost of sending it, short enough to lose.
_LARGEST_BATCH = 500
_BATCHES_A_WORKER = 4  # All that is held in memory, however many games there are.
_TRIES = 2
_WORLDS_A_BATCH = 25  # In a tournament, where each batch must start every agent.


class WorkerLost(Exception):
    """A worker died, so the batches under way must be submitted again."""


class Executor(ABC):
    """Somewhere to play batches."""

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
    """Processes on this machine."""

    is_remote = False

    def __init__(self, jobs: int | None) -> None:
        self._jobs = jobs or int(loky.cpu_count())
        self._pool = new_pool(self._jobs)

    def workers(self) -> int:
        return self._jobs

    def submit(self, batch: Batch) -> Pending:
        try:
            with interrupt_held():  # This starts the workers.
                return partial(self._wait, self._pool.submit(play_batch, batch).result)
        except BrokenExecutor:
            self.close()
            self._pool = new_pool(self._jobs)
            return self.submit(batch)

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)

    @staticmethod
    def _wait(result: Pending) -> list[Played]:
        try:
            return result()
        except BrokenExecutor:
            raise WorkerLost from None


class DaskExecutor(Executor):
    """The workers of a Dask cluster."""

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


def play_in_order(experiment: Experiment, executor: Executor, done: int) -> Iterator[list[Played]]:
    """Yield the rows that follow the first `done`, a batch at a time."""

    digests = experiment.game.encodings({}).digests()

    def submit(span: range) -> Pending:
        trials = [experiment.trial(index) for index in span]
        terms = experiment.limits, experiment.search_seconds, experiment.yardsticks
        return executor.submit(Batch(trials, *terms, executor.is_remote, digests))

    def play_alone(index: int) -> list[Played]:
        for _ in range(_TRIES):
            with suppress(WorkerLost):
                return submit(range(index, index + 1))()
        cause = "the game ended its worker each time that it was played"
        return [Played(failed(experiment.trial(index), FAILED + CRASH, cause), 0)]

    under_way: deque[tuple[range, Pending]] = deque()
    size, sent, total = 1, done, len(experiment)
    least = _WORLDS_A_BATCH * len(experiment.players) if experiment.is_tournament else 1
    least = max(1, min(least, ceil((total - done) / executor.workers())))
    while under_way or sent < total:
        workers = executor.workers()
        while sent < total and len(under_way) < _BATCHES_A_WORKER * workers:
            # Batches shrink towards the end, so that the workers finish together.
            length = max(least, min(size, (total - sent) // (2 * workers)))
            span = range(sent, min(total, sent + length))
            under_way.append((span, submit(span)))
            sent = span.stop
        span, pending = under_way.popleft()
        try:
            rows = pending()
        except WorkerLost:
            # Any game under way may be to blame, so only one that fails alone loses its row.
            under_way.clear()
            sent, size = span.stop, 1
            yield from map(play_alone, span)
        else:
            pace = sum(row.seconds for row in rows) / len(rows)
            size = int(min(2 * size, _LARGEST_BATCH, 1 + _BATCH_SECONDS / max(pace, 1e-6)))
            yield rows
