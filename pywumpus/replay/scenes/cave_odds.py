"""The odds of each suspect cell, kept up to date as a game goes on."""

from collections.abc import Mapping, Set
from typing import NamedTuple

from pywumpus.caves.grid import Cell
from pywumpus.caves.odds.circuits import Number
from pywumpus.caves.odds.parts import Part
from pywumpus.caves.odds.posterior import hazard_chances, posterior
from pywumpus.caves.odds.prior import Prior
from pywumpus.caves.reasoning.slicing import SlicedFrame
from pywumpus.caves.reasoning.verdict import CLEAR, LAIR, TRAP, WUMPUS


class Chances(NamedTuple):
    trap: float
    wumpus: float
    risk: float
    is_estimate: bool = False


class RunningOdds:
    """Gives what `posterior` would, but weighs again only the parts that the news bears on."""

    def __init__(self, frame: SlicedFrame, prior: Prior) -> None:
        self.cells: dict[Cell, Chances] = {}
        #: Sides or a stated count tie every part to every other, so that all must be weighed.
        self.is_tied = frame.cave.has_sides or frame.premises.trap_count is not None
        self._frame, self._prior = frame, prior
        self._suspects: set[Cell] = set()
        self._wumpus_part: set[Cell] = set()

    def bearing(self, judged: Set[Cell]) -> set[Cell]:
        """Return those of the cells just judged that are suspect, or were until now."""
        now = {cell for cell in judged if cell in self._frame.knowledge.suspects}
        ever = now | (self._suspects & judged)
        self._suspects -= judged
        self._suspects |= now
        return ever

    def weigh(self, bearing: Set[Cell]) -> set[Cell]:
        """Catch up with the latest news, and return the cells whose odds have changed."""
        fresh = self._weigh_all() if self.is_tied else self._weigh_near(bearing)
        changed = {cell for cell, chances in fresh.items() if chances != self.cells.get(cell)}
        for cell in changed:
            self.cells.pop(cell, None)
            if chances := fresh[cell]:
                self.cells[cell] = chances
        return changed

    def _weigh_all(self) -> Mapping[Cell, Chances | None]:
        found = posterior(self._frame, self._prior)
        return dict.fromkeys(self.cells) | {
            cell: Chances(float(trap), float(wumpus), float(risk), bool(found.omitted))
            for cell, (trap, wumpus, risk) in found.cells.items()
        }

    def _weigh_near(self, bearing: Set[Cell]) -> Mapping[Cell, Chances | None]:
        """A verdict covers every cell that the news is linked to, but for far-flung lairs."""
        suspects = self._frame.knowledge.suspects
        near = sorted(self._wumpus_part | bearing)
        lairs = [cell for cell in near if LAIR in suspects.get(cell, CLEAR).possible]
        fresh: dict[Cell, Chances | None] = {}
        stale = set(bearing)
        if not bearing.isdisjoint({*self._wumpus_part, *lairs}):
            stale |= self._wumpus_part
            fresh |= self._weigh_part(lairs) if lairs else {}
            self._wumpus_part = set(fresh)
        for cell in sorted(stale):
            if cell not in fresh and suspects.get(cell, CLEAR).is_undecided:
                fresh |= self._weigh_part([cell])
        return {cell: self._chances(cell, {}) for cell in stale} | fresh

    def _weigh_part(self, seeds: list[Cell]) -> dict[Cell, Chances | None]:
        part = Part(self._frame.cave, self._frame.slice_around(seeds))
        if not part.is_countable:
            return dict.fromkeys(part.cells)
        weighed = part.weigh(self._prior.trap, lambda _: True).chances
        return {cell: self._chances(cell, weighed) for cell in part.cells}

    def _chances(self, cell: Cell, weighed: Mapping[tuple[str, Cell], Number]) -> Chances | None:
        outlook = self._frame.knowledge.suspects.get(cell, CLEAR)
        if outlook.possible.isdisjoint({TRAP, WUMPUS}):
            return None
        trap, wumpus = hazard_chances(cell, outlook, weighed)
        return Chances(float(trap), float(wumpus), float(trap + wumpus))  # They share no cell.
