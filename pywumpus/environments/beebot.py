"""BeeBot."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pywumpus.beebot.hexes import DIRECTIONS
from pywumpus.beebot.rules import ACTIONS, COSTS, attempt, decimal
from pywumpus.beebot.world import BeeWorld
from pywumpus.environments.base import GameEnv

# The rules charge nothing for an invalid action, which would make idling the best policy.
_INVALID_COST = max(COSTS.values())


class BeeBotEnv(GameEnv[BeeWorld]):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        size = len(self._observe())
        self._declare(ACTIONS, [0] * size, [1] * size)

    def action_masks(self) -> NDArray[np.int8]:
        """Return 1 for each action that is valid."""
        board, state = self._world.level.board, self._world.now
        return np.array(
            [attempt(board, state, a).state is not None for a in ACTIONS], dtype=np.int8
        )

    def _act(self, action: str) -> float:
        world = self._world
        transition = attempt(world.level.board, world.now, action)
        if transition.state is None:
            return -decimal(_INVALID_COST)
        world.step(action)
        if world.solved:
            world.stop()
        return -decimal(transition.cost)

    def _observe(self) -> Sequence[float]:
        board, state = self._world.level.board, self._world.now
        layers = [board.obstacles, board.targets, {state.bee}]
        for widget in state.widgets:
            layers += [{widget.centre}, widget.cells]
        facing = [direction == state.facing for direction in range(len(DIRECTIONS))]
        return [*(cell in layer for layer in layers for cell in board.cells()), *facing]

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.action_masks()}
