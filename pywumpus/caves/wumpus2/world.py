"""The simulator of Wumpus World II: portals teleport, and the score is the coins collected."""

from typing import Any

from pywumpus.caves.grid import Pose
from pywumpus.caves.layout import Layout
from pywumpus.caves.maps import draw_map
from pywumpus.caves.vocabulary import CONFOUNDED, GLITTER
from pywumpus.caves.world import CaveWorld
from pywumpus.caves.wumpus2.rules import CAVE
from pywumpus.core.agent import Rules
from pywumpus.core.seeds import stream

HOME = "home"
AWAY = "away"


class PortalWorld(CaveWorld):
    def __init__(self, layout: Layout, rules: Rules, seed: int | None) -> None:
        self._seed = seed
        super().__init__(CAVE, layout, rules)

    def restart(self) -> None:
        super().restart()
        self.teleports = 0
        self._chance = stream(self._seed, "teleports")
        self._sense(CONFOUNDED)

    def stop(self) -> None:
        self.outcome = HOME if self.pose.cell == self.frame.cell else AWAY

    def figures(self) -> dict[str, Any]:
        return {
            "coins_left": len(self.things[GLITTER]),
            "wumpus_killed": self.wumpus != self.layout.wumpus,
            "teleports": self.teleports,
        }

    def scenario_keys(self) -> dict[str, Any]:
        start = self.layout.start.cell
        rules = {"rules": dict(self.rules)} if self.rules else {}
        hidden_coin = {"coins": [list(start)]} if start in self.layout.coins else {}
        return {**rules, "map": draw_map(CAVE, self.layout), **hidden_coin}

    def _spring_trap(self) -> str:
        layout, chance = self.layout, self._chance
        while True:  # This ends, since the start is a safe cell.
            cell = chance.randrange(layout.width), chance.randrange(layout.height)
            if layout.is_floor(cell) and cell not in layout.traps and cell != self.wumpus:
                break
        self.pose = self.frame = Pose(cell, chance.randrange(4))
        self.teleports += 1
        self.event = "A portal drops the agent elsewhere, and it forgets its map."
        return CONFOUNDED

    def _take(self, indicator: str) -> None:
        self.score += 1
        self.event = "The agent picks up a coin."
