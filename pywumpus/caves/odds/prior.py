"""What is believed before the first step, and the shapes that a cave with sides may then have.

A shape is weighed here by all but its pits: a larger cave has more rooms in which the wumpus and
the gold could have stayed out of sight.

Width and height are independent. A side that is shorter than the likely ones has no weight, unless
the history leaves nothing else; then it counts as a longer one does.
"""

from collections.abc import Callable, Iterator, Set
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from pywumpus.caves.grid import Cell
from pywumpus.caves.history import ON, SHOT
from pywumpus.caves.odds.circuits import Number
from pywumpus.caves.reasoner import LAIR, KnowledgeBase
from pywumpus.caves.told import CERTAIN_PITS, PITTED_ROOMS, Span, is_within, read_span, write_span
from pywumpus.caves.vocabulary import SCREAM, Cave
from pywumpus.core.agent import Rules
from pywumpus.core.priors import SIDE_PRIOR

LONGEST_LIKELY_SIDE = 30
UNLIKELY = 50  # How many times less likely each other length is.
FAVOURED = 5  # How many times more likely the standard size is, where a game has one.
FURTHER = 7  # How far those lengths go past the likely ones, or past what is already known.

_LIKELY_SIDES = "4..7"

OpenEnds = tuple[tuple[bool, bool], tuple[bool, bool]]  # West and east; south and north.


class Prior(NamedTuple):
    """The chance of a trap in a cell, and the range of likely sides."""

    trap: Fraction
    shortest: int  # Of the likely sides.
    longest: int

    @classmethod
    def stated(cls, cave: Cave, rules: Rules) -> "Prior":
        shortest, longest = read_span(rules.get(SIDE_PRIOR, _LIKELY_SIDES))
        usual = CERTAIN_PITS[rules[PITTED_ROOMS]] if PITTED_ROOMS in rules else cave.trap_prior
        trap = Fraction(rules.get(f"{cave.trap}_prior", usual))
        return cls(trap, shortest or 1, longest or LONGEST_LIKELY_SIDE)

    def written(self, cave: Cave) -> dict[str, int | str]:
        """Return the prior as `reason --json` gives it."""
        keys: dict[str, int | str] = {f"{cave.trap}_prior": str(self.trap)}
        if cave.has_sides:
            keys[SIDE_PRIOR] = write_span((self.shortest, self.longest))
        return keys

    def rules_out(self, base: KnowledgeBase) -> bool:
        """Tell whether a history has no chance at all, which takes a prior of 0 or 1."""
        if 0 < self.trap < 1:
            return False
        visited = base.trail.visited
        has_sign = not visited.isdisjoint(base.knowledge.trap_sign)
        if self.trap == 0:
            return has_sign
        return not has_sign or len(visited) > 1


class Extent(NamedTuple):
    """Some ways for the cave to lie along one axis, which the trail cannot tell apart."""

    length: int
    firsts: range  # Where its first room may be.
    open_ends: tuple[bool, bool]  # Whether it goes on before the trail's box, and after it.
    weight: Fraction


def extents(base: KnowledgeBase, prior: Prior) -> tuple[list[Extent], list[Extent]]:
    """Return how the cave may lie from west to east, and from south to north."""
    box, known, told = base.trail.box, base.knowledge, base.trail.premises
    axes = (
        (box.west, box.east, known.outer_columns, (told.min_width, told.max_width)),
        (box.south, box.north, known.outer_rows, (told.min_height, told.max_height)),
    )
    across, up = (list(_along(*axis, prior, base.cave.starts_in_corner)) for axis in axes)
    return across, up


