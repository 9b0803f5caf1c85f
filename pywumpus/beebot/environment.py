"""BeeBot as numbers."""

from collections.abc import Sequence

from pywumpus.beebot.level import DIRECTIONS
from pywumpus.beebot.rules import ACTIONS, COSTS, attempt, decimal
from pywumpus.beebot.world import BeeWorld
from pywumpus.core.environment import Environment

# The rules charge nothing for an invalid action, which would make idling the best policy.
_INVALID_COST = max(COSTS.values())


class BeeEnvironment(Environment[BeeWorld]):
    """The board in layers. The reward is minus the cost."""

    def __init__(self, world: BeeWorld) -> None:
        self.world, self.action_names = world, ACTIONS
        size = len(self.observe())
        self.low, self.high = [0] * size, [1] * size

    def mask(self) -> Sequence[bool]:
        return [
            attempt(self.world.level.board, self.world.now, a).state is not None for a in ACTIONS
        ]

    def act(self, action: str) -> float:
        world = self.world
        transition = attempt(world.level.board, world.now, action)
        if transition.state is None:
            return -decimal(_INVALID_COST)
        world.step(action)
        if world.solved:
            world.stop()
        return -decimal(transition.cost)

    def observe(self) -> Sequence[float]:
        board, state = self.world.level.board, self.world.now
        layers = [board.obstacles, board.targets, {state.bee}]
        for widget in state.widgets:
            layers += [{widget.centre}, widget.cells]
        facing = [direction == state.facing for direction in range(len(DIRECTIONS))]
        return [*(cell in layer for layer in layers for cell in board.cells()), *facing]
