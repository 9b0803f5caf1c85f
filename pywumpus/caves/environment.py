"""A cave as numbers."""

from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

from pywumpus.caves.full_reasoner import FullReasoner
from pywumpus.caves.reasoner import CLEAR, TRAP, WUMPUS, CaveReasoner
from pywumpus.caves.vocabulary import FORWARD, GLITTER
from pywumpus.caves.world import CaveWorld
from pywumpus.core.agent import Beliefs
from pywumpus.core.environment import STOP, Environment
from pywumpus.core.io.schema import whole_number
from pywumpus.core.limits import MAX_SIDE
from pywumpus.core.reasoner import Reasoner
from pywumpus.core.world import DIED

W = TypeVar("W", bound=CaveWorld)
R = TypeVar("R", bound=Reasoner)

LAYERS = ("visited", "safe", "wall", "wumpus", "trap", "glitter")


class ReasoningEnvironment(Environment[W], Generic[W, R]):
    """One whose game a reasoner follows, if `begin` sets one."""

    _reasoner: R | None = None

    def act(self, action: str) -> float:
        reward = super().act(action)
        if self._reasoner and action != STOP and self.world.outcome != DIED:
            self._reasoner.observe(action, self.world.percept)
        return reward

    def beliefs(self) -> Beliefs | None:
        return self._reasoner.beliefs() if self._reasoner else None


class CaveEnvironment(ReasoningEnvironment[CaveWorld, CaveReasoner]):
    """With `knowledge`, the observation adds the reasoner's map around the agent."""

    def __init__(self, world: CaveWorld, *, knowledge: bool = False, radius: int = 3) -> None:
        whole_number("radius", radius, least=1)
        self.world, self._cave = world, world.cave
        self._has_knowledge = knowledge
        columns = range(-radius, radius + 1)
        self._window = [(x, y) for y in reversed(columns) for x in columns]
        flags = len(self._cave.indicators) + 1 + knowledge * len(LAYERS) * len(self._window)
        home = [MAX_SIDE] * 2 * knowledge
        self.low, self.high = [0] * flags + [-side for side in home], [1] * flags + home
        self.action_names = (*self._cave.actions, STOP)

    def mask(self) -> Sequence[bool] | None:
        if self._reasoner is None:
            return None
        ahead, knowledge = self._reasoner.pose.ahead(), self._reasoner.knowledge
        may_walk = ahead in knowledge.safe or ahead in knowledge.wall
        return [may_walk or name != FORWARD for name in self.action_names]

    def begin(self, world: CaveWorld) -> None:
        self.world = world
        if self._has_knowledge:
            self._reasoner = FullReasoner(self._cave, world.percept, world.rules)

    def observe(self) -> Sequence[float]:
        world = self.world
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
