"""The simulator of a cave with pits, which kill, and with a stench that outlasts the wumpus."""

from typing import Any

from pywumpus.caves.grid import Cell
from pywumpus.caves.maps import draw_map
from pywumpus.caves.vocabulary import GLITTER, STENCH
from pywumpus.caves.world import CaveWorld
from pywumpus.core.game import DIED

STOPPED = "stopped"


class PitWorld(CaveWorld):
    @property
    def home(self) -> Cell:
        return self.layout.start.cell

    @property
    def has_gold(self) -> bool:
        return len(self.things[GLITTER]) < len(self.layout.coins)

    def stop(self) -> None:
        self.outcome = STOPPED

    def signs_at(self, cell: Cell) -> dict[str, bool]:
        signs = super().signs_at(cell)
        signs[STENCH] = cell == self.layout.wumpus or cell in self._beside_lair
        return signs

    def state(self) -> dict[str, Any]:
        return super().state() | {"has_gold": self.has_gold}

    def holdings(self) -> list[str]:
        weapon = "a loaded gun" if self.cave.weapon_sign else "the arrow"
        return ["the gold"] * self.has_gold + [weapon] * self.has_arrow

    def figures(self) -> dict[str, Any]:
        return {"has_gold": self.has_gold, "wumpus_killed": self.wumpus is None}

    def scenario_keys(self) -> dict[str, Any]:
        layout = self.layout
        keys: dict[str, Any] = {"rules": dict(self.rules)} if self.rules else {}
        keys["map"] = draw_map(self.cave, layout)
        # The map shows one thing a room; what lies under it is listed.
        if layout.wumpus in layout.traps:
            keys["pits"] = [list(layout.wumpus)]
        covered = {layout.start.cell, layout.wumpus, *layout.traps}
        for gold in layout.coins & covered:
            keys["gold"] = list(gold)
        if layout.gun and layout.gun in covered | layout.coins:
            keys["gun"] = list(layout.gun)
        return keys

    def _spring_trap(self) -> None:
        self.outcome, self.event = DIED, "The agent falls into a pit, and dies."

    def _take(self, indicator: str) -> None:
        self.event = f"The agent picks up the {'gold' if indicator == GLITTER else 'gun'}."
