"""Playing an experiment's games in batches, in local processes or on a Dask cluster."""

import math
import tempfile
import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pywumpus.core.agent import Agent
from pywumpus.core.caches import cached
from pywumpus.core.errors import InputError, import_extra, quote
from pywumpus.core.limits import CRASH, AgentFailure, Limits
from pywumpus.core.processes import Pool
from pywumpus.core.text import source_digest
from pywumpus.core.wording import one_line
from pywumpus.engine.game import AnyGame
from pywumpus.engine.priors import REGRET
from pywumpus.engine.referee import Match
from pywumpus.engine.scenario import Scenario
from pywumpus.experiments.design import (
    BEST,
    BEST_COLUMNS,
    Experiment,
    ExperimentSettings,
    PlannedGame,
    Player,
    with_file,
    yardsticks_of,
)
from pywumpus.outside.naming import agent_file, begin, make_agent, open_agent

FAILED = "agent-"  # Begins the outcome of a game that its agent could not finish.
NO_WORLD = "no-world"

_SEARCH_COLUMNS = ("nodes", "lower_bound")

_CONNECT_SECONDS = 10
_BATCH_SECONDS = 1.0  # Long enough to hide the cost of sending it, short enough to lose.
_LARGEST_BATCH = 500
_BATCHES_A_WORKER = 4  # All that is held in memory, however many games there are.
_TRIES = 2  # For a game that may have killed its worker.
_WORLDS_A_BATCH = 25  # In a tournament, where each batch must start every agent.

T = TypeVar("T")


class Batch(NamedTuple):
    """Some games, with all that a worker needs to play them."""

    games: Sequence[PlannedGame]
    settings: ExperimentSettings
    is_remote: bool  # If so, agents' files are not on the worker's disk.
    encodings: Mapping[str, str]  # The fingerprints of those that the manifest records.
    source: str  # The same for our own code.


class ResultRow(NamedTuple):
    """One row of results, and how long its game took."""

    values: dict[str, Any]  # By column.
    seconds: float


def result_columns(experiment: Experiment) -> list[str]:
    """Return the headings of results.csv."""
    game = experiment.game
    first = experiment.planned_game(0)
    figures: dict[str, object] = {}
    for variant in experiment.variants:  # Only some scenarios have a target cost, for instance.
        figures |= variant.scenario.world(first.seed).figures()
    if any(make_agent(p.spec, game).searcher for p in experiment.players):
        figures |= dict.fromkeys(_SEARCH_COLUMNS)
    measures = [c for name in experiment.settings.yardsticks for c in yardsticks_of(game)[name]]
    return [*_identity(first), "outcome", game.score_name, "steps", *figures, *measures, "error"]


def _identity(planned: PlannedGame) -> dict[str, Any]:
    """Return the columns that say which game a row is."""
    return {
        "row": planned.row,
        "game": planned.variant.scenario.game.name,
        "scenario": planned.variant.name,
        **{f"generate.{key}": value for key, value in planned.variant.swept.items()},
        "seed": planned.variant.scenario.seed if planned.seed is None else planned.seed,
        "agent": planned.player.name,
    }


def _failed_row(planned: PlannedGame, outcome: str, cause: str) -> dict[str, Any]:
    return _identity(planned) | {"outcome": outcome, "error": one_line(cause)}


def play_batch(batch: Batch) -> list[ResultRow]:
    """Play a batch in a worker, and return its rows in order."""
    if batch.source != source_digest():
        cause = "a worker has another version of pywumpus"
        raise InputError(cause, "Install it from the same clone everywhere.")
    game = batch.games[0].variant.scenario.game
    if batch.encodings != game.encodings({}).digests():
        raise InputError("a worker has other encodings", "Give every machine the same asp/.")
    # An outside agent plays all its games in a row, since a process is slow to start and large.
    by_outside_player: dict[Player | None, list[PlannedGame]] = {}
    for planned in batch.games:
        player = None if planned.player.spec in game.agents else planned.player
        by_outside_player.setdefault(player, []).append(planned)
    rows = {}
    for player, games in by_outside_player.items():
        with ExitStack() as stack:
            outside = _open(stack, player, game, batch) if player else None
            for planned in games:
                began = time.perf_counter()
                agent = outside or game.agents[planned.player.spec]()
                values = _play(planned, agent, batch.settings)
                rows[planned.row] = ResultRow(values, time.perf_counter() - began)
    return [rows[planned.row] for planned in batch.games]


def _open(stack: ExitStack, player: Player, game: AnyGame, batch: Batch) -> Agent:
    """Start an outside agent, from a copy of its file if the worker is on another machine."""
    spec = player.spec
    file = agent_file(spec)
    if batch.is_remote and file and player.source is not None:
        copy = Path(stack.enter_context(tempfile.TemporaryDirectory()), file.name)
        copy.write_bytes(player.source)
        spec = with_file(spec, copy)
    limits = batch.settings.limits
    return stack.enter_context(open_agent(spec, game, Limits(limits.seconds, limits.memory_mb)))


