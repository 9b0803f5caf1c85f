"""The money maze."""

from collections.abc import Sequence
from typing import Any

from pywumpus.core.errors import InputError
from pywumpus.core.schema import whole_number
from pywumpus.environments.base import GameEnv
from pywumpus.maze.grid import DIRECTIONS, ahead
from pywumpus.maze.rules import (
    AMOUNTS,
    BEAM,
    BEEN_THERE,
    ENTRANCE,
    EXIT,
    MAX_NUMBER,
    MOVE,
    SENSE,
)
from pywumpus.maze.world import MazeWorld

_UNSEEN = -3
_STATUSES = {ENTRANCE: -2, BEEN_THERE: -1}  # Money stands for itself.


class MazeEnv(GameEnv[MazeWorld]):
    """`side` bounds the maze. It is not the maze's own size, which the spaces would give away."""

    def __init__(self, *, side: int = 16, **options: Any) -> None:
        super().__init__(**options)
        whole_number("side", side, least=2)
        needed = max(self._world.layout.width, self._world.layout.height)
        if needed > side:
            raise InputError(
                f"the maze does not fit in {side} x {side}", f"Pass side={needed} or more."
            )
        self._sight = side - 1
        moves = [f"{MOVE} {word}" for word in DIRECTIONS]
        beams = [f"{BEAM} {x} {y}" for y in range(side) for x in range(side)]
        slots = len(DIRECTIONS) * self._sight
        low = [0, 0, -MAX_NUMBER, *[_UNSEEN] * slots]
        high = [side - 1, side - 1, MAX_NUMBER, *[max(AMOUNTS)] * slots]
        self._declare([SENSE, *moves, EXIT, *beams], low, high)

    def _act(self, action: str) -> float:
        verb, _, word = action.partition(" ")
        if verb == MOVE:
            x, y = ahead(self._world.position, DIRECTIONS[word])
            action = f"{MOVE} {x} {y}"
        return super()._act(action)

    def _observe(self) -> Sequence[float]:
        percept = self._world.percept
        numbers = [*percept["square"], percept["money"]]
        for word in DIRECTIONS:
            view = [_STATUSES.get(s, s) for _, _, s in percept.get("seen", {}).get(word, ())]
            numbers += view + [_UNSEEN] * (self._sight - len(view))
        return numbers
