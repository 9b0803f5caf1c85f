"""Playing an experiment's games in batches, in local processes or on a Dask cluster."""

import math
import tempfile
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack, suppress
from functools import partial
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pywumpus import __version__
from pywumpus.core.agent import Agent
from pywumpus.core.caches import cached
from pywumpus.core.errors import InputError, import_extra, quote
from pywumpus.core.limits import CRASH, AgentFailure, Limits
from pywumpus.core.processes import Pool
from pywumpus.engine.game import AnyGame
from pywumpus.engine.priors import REGRET
from pywumpus.engine.referee import Match
from pywumpus.engine.scenario import Scenario
from pywumpus.experiments.design import Experiment, Player, Trial, with_file
from pywumpus.outside.agent import one_line
from pywumpus.outside.naming import agent_file, begin, make_agent, open_agent

# What a worker does: play a batch of trials, and return a row for each.

FAILED = "agent-"  # Begins the outcome of a game that its agent could not finish.
NO_WORLD = "no-world"

BEST = "best"

_BEST_COLUMNS = (BEST, "best_proved")
_SEARCH_COLUMNS = ("nodes", "lower_bound")


class Batch(NamedTuple):
    """All that a worker needs."""

    trials: Sequence[Trial]
    limits: Limits
    search_seconds: float
    yardsticks: Sequence[str]
    is_remote: bool  # If so, agents' files are not on the worker's disk.
    encodings: Mapping[str, str]  # The fingerprints of those that the manifest records.
    version: str = __version__


class Played(NamedTuple):
    """One row of results, and how long its game took."""

    values: dict[str, Any]  # By column.
    seconds: float


def result_columns(experiment: Experiment) -> list[str]:
    game, first = experiment.game, experiment.trial(0)
    figures: dict[str, object] = {}
    for setting in experiment.settings:  # Only some scenarios have a target cost, for instance.
        figures |= setting.scenario.world(first.seed).figures()
    if any(make_agent(p.spec, game).searcher for p in experiment.players):
        figures |= dict.fromkeys(_SEARCH_COLUMNS)
    measures = [c for name in experiment.yardsticks for c in yardsticks_of(game)[name]]
    return [*identity(first), "outcome", game.score_name, "steps", *figures, *measures, "error"]


def identity(trial: Trial) -> dict[str, Any]:
    """Return the columns that say which game a row is."""
    return {
        "row": trial.row,
        "game": trial.setting.scenario.game.name,
        "scenario": trial.setting.name,
        **{f"generate.{key}": value for key, value in trial.setting.swept.items()},
        "seed": trial.setting.scenario.seed if trial.seed is None else trial.seed,
        "agent": trial.player.name,
    }


def failed(trial: Trial, outcome: str, cause: str) -> dict[str, Any]:
    return identity(trial) | {"outcome": outcome, "error": one_line(cause)}


def play_batch(batch: Batch) -> list[Played]:
    if batch.version != __version__:
        cause = f"a worker has pywumpus {__version__}, not {batch.version}"
        raise InputError(cause, "Install the same version everywhere.")
    if batch.encodings != batch.trials[0].setting.scenario.game.encodings({}).digests():
        raise InputError("a worker has other encodings", "Give every machine the same asp/.")
    # An outside agent plays all its games at once, since a process is slow to start and large.
    game = batch.trials[0].setting.scenario.game
    turns: dict[Player | None, list[Trial]] = {}
    for trial in batch.trials:
        turns.setdefault(None if trial.player.spec in game.agents else trial.player, []).append(
            trial
        )
    played = {}
    for player, trials in turns.items():
        with ExitStack() as stack:
            outside = _open(stack, player, game, batch) if player else None
            for trial in trials:
                began = time.perf_counter()
                values = _play(trial, outside or game.agents[trial.player.spec](), batch)
                played[trial.row] = Played(values, time.perf_counter() - began)
    return [played[trial.row] for trial in batch.trials]


def _open(stack: ExitStack, player: Player, game: AnyGame, batch: Batch) -> Agent:
    spec, file = player.spec, agent_file(player.spec)
    if batch.is_remote and file and player.source is not None:
        copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), file.name)
        copy.write_bytes(player.source)
        spec = with_file(spec, copy)
    return stack.enter_context(open_agent(spec, game, batch.limits))


def _play(trial: Trial, agent: Agent, batch: Batch) -> dict[str, Any]:
    match: Match | None = None
    try:
        match = begin(trial.setting.scenario, agent=agent, seed=trial.seed)
        if match.searcher:
            match.searcher.limit(seconds=batch.search_seconds)
        result = match.result()
    except AgentFailure as failure:
        steps = {"steps": len(match.actions)} if match else {}
        regret = _regret(trial, match.actions if match else [], batch)
        return failed(trial, FAILED + failure.kind, failure.cause) | steps | regret
    except Exception as error:
        if match is None and isinstance(error, InputError):
            return failed(trial, NO_WORLD, error.cause)
        return failed(trial, FAILED + CRASH, f"{type(error).__name__}: {error}")

    values = identity(trial) | {"outcome": result.outcome, "steps": len(result.actions)}
    if match.world.has_earned_score and math.isfinite(result.score):  # Or the cell stays empty.
        values[match.game.score_name] = result.score
    for name in batch.yardsticks:
        if name == BEST:
            values |= zip(
                _BEST_COLUMNS, _best(match.scenario, match.seed, batch.search_seconds), strict=True
            )
        elif name != REGRET:
            values |= {
                c: measure(match.world) for c, measure in match.game.yardsticks()[name].items()
            }
    return {**result.figures, **values, **_regret(trial, result.actions, batch)}


def _regret(trial: Trial, actions: Sequence[str], batch: Batch) -> dict[str, float]:
    if REGRET not in batch.yardsticks:
        return {}
    scenario = trial.setting.scenario
    return {REGRET: round(scenario.game.critic_of(scenario.world(trial.seed))(actions).regret, 6)}


def yardsticks_of(game: AnyGame) -> Mapping[str, Iterable[str]]:
    """Return the columns that say what a world had to offer, or what an agent gave away."""
    columns: dict[str, Iterable[str]] = dict(game.yardsticks())
    if game.best_score:
        columns[BEST] = _BEST_COLUMNS
    if game.critic:
        columns[REGRET] = (REGRET,)
    return columns


@cached(500)  # Every agent plays the worlds of a batch.
def _best(scenario: Scenario, seed: int | None, seconds: float) -> tuple[float, bool]:
    best = scenario.game.require(scenario.game.best_score, "'best'")(scenario.world(seed), seconds)
    return best.score, best.proved


# Handing trials out in batches, to local processes or a Dask cluster, and getting rows back.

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
        self._pool = Pool(jobs)

    def workers(self) -> int:
        return self._pool.size

    def submit(self, batch: Batch) -> Pending:
        try:
            return partial(self._wait, self._pool.submit(play_batch, batch).result)
        except BrokenExecutor:
            self.close()
            self._pool = Pool(self._pool.size)
            return self.submit(batch)

    def close(self) -> None:
        self._pool.close()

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
