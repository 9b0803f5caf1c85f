"""The best haul with the maze in hand, by clingo's optimisation of `asp/maze_best.lp`."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Set
from copy import deepcopy
from functools import partial
from itertools import takewhile
from time import monotonic
from typing import Any

from pywumpus.core.processes import run_apart
from pywumpus.engine.game import Best
from pywumpus.logic.encodings import encoding
from pywumpus.logic.solver import Answer, Atom, Program, Source
from pywumpus.maze.rules import BEAM, COSTS, Action, Cell, fetch, leave, neighbours
from pywumpus.maze.world import MazeWorld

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


def _solve(world: MazeWorld, options: list[str], deadline: float) -> Answer:
    program = [encoding(ENCODING)], maze_facts(world), options
    if len(world.dealt) <= _FEW_SQUARES:
        return Program(*program).solve(seconds=deadline - monotonic())
    latest = deque([Answer(None, (), proved=False)], maxlen=1)
    run_apart(partial(_tell_answers, *program), latest.append, lambda: monotonic() < deadline)
    return latest[0]


def _tell_answers(
    sources: list[Source], facts: list[Atom], options: list[str], tell: Callable[[Answer], None]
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
