"""Choosing the few facts that a new percept bears on, so that its cost ignores the map's size.

A sensor is a visited cell where a sign of a hazard was on. Two undecided cells depend on each
other only through a chain of sensors that they share, or by being places for the one wumpus. A
slice follows those links from the news, and sums up all else as earlier answers.
"""

from collections.abc import Iterable, Sequence

from pywumpus.caves.grid import Cell, neighbours
from pywumpus.caves.reasoning.frame import Frame
from pywumpus.caves.reasoning.observation import ON, STOOD, Observation
from pywumpus.caves.reasoning.patterns import Slice, solve_slice
from pywumpus.caves.reasoning.premises import Premises
from pywumpus.caves.reasoning.verdict import CLEAR, LAIR, TRAP, Verdict
from pywumpus.caves.vocabulary import GLITTER, SCREAM, Cave


class SlicedFrame(Frame):
    """Gives the same knowledge as `Frame`, in a cave with no bounds and no stated trap count."""

    def __init__(self, cave: Cave, premises: Premises) -> None:
        super().__init__(cave, premises)
        self._trap_sensors: dict[Cell, Observation] = {}
        self._coin_cells: set[Cell] = set()
        self._killed_at = premises.slain

    def judge(self, news: Sequence[Observation]) -> Sequence[Verdict] | None:
        verdict = solve_slice(self.cave, self._slice_for(news))
        return None if verdict is None else [verdict]

    def learn(self, news: Sequence[Observation], verdicts: Sequence[Verdict]) -> None:
        super().learn(news, verdicts)
        for seen in news:
            if seen.kind != ON:
                continue
            if seen.indicator == SCREAM:
                self._killed_at = seen.step
            elif seen.indicator == GLITTER:
                self._coin_cells.add(seen.cell)
            elif seen.indicator == self.cave.trap_sign:
                self._trap_sensors.setdefault(seen.cell, seen)

    def slice_around(self, seeds: Sequence[Cell]) -> Slice:
        """Return all that bears on some cells, as things stand."""
        return self._slice(seeds[0], seeds, set())

    def _slice_for(self, news: Sequence[Observation]) -> Slice:
        places = {seen.cell for seen in news}
        observations = set(news)
        for cell in places:  # What was seen there before may clash with the news.
            observations.update(self.trail.at.get(cell, ()))
        around = [neighbours(seen.cell) for seen in observations if seen.kind == STOOD]
        question = self._slice(news[0].cell, places.union(*around), observations)
        if self.premises.coin_count is not None:
            elsewhere = len(self._coin_cells) - len(places & self._coin_cells)
            room = min(self.premises.coin_count - elsewhere, len(places))
            question.premises = question.premises._replace(coin_count=room)
        return question

    def _slice(self, origin: Cell, seeds: Iterable[Cell], observations: set[Observation]) -> Slice:
        question = Slice(origin, observations, {}, Premises(self._killed_at))
        pending = list(seeds)
        if any(seen.is_about_wumpus() for seen in observations):
            pending += self._add_wumpus(question)
        while pending:
            cell = pending.pop()
            if cell not in question.cells:
                outlook = question.cells[cell] = self.knowledge.outlook(cell)
                if outlook is not CLEAR:
                    pending += self._follow_links(cell, question)
        return question

    def _follow_links(self, cell: Cell, question: Slice) -> list[Cell]:
        """Add the evidence that bears on `cell`, and return the other cells that it bears on."""
        outlook = question.cells[cell] or CLEAR
        linked = []
        if LAIR in outlook.possible and not question.has_wumpus:
            linked += self._add_wumpus(question)
        if outlook.is_unsure_of(TRAP):
            for neighbour in neighbours(cell):
                sensor = self._trap_sensors.get(neighbour)
                if sensor and not self.knowledge.has_trap_beside(neighbour):  # Else it is spent.
                    question.observations.add(sensor)
                    linked += self.knowledge.suspects_beside(neighbour)
        return linked

    def _add_wumpus(self, question: Slice) -> list[Cell]:
        question.has_wumpus = True
        question.premises = Premises(self.premises.slain)
        question.observations.update(self.trail.wumpus_evidence)
        sensors = {seen.cell for seen in self.trail.wumpus_evidence}
        beside = [cell for sensor in sensors for cell in self.knowledge.suspects_beside(sensor)]
        # Where a stench outlasts the wumpus, the agent may have smelt it in the lair itself.
        return [*beside, *(sensors & self.knowledge.suspects.keys())]
