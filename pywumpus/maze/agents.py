"""The maze's two simple agents, and the best possible play. The default agent is in `earner.py`."""

from abc import abstractmethod
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Set
from copy import deepcopy
from functools import partial
from itertools import takewhile
from time import monotonic
from typing import Any, NamedTuple

from pywumpus.core.agent import Agent, Beliefs, Percept, Rules
from pywumpus.core.processes import run_apart
from pywumpus.core.wording import name
from pywumpus.engine.game import Best
from pywumpus.logic.encodings import encoding
from pywumpus.logic.solver import Atom, Program, Solution, Source
from pywumpus.maze.reasoner import MazeReasoner
from pywumpus.maze.rules import (
    BEAM,
    COSTS,
    EXIT,
    MOVE,
    SENSE,
    Action,
    Cell,
    fetch,
    leave,
    neighbours,
)
from pywumpus.maze.world import MazeWorld

ENCODING = "maze_best.lp"

# Core-guided search proves the best soonest, but has few answers if it is cut short.
# Branch and bound then spends the rest of the time improving the encoding's first guess.
_SEARCHES = (["--opt-strategy=usc"], ["--opt-strategy=bb", "--heuristic=Domain"])

_FEW_SQUARES = 1000  # So small a maze grounds in a moment, and needs no process of its own.


class MazePlan(NamedTuple):
    """A sequence of actions, with the reason for it."""

    actions: list[Action]
    reason: str


class MazeAgent(Agent):
    """An agent that follows a plan to its end, and then calls `plan` for the next one."""

    known: MazeReasoner

    def start(self, game: str, percept: Percept, rules: Rules, seed: int) -> None:
        self.known = MazeReasoner(percept, rules)
        self._planned: list[Action] = []

    def decide(self) -> str | None:
        if self.known.history.exited:
            self.reason = ""
            return None
        if not self._planned:
            self._planned, self.reason = self.plan()
        return str(self._planned[0])

    def observe(self, action: str, percept: Percept) -> None:
        self.known.observe(action, percept)
        followed = self._planned and action == str(self._planned[0])
        self._planned = self._planned[1:] if followed else []
        self.reason = ""

    def beliefs(self) -> Beliefs:
        return self.known.beliefs()

    @abstractmethod
    def plan(self) -> MazePlan:
        """Choose what to do next. Only the last action of a plan may be one that can fail."""

    def fetch(self, square: Cell) -> list[Action]:
        return fetch(self.known.position, square, self.known.squares, self.known.history.told)

    def leave(self, reason: str) -> MazePlan:
        return MazePlan(leave(self.known.position, self.known.history.entrance), reason)


class DeadEndAgent(MazeAgent):
    """The course's sample agent. It senses in every square, and leaves at the first dead end."""

    def plan(self) -> MazePlan:
        known = self.known
        if known.position not in known.history.sensed_from:
            return MazePlan([Action(SENSE)], "It senses in every square.")
        for square in neighbours(known.position):
            if square in known.unvisited:
                reason = f"{name(square)} is the first unvisited neighbour."
                return MazePlan([Action(MOVE, square)], reason)
        # It beams even from beside the entrance, as the course's agent does.
        way_home = (
            []
            if known.position == known.history.entrance
            else [Action(BEAM, known.history.entrance)]
        )
        return MazePlan([*way_home, Action(EXIT)], f"{name(known.position)} is a dead end.")


class GreedyAgent(MazeAgent):
    """A baseline that prefers the neighbour with the fewest ways on, and beams when stuck.

    It senses when two cells beside it are unknown, or when one is and it has no way on.
    """

    def plan(self) -> MazePlan:
        known = self.known
        beside = neighbours(known.position)
        unknown = sum(map(known.is_unknown, beside))
        ways = [square for square in beside if square in known.unvisited]
        if unknown >= (2 if ways else 1):
            return MazePlan([Action(SENSE)], "Cells beside it are unknown.")
        if ways:
            square = min(ways, key=self._ways_on)
            return MazePlan([Action(MOVE, square)], f"{name(square)} has the fewest ways on.")
        for square in sorted(known.unvisited, key=self._ways_on):
            if actions := self.fetch(square):
                return MazePlan(actions, f"It is stuck, and {name(square)} is unvisited.")
        return self.leave("It has visited every square that it knows.")

    def _ways_on(self, square: Cell) -> int:
        """Count the unvisited squares beside a square."""
        return sum(cell in self.known.unvisited for cell in neighbours(square))


