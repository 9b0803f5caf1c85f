"""The course's starter agent, as a baseline."""

from random import Random

from pywumpus.caves.vocabulary import FORWARD, GLITTER, LEFT, PICKUP, RIGHT
from pywumpus.core.agent import Agent, Percept, Rules


class RandomAgent(Agent):
    """Picks up gold when it can, and otherwise moves or turns at random. It never stops."""

    def start(self, game: str, percept: Percept, rules: Rules, seed: int) -> None:
        self._chance = Random(seed)
        self._choose(percept)

    def decide(self) -> str | None:
        return self._next

    def observe(self, action: str, percept: Percept) -> None:
        self._choose(percept)

    def _choose(self, percept: Percept) -> None:
        if percept.get(GLITTER):
            self._next, self.reason = PICKUP, "There is a glitter here."
        else:
            self._next, self.reason = self._chance.choice((FORWARD, LEFT, RIGHT)), "At random."
