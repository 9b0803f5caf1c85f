"""What two cave files believe as an agent walks through one world."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from pywumpus.caves.custom.board import DANGER, HARM, SENSED, THERE, Board, Claim
from pywumpus.caves.custom.counterexamples import Deadline
from pywumpus.caves.custom.world import CustomWorld
from pywumpus.caves.grid import DIRECTIONS, ORIGIN, Cell, Pose, distance
from pywumpus.caves.planning.routes import Search
from pywumpus.caves.vocabulary import GLITTER, SCREAM, SHOOT
from pywumpus.core.caches import remember
from pywumpus.core.errors import InputError
from pywumpus.core.solver import GroundSolver, OutOfTime
from pywumpus.core.wording import join, name


class Step(NamedTuple):
    """An action, where it left the agent, and the indicators that were then on."""

    action: str | None  # None for the first percept.
    pose: Pose
    on: list[str]


class Believer:
    """One file's beliefs after any history with at most one shot, and no pickup."""

    def __init__(self, board: Board) -> None:
        self._board = board
        remember(self, "_after")

    def beliefs(self, steps: Sequence[Step], deadline: Deadline) -> set[str] | None:
        """Return the beliefs as sentences, or None if no layout fits the history."""
        board, solver = self._after(next((s.pose for s in steps if s.action == SHOOT), None))
        observed = dict.fromkeys(map(board.literal, _observations(board, steps)))
        decided = solver.decided(list(observed), deadline.left())
        if decided is None:
            return None
        values, beliefs = dict(decided), set()
        for cell in board.setting.cells():
            if all(values.get(atom) is False for atom in board.at(DANGER, cell).values()):
                beliefs.add(f"{name(cell)} is safe")
            for kind, atom in board.at(THERE, cell).items():
                if values.get(atom) is not False:
                    beliefs.add(f"{name(cell)} may hold a {kind}")
                if values.get(atom):
                    beliefs.add(f"{name(cell)} must hold a {kind}")
        return beliefs

    def _after(self, shot: Pose | None) -> tuple[Board, GroundSolver]:
        board = self._board
        if shot:
            try:
                board = Board(board.setting, [("__shot", 1, shot.cell, DIRECTIONS[shot.facing])])
            except InputError:  # It was ground without the shot, so it has only met a limit.
                raise OutOfTime("the board is too large to ground with a shot") from None
        asked = [atom for _, atom in board.claims(THERE, DANGER)]
        return board, GroundSolver(board.ground.rules, asked)


def _observations(board: Board, steps: Sequence[Step]) -> Iterator[Claim]:
    shots = "0"
    for action, (cell, _), on in steps:
        if action == SHOOT:
            shots = "1"
            yield Claim(SCREAM, ORIGIN, shots, SCREAM in on)
        yield Claim(HARM, cell, shots, holds=False)
        yield Claim(GLITTER, cell, shots, GLITTER in on)
        for indicator in sorted({*board.at(SENSED, cell), *on} - {GLITTER, SCREAM}):
            yield Claim(SENSED, cell, indicator, indicator in on)


def walk(board: Board, holding: Collection[Claim], targets: Collection[str] = ()) -> list[Step]:
    """Enter every room that can be reached. Then shoot at one of `targets`, if any, and go on."""
    world = CustomWorld(board, holding, {"arrows": 1})
    steps: list[Step] = []
    visited: set[Cell] = set()

    def take(action: str | None) -> None:
        if action:
            world.step(action)
        steps.append(Step(action, world.pose, [w for w in world.percept if world.percept[w]]))
        visited.add(world.pose.cell)

    def go_to(goals: Collection[Pose]) -> bool:
        search = Search(world.pose, visited, {pose.cell for pose in goals})
        end = next((state for layer in search for state in layer if state in goals), None)
        for action in search.actions_to(end) if end else ():
            take(action)
        return end is not None

    def explore() -> None:
        safe = [c for c in board.setting.cells() if not world.there.get(c, set()) & world.deadly]
        goals = {Pose(cell, facing) for cell in safe for facing in range(4)}
        while go_to({pose for pose in goals if pose.cell not in visited}):
            pass

    take(None)
    explore()
    lairs = [cell for cell, kinds in world.there.items() if not kinds.isdisjoint(targets)]
    stands = [Pose(cell, facing) for cell in visited for facing in range(4)]
    if aims := [(distance(p.cell, c), p) for p in stands for c in lairs if p.aims_at(c)]:
        go_to([min(aims)[1]])
        take(SHOOT)
        explore()
    return steps


def disagreement(
    own: Believer, right: Believer, steps: Sequence[Step], deadline: Deadline
) -> tuple[str, str] | None:
    """Return what the student's file says after a history and what it should, if those differ."""
    said, truth = own.beliefs(steps, deadline), right.beliefs(steps, deadline)
    if said == truth:
        return None
    last = steps[-1]
    ending = f"which ends with {join(last.on or ['nothing sensed'])} in {name(last.pose.cell)}"
    if said is None:
        return f"Your file rules out this history, {ending}.", "It should be possible."
    if truth is None:
        return f"Your file allows this history, {ending}.", "It should be impossible."
    belief = min(said ^ truth)
    if belief in said:
        return f"By your file, {belief}.", "That should not follow."
    return f"By your file, it does not follow that {belief}.", "It should follow."


def first_disagreement(
    own: Believer, right: Believer, steps: list[Step], deadline: Deadline
) -> tuple[list[Step], tuple[str, str]]:
    """Cut a history on which the files disagree at the first step at which they do."""
    length = 1
    while not (words := disagreement(own, right, steps[:length], deadline)):
        length += 1
    return steps[:length], words
