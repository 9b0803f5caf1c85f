"""One fact of a history. `asp/cave.lp` says what each kind means."""

from typing import NamedTuple

from pywumpus.caves.grid import Cell
from pywumpus.caves.vocabulary import SCREAM, STENCH
from pywumpus.core.facts import Atom

STOOD = "stood"
ON = "on"
OFF = "off"
BUMPED = "bumped"
SHOT = "shot"
PICKED = "picked"
TELEPORTED = "teleported"


class Observation(NamedTuple):
    step: int
    kind: str
    cell: Cell
    indicator: str = ""
    direction: Cell = (0, 0)

    def fact(self) -> Atom:
        indicator = [self.indicator] if self.indicator else []
        direction = [self.direction] if any(self.direction) else []
        return (self.kind, *indicator, self.cell, *direction, self.step)

    def is_about_wumpus(self) -> bool:
        """Tell a stench or a shot, which may bear on cells at any distance, from the rest."""
        is_stench = self.kind == ON and self.indicator == STENCH
        return is_stench or self.kind == SHOT or self.indicator == SCREAM
