"""A custom cave as numbers."""

from collections.abc import Sequence

from pywumpus.caves.custom.reasoner import CustomReasoner
from pywumpus.caves.custom.world import CustomWorld
from pywumpus.caves.environment import ReasoningEnvironment
from pywumpus.caves.vocabulary import FORWARD
from pywumpus.core.world import DIED


class CustomEnvironment(ReasoningEnvironment[CustomWorld, CustomReasoner]):
    """The indicators and whether an arrow is left. `knowledge` adds the reasoner's mask."""

    def __init__(self, world: CustomWorld, *, knowledge: bool = False) -> None:
        super().__init__(world.cave.actions, world)
        self.low, self.high = [0] * len(self.low), [1] * len(self.high)
        self._has_knowledge = knowledge

    def begin(self, world: CustomWorld) -> None:
        self.world = world
        self._reasoner = CustomReasoner(world.percept, world.rules) if self._has_knowledge else None

    def observe(self) -> Sequence[float]:
        alive = self.world.outcome != DIED  # The dead sense nothing.
        return [*(alive and on for on in self.world.percept.values()), self.world.has_arrow]

    def mask(self) -> Sequence[bool] | None:
        if self._reasoner is None:
            return None
        may_walk = not self._reasoner.dangers(self._reasoner.history.standing.pose.ahead())
        return [may_walk or name != FORWARD for name in self.action_names]
