"""Choosing the few facts that a new percept bears on, so that its cost ignores the map's size.

A sensor is a visited cell where a sign of a hazard was on. Two undecided cells depend on each
other only through a chain of sensors that they share, or by being places for the one wumpus. A
slice follows those links from the news, and sums up all else as earlier answers.
"""

from collections.abc import Iterable, Sequence

from pywumpus.caves.grid import Cell, neighbours
from pywumpus.caves.reasoning.frame import Frame
from pywumpus.caves.reasoning.observation import ON, SHOT, STOOD, Observation
from pywumpus.caves.reasoning.patterns import Slice, solve_slice
from pywumpus.caves.reasoning.verdict import CLEAR, LAIR, TRAP, Outlook, Verdict
from pywumpus.caves.vocabulary import SCREAM, STENCH, Cave


class SlicedFrame(Frame):
    """Gives the same knowledge as `Frame`, in a cave with no bounds."""

    def __init__(self, cave: Cave, slain_at: int | None) -> None:
        super().__init__(cave, slain_at)
        self._trap_sensors: dict[Cell, Observation] = {}
        self._wumpus_evidence: list[Observation] = []  # Stenches and the shot: never more than 12.
        self._killed_at = slain_at

    def judge(self, news: Sequence[Observation]) -> Sequence[Verdict] | None:
        # What was seen in the same cell before may clash with the news.
        origin = news[0].cell
        observations = {*news, *self.trail.at.get(origin, ())}
        if news[-1].cell != origin:
            observations.update(self.trail.at.get(news[-1].cell, ()))
        verdict = solve_slice(self.cave, self._slice(observations), origin)
        return None if verdict is None else [verdict]

    def learn(self, news: Sequence[Observation], verdicts: Sequence[Verdict]) -> None:
        super().learn(news, verdicts)
        for seen in news:
            if _is_about_wumpus(seen):
                self._wumpus_evidence.append(seen)
                if seen.kind == ON and seen.indicator == SCREAM:
                    self._killed_at = seen.step
            elif seen.kind == ON and seen.indicator == self.cave.trap_sign:
                self._trap_sensors.setdefault(seen.cell, seen)

    def _slice(self, observations: set[Observation]) -> Slice:
        seeds = {seen.cell for seen in observations}
        seeds.update(*(neighbours(seen.cell) for seen in observations if seen.kind == STOOD))
        cells: dict[Cell, Outlook | None] = {}
        self._spread(seeds, cells, observations)
        has_wumpus = any(map(_is_about_wumpus, observations)) or any(
            outlook and LAIR in outlook.possible for outlook in cells.values()
        )
        if has_wumpus:
            observations.update(self._wumpus_evidence)
            for seen in self._wumpus_evidence:
                self._spread(self._suspects_beside(seen.cell), cells, observations)
        slain_at = self.slain_at if has_wumpus else self._killed_at
        return Slice(observations, cells, slain_at, has_wumpus)

    def _spread(
        self,
        seeds: Iterable[Cell],
        cells: dict[Cell, Outlook | None],
        observations: set[Observation],
    ) -> None:
        """Add to `cells` and `observations` all that trap sensors link to `seeds`."""
        pending = list(seeds)
        while pending:
            cell = pending.pop()
            if cell in cells:
                continue
            outlook = cells[cell] = self.knowledge.outlook(cell)
            if outlook is None or TRAP not in outlook.possible or TRAP in outlook.certain:
                continue
            for neighbour in neighbours(cell):
                sensor = self._trap_sensors.get(neighbour)
                if sensor and sensor not in observations and not self._is_explained(neighbour):
                    observations.add(sensor)
                    pending += self._suspects_beside(neighbour)

    def _suspects_beside(self, cell: Cell) -> list[Cell]:
        return [near for near in neighbours(cell) if near in self.knowledge.suspects]

    def _is_explained(self, sensor: Cell) -> bool:
        """A sensor beside a certain trap has nothing more to say."""
        suspects = self.knowledge.suspects
        return any(TRAP in suspects.get(near, CLEAR).certain for near in neighbours(sensor))


def _is_about_wumpus(seen: Observation) -> bool:
    is_stench = seen.kind == ON and seen.indicator == STENCH
    return is_stench or seen.kind == SHOT or seen.indicator == SCREAM
