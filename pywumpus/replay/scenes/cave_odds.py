"""The odds of each suspect cell, kept up to date as a game goes on."""

from collections.abc import Mapping, Set
from typing import NamedTuple

from pywumpus.caves.grid import Cell
from pywumpus.caves.odds.parts import Odds, split
from pywumpus.caves.odds.posterior import posterior, risks
from pywumpus.caves.odds.prior import Prior
from pywumpus.caves.reasoner import CLEAR, TRAP, WUMPUS, KnowledgeBase


class Chances(NamedTuple):
    """A cell's risks, rounded."""

    trap: float
    wumpus: float
    risk: float
    is_estimate: bool = False


class RunningOdds:
    """Gives what `posterior` would, but weighs again only the parts that a verdict mentions."""

    def __init__(self, base: KnowledgeBase, prior: Prior) -> None:
        self.cells: dict[Cell, Chances] = {}
        #: Sides or a stated count tie every part to every other, so that all must be weighed.
        self.is_tied = base.cave.has_sides or base.trail.premises.trap_count is not None
        self._base, self._prior = base, prior

    def weigh(self, judged: Set[Cell]) -> set[Cell]:
        """Catch up with the latest verdict, and return the cells whose odds have changed."""
        is_local = self._base.encodings.is_verified and not self.is_tied
        fresh = self._weigh_near(judged) if is_local else self._weigh_all()
        changed = {cell for cell, chances in fresh.items() if chances != self.cells.get(cell)}
        for cell in changed:
            self.cells.pop(cell, None)
            if chances := fresh[cell]:
                self.cells[cell] = chances
        return changed

    def _weigh_all(self) -> Mapping[Cell, Chances | None]:
        found = posterior(self._base, self._prior)
        return dict.fromkeys(self.cells) | {
            cell: Chances(float(trap), float(wumpus), float(risk), bool(found.omitted))
            for cell, (trap, wumpus, risk) in found.cells.items()
        }

    def _weigh_near(self, judged: Set[Cell]) -> Mapping[Cell, Chances | None]:
        parts, uncounted, _ = split(self._base, judged)
        weighed: dict[Cell, Odds] = {}
        for part in parts:
            weighed |= part.weigh(self._prior.trap, lambda _: True).cells
        fresh: dict[Cell, Chances | None] = dict.fromkeys([*judged, *uncounted])
        for cell in {*judged, *weighed}.difference(uncounted):
            hazards = self._base.knowledge.suspects.get(cell, CLEAR)
            if not hazards.possible.isdisjoint({TRAP, WUMPUS}):
                trap, wumpus, risk = risks(cell, hazards, weighed)
                fresh[cell] = Chances(float(trap), float(wumpus), float(risk))
        return fresh
