"""The three caves."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pywumpus.caves.full_reasoner import FullReasoner
from pywumpus.caves.reasoner import CLEAR, TRAP, WUMPUS, CaveReasoner
from pywumpus.caves.vocabulary import FORWARD, GLITTER
from pywumpus.caves.world import CaveWorld
from pywumpus.core.agent import Beliefs
from pywumpus.core.errors import InputError
from pywumpus.core.game import DIED
from pywumpus.core.limits import MAX_SIDE
from pywumpus.core.schema import whole_number
from pywumpus.environments.base import GameEnv

STOP = "stop"
LAYERS = ("visited", "safe", "wall", "wumpus", "trap", "glitter")


class CaveEnv(GameEnv[CaveWorld]):
    """With `knowledge`, the observation adds the reasoner's map around the agent."""

    def __init__(self, *, knowledge: bool = False, radius: int = 3, **options: Any) -> None:
        super().__init__(**options)
        whole_number("radius", radius, least=1)
        self._cave = self._world.cave
        self._has_knowledge = knowledge
        self._reasoner: CaveReasoner | None = None
        columns = range(-radius, radius + 1)
        self._window = [(x, y) for y in reversed(columns) for x in columns]
        flags = len(self._cave.indicators) + 1 + knowledge * len(LAYERS) * len(self._window)
        home = [MAX_SIDE] * 2 * knowledge
        low, high = [0] * flags + [-side for side in home], [1] * flags + home
        self._declare([*self._cave.actions, STOP], low, high)

    def action_masks(self) -> NDArray[np.int8]:
        """Return 1 for each action that is provably safe."""
        if self._reasoner is None:
            raise InputError("there is no mask", "Pass knowledge=True, and call reset first.")
        ahead, knowledge = self._reasoner.pose.ahead(), self._reasoner.knowledge
        may_walk = ahead in knowledge.safe or ahead in knowledge.wall
        return np.array([may_walk or name != FORWARD for name in self.action_names], dtype=np.int8)

    def _begin(self) -> None:
        if self._has_knowledge:
            self._reasoner = FullReasoner(self._cave, self._world.percept, self._world.rules)

    def _act(self, action: str) -> float:
        if action == STOP:
            self._world.stop()
            return 0
        reward = super()._act(action)
        if self._reasoner and self._world.outcome != DIED:
            self._reasoner.observe(action, self._world.percept)
        return reward

    def _observe(self) -> Sequence[float]:
        world = self._world
        alive = world.outcome != DIED  # The dead sense nothing.
        numbers = [alive and world.percept[word] for word in self._cave.indicators]
        return [*numbers, world.has_arrow, *(self._map(self._reasoner) if self._reasoner else ())]

    def _map(self, reasoner: CaveReasoner) -> Iterator[float]:
        """Yield each layer of the window, in which the agent faces up; then where home is."""
        knowledge, trail, pose = reasoner.knowledge, reasoner.trail, reasoner.pose
        cells = [pose.absolute(offset) for offset in self._window]
        for known in (trail.visited, knowledge.safe, knowledge.wall):
            yield from (cell in known for cell in cells)
        for hazard in (WUMPUS, TRAP):
            for hazards in (knowledge.suspects.get(cell, CLEAR) for cell in cells):
                yield ((hazard in hazards.possible) + (hazard in hazards.certain)) / 2
        yield from (cell in trail.lying[GLITTER] for cell in cells)
        yield from pose.relative(trail.observations[0].cell)

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.action_masks()} if self._reasoner else {}

    def _beliefs(self) -> Beliefs | None:
        return self._reasoner.beliefs() if self._reasoner else None