# The best play for someone who sees the whole maze, by clingo's optimisation of `asp/maze_best.lp`.


def best_haul(world: MazeWorld, seconds: float, conflicts: int | None = None) -> Best:
    """Return the best play that clingo finds within `seconds`, and whether it is proved best.

    A search that ends at a limit of `conflicts`, and not of time, gives the same play on every run.
    """
    deadline = monotonic() + seconds
    limit = [f"--solve-limit={conflicts}"] if conflicts else []
    plays = [_play(world, [])]
    if len(world.dealt) > _FEW_SQUARES:  # The time may not suffice for grounding.
        plays.append(
            _play(world, takewhile(lambda _: monotonic() < deadline, _greedy_order(world)))
        )
    for done, options in enumerate(_SEARCHES):
        share = (deadline - monotonic()) / (len(_SEARCHES) - done)
        if share <= 0:
            break
        answer = _solve(world, options + limit, monotonic() + share)
        if answer.atoms is not None:
            plays.append(_play(world, _visiting_order(answer.atoms)))
        if answer.proved:
            return max(plays, key=lambda play: play.score)._replace(proved=True)
    return max(plays, key=lambda play: play.score)


def maze_facts(world: MazeWorld) -> list[Atom]:
    facts: list[Atom] = [("entrance", world.layout.entrance)]
    facts += [("holds", square, amount) for square, amount in sorted(world.dealt.items())]
    return facts if world.told.beam_takes_money else [*facts, ("empty_beams",)]


def _solve(world: MazeWorld, options: list[str], deadline: float) -> Solution:
    """Return clingo's best answer by the deadline. A large maze is solved in a child process."""
    program = [encoding(ENCODING)], maze_facts(world), options
    if len(world.dealt) <= _FEW_SQUARES:
        return Program(*program).solve(seconds=deadline - monotonic())
    latest = deque([Solution(None, (), proved=False)], maxlen=1)
    run_apart(partial(_report_answers, *program), latest.append, lambda: monotonic() < deadline)
    return latest[0]


def _report_answers(
    sources: list[Source], facts: list[Atom], options: list[str], tell: Callable[[Solution], None]
) -> None:
    tell(Program(sources, facts, options).solve(tell=tell))


def _greedy_order(world: MazeWorld) -> Iterator[Cell]:
    """Yield the squares that are worth a beam, going on to a neighbour wherever it can."""
    left = {square for square, amount in world.dealt.items() if amount > COSTS[BEAM]}
    for first in world.dealt:
        onward = [first]
        while onward := [square for square in onward if square in left]:
            left.remove(onward[0])
            yield onward[0]
            onward = list(neighbours(onward[0]))


def _visiting_order(atoms: Set[Atom]) -> Iterator[Cell]:
    """Yield the squares of an answer, path by path: from the start first, to the finish last."""
    joined: dict[Any, list[Any]] = defaultdict(list)
    for _, a, b in (atom for atom in atoms if atom[0] == "link"):
        joined[a].append(b)
        joined[b].append(a)
    left = {atom[1] for atom in atoms if atom[0] == "take"}

    def follow(stop: Any) -> Iterator[Cell]:
        while stop := next((other for other in joined[stop] if other in left), None):
            left.remove(stop)
            yield stop

    yield from follow("start")
    last = list(follow("finish"))
    for square in sorted(left):
        if square in left and len(joined[square]) < 2:
            left.remove(square)
            yield from (square, *follow(square))
    yield from reversed(last)


def _play(fresh: MazeWorld, squares: Iterable[Cell]) -> Best:
    """Take `squares` in order and exit, so that the score is the simulator's own."""
    fixed = {id(part): part for part in (fresh.layout, fresh.dealt)}  # These are slow to copy.
    world = deepcopy(fresh, fixed)
    actions = []

    def act(action: Action) -> None:
        actions.append(str(action))
        world.step(str(action))

    for square in squares:
        if square not in world.been_there:
            for action in fetch(world.position, square, world.layout.squares, world.told):
                act(action)
    for action in leave(world.position, world.layout.entrance):
        act(action)
    return Best(world.score, proved=False, actions=actions)