def _play(planned: PlannedGame, agent: Agent, settings: ExperimentSettings) -> dict[str, Any]:
    """Play one game, and return its row, even if the agent breaks down."""
    search_seconds = settings.limits.search_seconds
    match: Match | None = None
    try:
        match = begin(planned.variant.scenario, agent=agent, seed=planned.seed)
        if match.searcher:
            match.searcher.limit(seconds=search_seconds)
        result = match.result()
    except AgentFailure as failure:
        steps = {"steps": len(match.actions)} if match else {}
        regret = _regret(planned, match.actions if match else [], settings)
        return _failed_row(planned, FAILED + failure.kind, failure.cause) | steps | regret
    except Exception as error:
        if match is None and isinstance(error, InputError):
            return _failed_row(planned, NO_WORLD, error.cause)
        return _failed_row(planned, FAILED + CRASH, f"{type(error).__name__}: {error}")

    values = _identity(planned) | {"outcome": result.outcome, "steps": len(result.actions)}
    if match.world.has_earned_score and math.isfinite(result.score):  # Or the cell stays empty.
        values[match.game.score_name] = result.score
    for name in settings.yardsticks:
        if name == BEST:
            best = _best(match.scenario, match.seed, search_seconds)
            values |= zip(BEST_COLUMNS, best, strict=True)
        elif name != REGRET:
            for column, measure in match.game.yardsticks()[name].items():
                values[column] = measure(match.world)
    return {**result.figures, **values, **_regret(planned, result.actions, settings)}


def _regret(
    planned: PlannedGame, actions: Sequence[str], settings: ExperimentSettings
) -> dict[str, float]:
    """Return the `regret` column, if the experiment asks for it."""
    if REGRET not in settings.yardsticks:
        return {}
    scenario = planned.variant.scenario
    return {REGRET: round(scenario.game.critic_of(scenario.world(planned.seed))(actions).regret, 6)}


@cached(500)  # Every agent plays the worlds of a batch.
def _best(scenario: Scenario, seed: int | None, seconds: float) -> tuple[float, bool]:
    """Return the best score with the map in hand, and whether it is proved to be the best."""
    best = scenario.game.require(scenario.game.best_score, "'best'")(scenario.world(seed), seconds)
    return best.score, best.proved


# Handing batches out, and getting their rows back.

# Waits for a batch. Raises `BrokenExecutor` if a worker died, which loses all batches under way.
Pending = Callable[[], list[ResultRow]]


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
            return self._pool.submit(play_batch, batch).result
        except BrokenExecutor:
            self.close()
            self._pool = Pool(self._pool.size)
            return self.submit(batch)

    def close(self) -> None:
        self._pool.close()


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
            raise BrokenExecutor from None
        except (OSError, CancelledError, self._distributed.client.ClosedClientError):
            cause = f"the Dask scheduler at {quote(self._address)} is gone"
            raise InputError(cause, "Once it is back, the same command resumes.") from None


def play_in_order(
    experiment: Experiment, executor: Executor, done: int
) -> Iterator[list[ResultRow]]:
    """Yield the rows that follow the first `done`, a batch at a time."""
    digests = experiment.game.encodings({}).digests()

    def submit(span: range) -> Pending:
        games = [experiment.planned_game(index) for index in span]
        batch = Batch(games, experiment.settings, executor.is_remote, digests, source_digest())
        return executor.submit(batch)

    def play_alone(index: int) -> list[ResultRow]:
        for _ in range(_TRIES):
            with suppress(BrokenExecutor):
                return submit(range(index, index + 1))()
        cause = "the game ended its worker each time that it was played"
        return [ResultRow(_failed_row(experiment.planned_game(index), FAILED + CRASH, cause), 0)]

    under_way: deque[tuple[range, Pending]] = deque()
    total = len(experiment)
    sent = done
    size = 1  # Of the next batch. It grows until a batch takes about `_BATCH_SECONDS`.
    least = _WORLDS_A_BATCH * len(experiment.players) if experiment.is_tournament else 1
    least = max(1, min(least, math.ceil((total - done) / executor.workers())))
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
        except BrokenExecutor:
            # Any game under way may be to blame, so only one that fails alone loses its row.
            under_way.clear()
            sent = span.stop
            size = 1
            yield from map(play_alone, span)
        else:
            pace = sum(row.seconds for row in rows) / len(rows)
            size = int(min(2 * size, _LARGEST_BATCH, 1 + _BATCH_SECONDS / max(pace, 1e-6)))
            yield rows