def _along(
    low: int,
    high: int,
    outer: Set[int],
    told: Span,
    prior: Prior,
    is_anchored: bool,
) -> Iterator[Extent]:
    seen = high - low + 1
    least = max(seen, told[0] or 1)
    for length in range(least, max(least, prior.longest) + FURTHER + 1):
        if not is_within(length, told):
            continue
        rarity = 1 if prior.shortest <= length <= prior.longest else UNLIKELY
        spare = length - seen
        placings = {
            (False, spare > 0): range(low, low + 1),
            (spare > 0, False): range(low - spare, low - spare + 1),
            (True, True): range(low - spare + 1, low),
        }
        for (before, after), firsts in placings.items():
            if firsts and not (before and low - 1 in outer) and not (after and high + 1 in outer):
                # Unless it is the corner, the start is as likely to be in one room as another.
                weight = Fraction(len(firsts), rarity * (1 if is_anchored else length))
                yield Extent(length, firsts, (before, after), weight)


class Shape(NamedTuple):
    """A width and a height, with where they may lie."""

    across: Extent
    up: Extent
    weight: Number

    @property
    def rooms(self) -> int:
        return self.across.length * self.up.length


class Shapes:
    """The shapes that fit one history."""

    def __init__(self, base: KnowledgeBase) -> None:
        self._base = base
        trail, knowledge = base.trail, base.knowledge
        self._in_view = knowledge.safe | knowledge.suspects.keys()
        self.margin = sorted(c for c in self._in_view if trail.box.walls_in_line(c) is not None)
        self._has_smelt = bool(knowledge.possible(LAIR))
        on = {seen.indicator: seen.cell for seen in trail.observations if seen.kind == ON}
        self._has_hit = SCREAM in on
        self._shot = next((seen for seen in trail.wumpus_evidence if seen.kind == SHOT), None)
        self._unfound = sum(thing not in on for thing in trail.lying)
        start = base.cave.start.cell
        self._found = sum(on.get(thing, start) != start for thing in trail.lying)

    def by_open_ends(
        self, prior: Prior, short_sides: int, number: Callable[..., Number]
    ) -> dict[OpenEnds, list[Shape]]:
        """Group the shapes that have so many short sides by which cells in view they include."""
        groups: dict[OpenEnds, list[Shape]] = {}
        in_view: dict[OpenEnds, int] = {}
        visited = len(self._base.trail.visited)
        axes = (
            [(extent, number(extent.weight)) for extent in axis]
            for axis in extents(self._base, prior)
        )
        for (across, x_weight), (up, y_weight) in product(*axes):
            if (across.length < prior.shortest) + (up.length < prior.shortest) != short_sides:
                continue
            ends, rooms = (across.open_ends, up.open_ends), across.length * up.length
            if ends not in in_view:
                outside = sum(not self.includes(ends, cell) for cell in self.margin)
                in_view[ends] = len(self._in_view) - outside
            places = (
                1 if self._has_smelt else self._hiding_places(across, up, rooms - in_view[ends])
            )
            if ways := places * (rooms - visited) ** self._unfound:
                if across.length == up.length == self._base.cave.standard_side:
                    ways *= FAVOURED
                out_of = (rooms - 1) ** (1 + self._found + self._unfound)
                shape = Shape(across, up, x_weight * y_weight * ways / out_of)
                groups.setdefault(ends, []).append(shape)
        return groups

    def includes(self, ends: OpenEnds, cell: Cell) -> bool:
        """Tell whether a cell in view is a room, when the cave goes on past just these ends."""
        (west, east), (south, north) = ends
        box, (x, y) = self._base.trail.box, cell
        return (
            box.west - west <= x <= box.east + east and box.south - south <= y <= box.north + north
        )

    def _hiding_places(self, across: Extent, up: Extent, unseen: int) -> int:
        """Count the rooms out of sight where the wumpus would have met the shot as it did."""
        if self._shot is None or self._base.cave.shot_range == 1:
            return unseen
        # Only the textbook's arrow flies out of sight, and its cave lies in just one place.
        columns, rows = (range(e.firsts[0], e.firsts[0] + e.length) for e in (across, up))
        (x, y), (dx, dy) = self._shot.cell, self._shot.direction
        in_line = 0
        while (x := x + dx) in columns and (y := y + dy) in rows:
            in_line += (x, y) not in self._in_view
        return in_line if self._has_hit else unseen - in_line
