"""Play that risks portals, which cost only the map, and never the wumpus."""

from pywumpus.caves.grid import Cell, neighbours
from pywumpus.caves.planning.cautious import CautiousAgent, go_home
from pywumpus.caves.planning.hunches import NARROWEST_CAVE, floor_chances
from pywumpus.caves.planning.plan import Plan
from pywumpus.caves.planning.routes import route
from pywumpus.caves.planning.shots import best_shot, sure_kill
from pywumpus.caves.reasoner import WUMPUS
from pywumpus.caves.vocabulary import CONFOUNDED
from pywumpus.core.agent import Percept, Rules
from pywumpus.core.cells import name

MOST_LOST_GAMBLES = 24

_FAIR_CHANCE = 0.3  # Of floor; such a gamble comes before an unsure shot.
_LEAST_CHANCE = 0.1  # Below it, a gamble is not worth the map.
_SAME_CHANCE = 0.02  # Among gambles this close to the best, the nearest is taken.


class BoldAgent(CautiousAgent):
    """When safe ground runs out, it steps into cells that are provably free of the wumpus.

    A portal may drop it beside the live wumpus, where only the arrow can free it. So it takes any
    sure kill first, and an unsure shot only when no fair gamble is left.
    """

    def start(self, game: str, percept: Percept, rules: Rules, seed: int) -> None:
        super().start(game, percept, rules, seed)
        self._lost_gambles = 0  # All that it remembers beyond the memory rule.

    def observe(self, action: str, percept: Percept) -> None:
        super().observe(action, percept)
        self._lost_gambles += bool(percept.get(CONFOUNDED))

    def when_stuck(self) -> Plan:
        reasoner = self.reasoner
        if self._lost_gambles >= MOST_LOST_GAMBLES:
            return best_shot(reasoner) or go_home(reasoner, "Too many gambles have been lost.")
        deadly, visited = reasoner.knowledge.possible(WUMPUS), reasoner.trail.visited
        chances = {
            cell: chance
            for cell, chance in floor_chances(reasoner).items()
            if cell not in deadly and not visited.isdisjoint(neighbours(cell))
        }
        best = max(chances.values(), default=0)
        if best >= _LEAST_CHANCE or (chances and self._has_more_to_find()):
            shot = sure_kill(reasoner) or (best_shot(reasoner) if best < _FAIR_CHANCE else None)
            return shot or self._gamble(chances)
        return super().when_stuck()

    def _has_more_to_find(self) -> bool:
        reasoner = self.reasoner
        return reasoner.coins_remain or reasoner.trail.box.shorter_side < NARROWEST_CAVE

    def _gamble(self, chances: dict[Cell, float]) -> Plan:
        best = max(chances.values())
        likeliest = {cell for cell, chance in chances.items() if chance >= best - _SAME_CHANCE}
        cell, actions = route(self.reasoner.pose, self.reasoner.trail.visited, likeliest)
        odds = f"roughly {chances[cell]:.0%} likely to be floor"
        return Plan(actions, f"Gambling on {name(cell)}: provably free of the wumpus, {odds}.")
