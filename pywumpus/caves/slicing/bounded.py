"""Slicing in a rectangle, whose sides and one wumpus tie distant cells together.

They seldom bring news, though. The few steps at which they might are put to clingo with the whole
history. Every other step is a slice, which is told where the sides were found to be.
"""

from pywumpus.caves.history import BUMPED, ON, SHOT, STOOD, News, Observation
from pywumpus.caves.reasoner import Verdict, solve
from pywumpus.caves.slicing.slices import SlicedBase
from pywumpus.caves.vocabulary import SCREAM, STENCH
from pywumpus.core.caches import cached

_LONGEST_CACHED = 60  # In facts. Only the opening of a game comes up again.
_LINES_IN_QUESTION = 5  # Two on each side of the trail, and one for the coming step.
_NEW_IN_VIEW = 3  # The most cells that one step shows.


_solve_opening = cached(1024)(solve)


class BoundedBase(SlicedBase):
    """For a cave with sides."""

    def ask(self, news: News) -> Verdict | None:
        if self._is_local(news):
            return super().ask(news)
        facts = tuple(self.trail.facts(news))
        whole = _solve_opening if len(facts) <= _LONGEST_CACHED else solve
        return whole(self.cave, self.encodings, facts)

    def _is_local(self, news: News) -> bool:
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
            return self._is_bounded() and self.trail.box.walls_in_line(seen.cell) is not None
        is_thing = seen.kind == ON and seen.indicator in self.trail.lying
        return is_thing and bool(self.trail.ever_on[seen.indicator] - {seen.cell})

    def _is_bounded(self) -> bool:
        """Tell whether a stated size is near enough to bear on the lines beside the trail."""
        box, told = self.trail.box, self.trail.premises
        pairs = (box.width, told.max_width), (box.height, told.max_height)
        return any(most is not None and seen + _LINES_IN_QUESTION >= most for seen, most in pairs)

    def _has_rival_sides(self) -> bool:
        """Tell whether the stated size leaves one more line, which may lie on either side."""
        box, told = self.trail.box, self.trail.premises
        columns, rows = self._open_margins()
        return (box.width + 1, columns) == (told.max_width, 2) or (
            (box.height + 1, rows) == (told.max_height, 2)
        )

    def _open_margins(self) -> tuple[int, int]:
        """Count the columns, and the rows, next to the trail's box that may be in the cave."""
        box = self.trail.box
        columns = {box.west - 1, box.east + 1} - self.knowledge.outer_columns
        return len(columns), len({box.south - 1, box.north + 1} - self.knowledge.outer_rows)

    def _has_room_for_wumpus(self, news: News) -> bool:
        """Tell whether it is plain that the wumpus fits, wherever the other sides may be."""
        evidence = [*self.trail.wumpus_evidence, *news]
        if any(seen.kind == ON and seen.indicator == STENCH for seen in evidence):
            return True
        if any(seen.kind == ON and seen.indicator == SCREAM for seen in evidence):
            return False
        box, knowledge = self.trail.box, self.knowledge
        has_missed = any(seen.kind == SHOT for seen in evidence)
        is_endless = any(self._open_margins()) and not self._is_bounded()
        if is_endless and (box.shorter_side > 1 or not has_missed):
            return True
        in_view = len(knowledge.safe) + len(knowledge.suspects) + _NEW_IN_VIEW
        return box.width * box.height - in_view > has_missed * max(box.width, box.height)
