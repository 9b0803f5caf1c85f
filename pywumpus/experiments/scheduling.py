"""Handing trials out in batches, and getting their rows back in order."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress

from pywumpus.agents.failure import CRASH
from pywumpus.experiments.design import Experiment
from pywumpus.experiments.executors import Executor, Pending, WorkerLost
from pywumpus.experiments.playing import FAILED, Batch, Played, failed

_BATCH_SECONDS = 1.0  # Long enough to hide the cost of sending it, short enough to lose.
_LARGEST_BATCH = 500
_BATCHES_A_WORKER = 4  # All that is held in memory, however many games there are.
_TRIES = 2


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
    while under_way or sent < total:
        workers = executor.workers()
        while sent < total and len(under_way) < _BATCHES_A_WORKER * workers:
            # Batches shrink towards the end, so that the workers finish together.
            span = range(sent, sent + max(1, min(size, (total - sent) // (2 * workers))))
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
