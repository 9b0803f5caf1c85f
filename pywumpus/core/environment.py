"""A game as numbers, for a learning agent. `pywumpus.environments` offers it to Gymnasium."""

from collections.abc import Sequence
from typing import Generic, TypeVar

from pywumpus.core.agent import Beliefs
from pywumpus.core.world import World

W = TypeVar("W", bound=World)

STOP = "stop"
_LARGEST = 1e9


class Environment(Generic[W]):
    """By default, the game's actions and `stop`; the numbers of a percept; the change of score."""

    action_names: Sequence[str]  # By the number of the action.
    low: Sequence[float]  # The bounds of an observation.
    high: Sequence[float]

    def __init__(self, actions: Sequence[str], world: W) -> None:
        self.world = world  # Until `begin`, it only gives the shape of an observation.
        self.action_names = (*actions, STOP)
        size = len(self.observe())
        self.low, self.high = [-_LARGEST] * size, [_LARGEST] * size

    def begin(self, world: W) -> None:
        self.world = world

    def act(self, action: str) -> float:
        """Carry out an action, and return its reward."""
        before = self.world.score
        if action == STOP:
            self.world.stop()
        else:
            self.world.step(action)
        return self.world.score - before

    def observe(self) -> Sequence[float]:
        """Return what the agent may know."""
        rows = (v if isinstance(v, list | tuple) else [v] for v in self.world.percept.values())
        return [value for row in rows for value in row if isinstance(value, int | float)]

    def mask(self) -> Sequence[bool] | None:
        """Return, for each action, whether it is known to be sensible; None if nothing is."""
        return None

    def beliefs(self) -> Beliefs | None:
        return None
