"""Slicing in a rectangle, whose sides and one wumpus tie distant cells together.

They seldom bring news, though. The few steps at which they might are put to clingo with the whole
history. Every other step is a slice, which is told where the sides were found to be.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from pywumpus.caves.grid import Cell
from pywumpus.caves.reasoning.observation import BUMPED, ON, SHOT, STOOD, Observation
from pywumpus.caves.reasoning.patterns import CACHED_PATTERNS, Slice
from pywumpus.caves.reasoning.premises import Premises
from pywumpus.caves.reasoning.slicing import SlicedFrame
from pywumpus.caves.reasoning.verdict import OUTSIDE, Verdict, read_verdict
from pywumpus.caves.vocabulary import SCREAM, STENCH, Cave
from pywumpus.core.facts import Atom
from pywumpus.core.solver import Program

_LONGEST_CACHED = 60  # In facts. Only the opening of a game comes up again.
_LINES_IN_QUESTION = 5  # Two on each side of the trail, and one for the coming step.
_NEW_IN_VIEW = 3  # The most cells that one step shows.


class BoundedFrame(SlicedFrame):
    """Gives the same knowledge as `Frame`, in a cave with sides."""

    def __init__(self, cave: Cave, premises: Premises) -> None:
        super().__init__(cave, premises)
        self._things_seen: dict[str, Cell] = {}

    def judge(self, news: Sequence[Observation]) -> Sequence[Verdict] | None:
        if self._is_local(news):
            return super().judge(news)
        facts = tuple(self.facts(news))
        solve = _solve_opening if len(facts) <= _LONGEST_CACHED else _solve
        verdict = solve(self.cave, facts)
        return None if verdict is None else [verdict]

    def learn(self, news: Sequence[Observation], verdicts: Sequence[Verdict]) -> None:
        super().learn(news, verdicts)
        for seen in news:
            if seen.kind == ON and seen.indicator in self.trail.lying:
                self._things_seen[seen.indicator] = seen.cell

    def _slice(self, origin: Cell, seeds: Iterable[Cell], observations: set[Observation]) -> Slice:
        question = super()._slice(origin, seeds, observations)
        outside = filter(self.knowledge.is_outside, question.cells)
        question.cells |= dict.fromkeys(outside, OUTSIDE)
        return question

    def _is_local(self, news: Sequence[Observation]) -> bool:
        return (
            bool(self.trail.observations)
            and not any(map(self._bears_on_all, news))
            and not self._has_rival_sides()
            and self._has_room_for_wumpus(news)
        )

    def _bears_on_all(self, seen: Observation) -> bool:
        if seen.kind == BUMPED:
            return not self.knowledge.is_outside(seen.cell)
        if seen.kind == STOOD:  # With a stated size, a step one way may fix the opposite side.
            return self._is_bounded() and self.trail.outline.walls_in_line(seen.cell) is not None
        return seen.kind == ON and self._things_seen.get(seen.indicator, seen.cell) != seen.cell

    def _is_bounded(self) -> bool:
        """Tell whether a stated size is near enough to bear on the lines beside the trail."""
        box, told = self.trail.outline, self.premises
        pairs = (box.width, told.max_width), (box.height, told.max_height)
        return any(most is not None and seen + _LINES_IN_QUESTION >= most for seen, most in pairs)

    def _has_rival_sides(self) -> bool:
        """Tell whether the stated size leaves one more line, which may lie on either side."""
        box, told = self.trail.outline, self.premises
        columns, rows = self._open_margins()
        return (box.width + 1, columns) == (told.max_width, 2) or (
            (box.height + 1, rows) == (told.max_height, 2)
        )

    def _open_margins(self) -> tuple[int, int]:
        """Count the columns, and the rows, next to the trail's box that may be in the cave."""
        box = self.trail.outline
        columns = {box.west - 1, box.east + 1} - self.knowledge.outer_columns
        return len(columns), len({box.south - 1, box.north + 1} - self.knowledge.outer_rows)

    def _has_room_for_wumpus(self, news: Sequence[Observation]) -> bool:
        """Tell whether it is plain that the wumpus fits, wherever the other sides may be."""
        evidence = [*self.trail.wumpus_evidence, *news]
        if any(seen.kind == ON and seen.indicator == STENCH for seen in evidence):
            return True
        if any(seen.kind == ON and seen.indicator == SCREAM for seen in evidence):
            return False
        box, knowledge = self.trail.outline, self.knowledge
        has_missed = any(seen.kind == SHOT for seen in evidence)
        is_endless = any(self._open_margins()) and not self._is_bounded()
        if is_endless and (box.shorter_side > 1 or not has_missed):
            return True
        in_view = len(knowledge.safe) + len(knowledge.suspects) + _NEW_IN_VIEW
        return box.width * box.height - in_view > has_missed * max(box.width, box.height)


def _solve(cave: Cave, facts: tuple[Atom, ...]) -> Verdict | None:
    consequences = Program(cave.encodings, facts).consequences()
    return None if consequences is None else read_verdict(cave, consequences)


_solve_opening = lru_cache(maxsize=CACHED_PATTERNS // 4)(_solve)
