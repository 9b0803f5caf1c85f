"""The money maze as numbers."""

from collections.abc import Sequence

from pywumpus.core.environment import Environment
from pywumpus.core.errors import InputError
from pywumpus.core.io.schema import whole_number
from pywumpus.maze.rules import (
    AMOUNTS,
    BEAM,
    BEEN_THERE,
    DIRECTIONS,
    ENTRANCE,
    EXIT,
    MAX_NUMBER,
    MOVE,
    SENSE,
    ahead,
)
from pywumpus.maze.world import MazeWorld

_UNSEEN = -3
_STATUSES = {ENTRANCE: -2, BEEN_THERE: -1}  # Money stands for itself.


class MazeEnvironment(Environment[MazeWorld]):
    """`side` bounds the maze. It is not the maze's own size, which the spaces would give away."""

    def __init__(self, world: MazeWorld, *, side: int = 16) -> None:
        self.world = world
        whole_number("side", side, least=2)
        needed = max(self.world.layout.width, self.world.layout.height)
        if needed > side:
            raise InputError(
                f"the maze does not fit in {side} x {side}", f"Pass side={needed} or more."
            )
        self._sight = side - 1
        moves = [f"{MOVE} {word}" for word in DIRECTIONS]
        beams = [f"{BEAM} {x} {y}" for y in range(side) for x in range(side)]
        slots = len(DIRECTIONS) * self._sight
        self.low = [0, 0, -MAX_NUMBER, *[_UNSEEN] * slots]
        self.high = [side - 1, side - 1, MAX_NUMBER, *[max(AMOUNTS)] * slots]
        self.action_names = [SENSE, *moves, EXIT, *beams]

    def act(self, action: str) -> float:
        verb, _, word = action.partition(" ")
        if verb == MOVE:
            x, y = ahead(self.world.position, DIRECTIONS[word])
            action = f"{MOVE} {x} {y}"
        return super().act(action)

    def observe(self) -> Sequence[float]:
        percept = self.world.percept
        numbers = [*percept["square"], percept["money"]]
        for word in DIRECTIONS:
            view = [_STATUSES.get(s, s) for _, _, s in percept.get("seen", {}).get(word, ())]
            numbers += view + [_UNSEEN] * (self._sight - len(view))
        return numbers
