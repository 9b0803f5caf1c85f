"""Slicing when the agent is told how many traps there are, which ties all slices together.

One constraint over the whole map would make clingo's search exponential in the number of
separate groups of undecided cells. So clingo finds the fewest traps that each group needs, and a
slice is allowed what the count leaves after the other groups and the traps already found.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pywumpus.caves.grid import Cell
from pywumpus.caves.reasoning.observation import Observation
from pywumpus.caves.reasoning.patterns import Slice, fewest_traps, solve_slice
from pywumpus.caves.reasoning.premises import Premises
from pywumpus.caves.reasoning.slicing import SlicedFrame
from pywumpus.caves.reasoning.verdict import CLEAR, TRAP, Outlook, Verdict
from pywumpus.caves.vocabulary import Cave

_TWO_STEPS = [(x, y) for x in range(-2, 3) for y in range(-2, 3) if abs(x) + abs(y) == 2]


@dataclass(eq=False)
class _Group:
    cells: list[Cell]  # Undecided, and linked.
    fewest: int


class CountingFrame(SlicedFrame):
    def __init__(self, cave: Cave, premises: Premises) -> None:
        super().__init__(cave, premises)
        self._group_of: dict[Cell, _Group] = {}
        self._found: set[Cell] = set()
        self._spare = premises.trap_count or 0  # Traps that no percept so far calls for.
        self._largest_group = 0

    def judge(self, news: Sequence[Observation]) -> Sequence[Verdict] | None:
        question = self._slice_for(news)
        fewest = fewest_traps(self.cave, question)
        if fewest is None:
            return None
        touched = self._groups(question.cells)
        called_for = sum(group.fewest for group in touched) + self._found_in(question)
        spare = self._spare + called_for - fewest
        if spare < 0:
            return None
        verdicts = [self._solve(question, fewest + spare)]
        if spare < min(self._spare, self._largest_group):  # Distant groups may feel the pinch.
            for group in self._groups(self._group_of):
                if group not in touched and group.fewest + spare < len(group.cells):
                    other = self.slice_around([min(group.cells)])
                    verdicts.append(
                        self._solve(other, group.fewest + self._found_in(other) + spare)
                    )
        return verdicts

    def learn(self, news: Sequence[Observation], verdicts: Sequence[Verdict]) -> None:
        super().learn(news, verdicts)
        cells = sorted(cell for verdict in verdicts for cell in verdict.place(verdict.outlooks))
        for group in self._groups(cells):
            self._spare += group.fewest
            for cell in group.cells:
                del self._group_of[cell]
        for cell in cells:
            outlook = self.knowledge.suspects.get(cell, CLEAR)
            if TRAP in outlook.certain and cell not in self._found:
                self._found.add(cell)
                self._spare -= 1
        for cell in cells:
            if cell not in self._group_of and _is_undecided(self.knowledge.suspects.get(cell)):
                self._form_group(cell)

    def _form_group(self, seed: Cell) -> None:
        question = self.slice_around([seed])
        fewest = (fewest_traps(self.cave, question) or 0) - self._found_in(question)
        group = _Group(
            [c for c, outlook in question.cells.items() if _is_undecided(outlook)], fewest
        )
        self._group_of |= dict.fromkeys(group.cells, group)
        self._spare -= fewest
        self._largest_group = max(self._largest_group, len(group.cells))

    def _follow_links(self, cell: Cell, question: Slice) -> list[Cell]:
        linked = super()._follow_links(cell, question)
        outlook = question.cells[cell]
        # When traps are scarce, two cells with a common neighbour can force its sign together.
        if outlook is None or _is_undecided(outlook):
            near = ((cell[0] + dx, cell[1] + dy) for dx, dy in _TWO_STEPS)
            linked += [other for other in near if _is_undecided(self.knowledge.suspects.get(other))]
        return linked

    def _solve(self, question: Slice, allowed: int) -> Verdict:
        room = sum(
            outlook is None or TRAP in outlook.possible for outlook in question.cells.values()
        )
        if allowed < room:
            question.premises = question.premises._replace(trap_count=allowed)
        verdict = solve_slice(self.cave, question)
        assert verdict is not None  # It is allowed at least the fewest traps that it needs.
        return verdict

    def _groups(self, cells: Iterable[Cell]) -> set[_Group]:
        return {self._group_of[cell] for cell in cells if cell in self._group_of}

    def _found_in(self, question: Slice) -> int:
        return sum(cell in self._found for cell in question.cells)


def _is_undecided(outlook: Outlook | None) -> bool:
    return outlook is not None and outlook.is_undecided
