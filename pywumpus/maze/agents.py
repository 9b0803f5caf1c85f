"""The maze's agents: two simple ones, and `earner`, which weighs what each action may pay."""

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

# What the maze's agents share, the course's sample agent, and a greedy one to measure against.


class MazePlan(NamedTuple):
    """Some actions, and why."""

    actions: list[Action]
    reason: str


class MazeAgent(Agent):
    """Follows a plan to its end, and then asks `plan` for the next."""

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
        self._planned, self.reason = self._planned[1:] if followed else [], ""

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
    """Senses in every square, takes the first way on, and beams out at the first dead end."""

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
    """Senses beside two unknown cells, prefers neighbours with few ways on, beams when stuck."""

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
        return sum(cell in self.known.unvisited for cell in neighbours(square))


# Guesses about unknown cells, with weights that were fitted by play on generated mazes.
#
# They steer the earner, and never enter its beliefs.
#
# They start from the chances in generated mazes, and adapt to the maze at hand.
# `python -m tests.benchmarks.maze_tuning` searches for better weights.


# What the earner can hope for: from a path through known squares, or a beam into the unknown.

# The default agent, which takes whichever action it expects to pay best.
#
# - Routes. A beam costs the same over any distance, so a route is a set of paths with a jump before
#   each. It finds the best such set among the nearest 24 unvisited squares.
# - Readings. It senses when the openings that it may find, the squares behind them and the jump
#   that they may save are worth more than $1. Along a plain corridor they seldom are.
# - Blind moves. Where only one cell can lead on, trying it is often cheaper than sensing first.
# - Blind beams. When no known path pays, it beams to where an unseen corridor is likely.


ENCODING = "maze_best.lp"

# Core-guided search proves the best soonest, but has little to show if it is cut short.
# Branch and bound then spends the rest of the time improving the encoding's first guess.
_SEARCHES = (["--opt-strategy=usc"], ["--opt-strategy=bb", "--heuristic=Domain"])

_FEW_SQUARES = 1000  # They ground in a moment, and so are not worth a process.


def best_haul(world: MazeWorld, seconds: float, conflicts: int | None = None) -> Best:
    """A search that only `conflicts` limits gives the same on every run."""
    deadline = monotonic() + seconds
    limit = [f"--solve-limit={conflicts}"] if conflicts else []
    plays = [_played(world, [])]
    if len(world.dealt) > _FEW_SQUARES:  # The time may not suffice for grounding.
        plays.append(_played(world, takewhile(lambda _: monotonic() < deadline, _greedy(world))))
    for done, options in enumerate(_SEARCHES):
        share = (deadline - monotonic()) / (len(_SEARCHES) - done)
        if share <= 0:
            break
        answer = _solve(world, options + limit, monotonic() + share)
        if answer.atoms is not None:
            plays.append(_played(world, _order(answer.atoms)))
        if answer.proved:
            return max(plays, key=lambda play: play.score)._replace(proved=True)
    return max(plays, key=lambda play: play.score)


def _solve(world: MazeWorld, options: list[str], deadline: float) -> Solution:
    program = [encoding(ENCODING)], maze_facts(world), options
    if len(world.dealt) <= _FEW_SQUARES:
        return Program(*program).solve(seconds=deadline - monotonic())
    latest = deque([Solution(None, (), proved=False)], maxlen=1)
    run_apart(partial(_tell_answers, *program), latest.append, lambda: monotonic() < deadline)
    return latest[0]


def _tell_answers(
    sources: list[Source], facts: list[Atom], options: list[str], tell: Callable[[Solution], None]
) -> None:
    tell(Program(sources, facts, options).solve(tell=tell))


def _greedy(world: MazeWorld) -> Iterator[Cell]:
    """Yield the squares that are worth a beam, by way of their neighbours where it can."""
    left = {square for square, amount in world.dealt.items() if amount > COSTS[BEAM]}
    for first in world.dealt:
        onward = [first]
        while onward := [square for square in onward if square in left]:
            left.remove(onward[0])
            yield onward[0]
            onward = list(neighbours(onward[0]))


def maze_facts(world: MazeWorld) -> list[Atom]:
    facts: list[Atom] = [("entrance", world.layout.entrance)]
    facts += [("holds", square, amount) for square, amount in sorted(world.dealt.items())]
    return facts if world.told.beam_takes_money else [*facts, ("empty_beams",)]


def _order(atoms: Set[Atom]) -> Iterator[Cell]:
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


def _played(fresh: MazeWorld, squares: Iterable[Cell]) -> Best:
    """Take `squares` in order and exit, so that the score is the simulator's own."""
    fixed = {id(part): part for part in (fresh.layout, fresh.dealt)}  # These are slow to copy.
    world, actions = deepcopy(fresh, fixed), []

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
