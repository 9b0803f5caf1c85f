"""A lower bound on the cost that remains, for A*.

Any plan is also a plan for a pattern, in which moving one of the other widgets is a plain walk.
So it costs at least the pattern's entry plus the surcharges of the other widgets. The heuristic is
the largest such sum over all patterns of one size. It is consistent, as each sum is.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from pywumpus.beebot.solving.budget import Budget
from pywumpus.beebot.solving.covers import Cover
from pywumpus.beebot.solving.patterns import pattern_table, strides, surcharges, table_size
from pywumpus.beebot.solving.space import Space, Track

# For one layout of the widgets: a table, the index of spot 0 in it, and the cost to add.
Lookup = tuple[list[int], int, int]


class _Pattern(NamedTuple):
    """Some widgets, whose cost is looked up together."""

    widgets: tuple[int, ...]
    tracks: tuple[Track, ...]
    goals: frozenset[Cover]  # The covers, as far as they concern these widgets.


class Heuristic:
    """From the patterns that keep the bee and `size` widgets."""

    def __init__(self, space: Space, covers: Sequence[Cover], size: int) -> None:
        self._space, self._covers = space, covers
        # In this order, widgets that share a track give equal patterns, which share a table.
        order = sorted(range(len(space.tracks)), key=lambda w: space.tracks.index(space.tracks[w]))
        patterns = map(self._pattern, combinations(order, size))
        self._patterns = [p for p in patterns if (None,) * size not in p.goals]
        self._tables: list[tuple[list[int], list[tuple[int, int]]]] = []
        self._surcharges: list[list[int]] = []

    @property
    def entries(self) -> int:
        """How large the tables are, or would be."""
        distinct = {(pattern.tracks, pattern.goals) for pattern in self._patterns}
        return sum(table_size(self._space, tracks) for tracks, _ in distinct)

    def build(self, budget: Budget) -> None:
        built: dict[tuple[object, ...], list[int]] = {}
        for widgets, tracks, goals in self._patterns:
            if (tracks, goals) not in built:
                built[tracks, goals] = pattern_table(self._space, tracks, goals, budget)
            steps = list(zip(widgets, strides(self._space, tracks), strict=True))
            self._tables.append((built[tracks, goals], steps))
        for widget, track in enumerate(self._space.tracks):
            ends = {cover[widget] for cover in self._covers}
            places = [place for place in range(len(track)) if place in ends or None in ends]
            self._surcharges.append(surcharges(track, places))

    def lookups(self, places: Sequence[int]) -> list[Lookup]:
        """Return where to find the estimates for these places, wherever the bee is."""
        extras = [costs[place] for costs, place in zip(self._surcharges, places, strict=False)]
        lookups, total = [], sum(extras)
        for table, steps in self._tables:
            first, others = 0, total
            for widget, stride in steps:
                first += places[widget] * stride
                others -= extras[widget]
            lookups.append((table, first, others))
        return lookups

    def _pattern(self, widgets: tuple[int, ...]) -> _Pattern:
        goals = frozenset(tuple(cover[w] for w in widgets) for cover in self._covers)
        return _Pattern(widgets, tuple(self._space.tracks[w] for w in widgets), goals)
