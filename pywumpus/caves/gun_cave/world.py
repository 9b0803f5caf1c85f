"""The simulator of the gun cave, where a prize or a death takes the place of an action's cost."""

from pywumpus.caves.gun_cave.rules import CAVE, STAKES
from pywumpus.caves.layout import Layout
from pywumpus.caves.pits.world import PitWorld
from pywumpus.caves.vocabulary import SCREAM, SEE_GUN
from pywumpus.core.agent import Rules
from pywumpus.core.game import DIED


class GunWorld(PitWorld):
    def __init__(self, layout: Layout, rules: Rules) -> None:
        super().__init__(CAVE, layout, rules)

    def step(self, action: str) -> None:
        had_gold = self.has_gold
        super().step(action)
        if self.outcome == DIED:
            self.score -= STAKES.death
        elif self.percept[SCREAM]:
            self.score += STAKES.kill
        else:
            self.score += STAKES.gold if self.has_gold and not had_gold else -1

    def holdings(self) -> list[str]:
        is_spent = self.layout.gun is not None and not (self.things[SEE_GUN] or self.has_arrow)
        return super().holdings() + ["an empty gun"] * is_spent
