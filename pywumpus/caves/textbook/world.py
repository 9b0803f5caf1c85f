"""The simulator of the textbook cave, where gold counts only once it is carried out."""

from pywumpus.caves.grid import NORTH, ORIGIN, Pose
from pywumpus.caves.layout import Layout
from pywumpus.caves.pits.world import PitWorld
from pywumpus.caves.textbook.rules import CAVE, stakes
from pywumpus.caves.vocabulary import CLIMB, SHOOT
from pywumpus.core.agent import Rules
from pywumpus.core.game import DIED

WON = "won"
LEFT_EMPTY_HANDED = "left"
EXHAUSTED = "exhausted"


class TextbookWorld(PitWorld):
    def __init__(self, layout: Layout, rules: Rules) -> None:
        self.stakes = stakes(rules)
        super().__init__(CAVE, layout, rules)

    def restart(self) -> None:
        super().restart()
        self.frame = Pose(ORIGIN, NORTH)  # The agent's coordinates are the world's.

    def step(self, action: str) -> None:
        cost = self.stakes.shot if action == SHOOT and self.has_arrow else 1
        super().step(action)
        self.score -= cost
        lowest = self.stakes.lowest_score
        if self.outcome == DIED:
            self.score -= self.stakes.death
        elif self.outcome == WON:
            self.score += self.stakes.gold
        elif self.outcome is None and lowest is not None and self.score < lowest:
            self.outcome, self.event = EXHAUSTED, f"The score has fallen below {lowest}."

    def _act(self, action: str) -> str | None:
        if action != CLIMB:
            return super()._act(action)
        if self.pose.cell == self.home:
            self.outcome = WON if self.has_gold else LEFT_EMPTY_HANDED
            self.event = f"The agent climbs out {'with' if self.has_gold else 'without'} the gold."
        return None
