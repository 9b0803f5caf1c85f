"""How likely each hazard is in each cell, given the history and the prior.

Listing answer sets takes time that is exponential in the length of the frontier. Instead:

1. The undecided cells are split into parts that no percept links.
2. clingo grounds each part, with the same encodings that give the beliefs.
3. The ground rules are compiled into a binary decision diagram, whose variables are the program's
   choices, ordered along the frontier.
4. One pass up the diagram and one pass down, in fractions, give every cell's probability.
5. Where a side may or may not cut off some cells, the diagram is weighed once for each case.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from fractions import Fraction
from functools import partial
from itertools import product
from math import prod
from typing import NamedTuple, cast

from pywumpus.caves.counting import Number, Odds, Part, split, traps_left
from pywumpus.caves.grid import Cell
from pywumpus.caves.history import ON, SHOT
from pywumpus.caves.knowledge import CLEAR, LAIR, TRAP, WUMPUS, Hazards, KnowledgeBase
from pywumpus.caves.percepts import CellRisks, Probabilities
from pywumpus.caves.vocabulary import (
    CERTAIN_PITS,
    PITTED_ROOMS,
    SCREAM,
    Cave,
    Span,
    is_within,
    read_span,
    write_span,
)
from pywumpus.core.agent import Rules
from pywumpus.core.wording import listed
from pywumpus.engine.priors import SIDE_PRIOR

LONGEST_LIKELY_SIDE = 30
UNLIKELY = 50  # How many times less likely each other length is.
FAVOURED = 5  # How many times more likely the standard size is, where a game has one.
FURTHER = 7  # How far those lengths go past the likely ones, or past what is already known.

_LIKELY_SIDES = "4..7"

MOST_SUMS = 20_000  # The limit on parts x traps left under a count, which takes a few seconds.
_LONGEST_FRACTION = 12_000  # In bits. Python refuses to print much longer numbers.

RULED_OUT = "There are no probabilities, since the percepts contradict the rule 'pitted_rooms'."

OpenEnds = tuple[tuple[bool, bool], tuple[bool, bool]]  # West and east; south and north.

# The prior, and the shapes that a cave with sides may have.
#
# A shape's weight covers everything but its pits: a larger cave has more rooms in which the wumpus
# and the gold could have stayed out of sight.
#
# Width and height are independent. A side that is shorter than the likely ones has no weight,
# unless the history leaves nothing else; then it counts as a longer one does.


class Prior(NamedTuple):
    """The chance of a trap in a cell, and the range of likely sides."""

    trap: Fraction
    shortest: int  # Of the likely sides.
    longest: int

    @classmethod
    def stated(cls, cave: Cave, rules: Rules) -> "Prior":
        """Return the prior that the rules state, with the cave's defaults for the rest."""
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
        """Tell whether the history is impossible under this prior, as only 0 or 1 can make it."""
        if 0 < self.trap < 1:
            return False
        visited = base.trail.visited
        has_sign = not visited.isdisjoint(base.knowledge.trap_sign)
        if self.trap == 0:
            return has_sign
        return not has_sign or len(visited) > 1


class Extent(NamedTuple):
    """The placings of the cave along one axis that have one length, and fit the trail alike."""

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
    """Yield the extents along one axis, for a trail that runs from `low` to `high`.

    `outer` holds the lines known to be outside, and `told` is the stated range of lengths.
    """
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
        self.margin = sorted(c for c in self._in_view if not trail.box.contains(c))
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
        """Return the weighted shapes, grouped by the sides on which they go past the trail.

        Only shapes with exactly `short_sides` sides shorter than the likely ones are included.
        """
        groups: dict[OpenEnds, list[Shape]] = {}
        in_view: dict[OpenEnds, int] = {}
        visited = len(self._base.trail.visited)
        axes = (
            [(extent, number(extent.weight)) for extent in axis]
            for axis in extents(self._base, prior)
        )
        for (across, x_weight), (up, y_weight) in product(*axes):
            too_short = [side for side in (across, up) if side.length < prior.shortest]
            if len(too_short) != short_sides:
                continue
            ends = across.open_ends, up.open_ends
            rooms = across.length * up.length
            if ends not in in_view:
                outside = sum(not self.includes(ends, cell) for cell in self.margin)
                in_view[ends] = len(self._in_view) - outside
            unseen = rooms - in_view[ends]
            places = 1 if self._has_smelt else self._hiding_places(across, up, unseen)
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
        box = self._base.trail.box
        x, y = cell
        return (
            box.west - west <= x <= box.east + east and box.south - south <= y <= box.north + north
        )

    def _hiding_places(self, across: Extent, up: Extent, unseen: int) -> int:
        """Count the rooms out of sight where the wumpus could be, given the shot's outcome."""
        if self._shot is None or self._base.cave.shot_range == 1:
            return unseen
        # Only the textbook's arrow flies out of sight, and its cave lies in just one place.
        columns, rows = (range(e.firsts[0], e.firsts[0] + e.length) for e in (across, up))
        (x, y), (dx, dy) = self._shot.cell, self._shot.direction
        in_line = 0
        while (x := x + dx) in columns and (y := y + dy) in rows:
            in_line += (x, y) not in self._in_view
        return in_line if self._has_hit else unseen - in_line


# The posterior.


class Risks(NamedTuple):
    """The chances of what would harm an agent that entered a cell."""

    trap: Number
    wumpus: Number  # The live wumpus.
    risk: Number  # The chance of either.


class Posterior(NamedTuple):
    """The probabilities after a history."""

    cells: dict[Cell, Risks]  # Every cell that may hold a hazard, but for the uncounted.
    uncounted: Sequence[Cell]  # Cells in parts too large to count; all, if there are no odds.
    shapes: Sequence[Shape] = ()  # With their probabilities, in a cave with sides.
    omitted: str = ""  # What the figures had to leave out, which makes them estimates.


class _Case(NamedTuple):
    """One way for the sides to cut through the cells in view."""

    weight: Number
    is_inside: Callable[[Cell], bool]
    shapes: Sequence[Shape]


def probabilities(base: KnowledgeBase, rules: Rules) -> Probabilities:
    """Return the posterior as `reason` gives it."""
    cave = base.cave
    prior = Prior.stated(cave, rules)
    found = posterior(base, prior)
    stated = prior.written(cave)
    terms = cave.trap_term, "wumpus", "risk"
    cells = [
        {
            "cell": list(cell),
            **dict(zip(terms, map(float, odds), strict=True)),
            "exact": None if found.omitted else dict(zip(terms, map(_written, odds), strict=True)),
        }
        for cell, odds in found.cells.items()
    ]
    notes = [base.encodings.why_no_odds]
    if prior.rules_out(base):
        notes.append(RULED_OUT)
    elif found.uncounted and base.encodings.is_verified:
        notes.append(f"{len(found.uncounted)} cells are linked in a part too large to count.")
    if found.omitted:
        notes.append(f"These figures are estimates: they leave out {found.omitted}.")
    note = " ".join(notes).strip()
    listing = cast(list[CellRisks], cells)
    return {"prior": stated, "cells": listing, "uncounted": listed(found.uncounted), "note": note}


def posterior(
    base: KnowledgeBase, prior: Prior, number: Callable[..., Number] = Fraction
) -> Posterior:
    """Return exact fractions; or, with `float` as the `number`, the same sooner and rounded."""
    knowledge = base.knowledge
    trap_prior = number(prior.trap)
    hazardous = {*knowledge.possible(TRAP), *knowledge.possible(WUMPUS)}
    if not base.encodings.is_verified or prior.rules_out(base):
        return Posterior({}, sorted(hazardous))
    parts, uncounted, by_count = split(base, knowledge.suspects)
    left = traps_left(base) or 0
    omits_count = None in by_count or len(by_count) * left > MOST_SUMS
    cases = [_Case(number(1), lambda _: True, ())]
    if base.cave.has_sides:  # Assume as few unusually short sides as the history allows.
        options = (list(_cases(base, prior, parts, number, short)) for short in range(3))
        cases = next(filter(None, options), [])
    total = sum(case.weight for case in cases)

    sums: dict[Cell, list[Number]] = defaultdict(lambda: [0, 0, 0])
    shapes = []
    for case in cases:
        odds: dict[Cell, Odds] = {}
        if by_count and not omits_count:  # Only a cave without sides has a count.
            from pywumpus.caves.counted import weigh_together  # NumPy is slow to import.

            odds = weigh_together([*filter(None, by_count)], left, trap_prior)
        if not odds:
            for part in parts:
                odds |= part.weigh(trap_prior, case.is_inside).cells
        for cell in hazardous.difference(uncounted):
            for index, chance in enumerate(risks(cell, knowledge.suspects[cell], odds)):
                sums[cell][index] += case.weight / total * chance
        scale = case.weight / total / (sum(shape.weight for shape in case.shapes) or 1)
        shapes += [Shape(across, up, weight * scale) for across, up, weight in case.shapes]
    omitted = "the stated count" if omits_count else ""
    if uncounted and len(cases) > 1:
        omitted = "what the uncounted cells show about the sides"
    cells = {cell: Risks(*sums[cell]) for cell in sorted(sums)}
    return Posterior(cells, sorted(uncounted), shapes, omitted)


def risks(cell: Cell, hazards: Hazards, weighed: Mapping[Cell, Odds]) -> Risks:
    """Return a cell's risks: from `weighed` if it is undecided, and else from what is certain."""
    odds = weighed.get(cell) or Odds(int(TRAP in hazards.certain), int(LAIR in hazards.certain), 1)
    if WUMPUS in hazards.possible:
        return Risks(odds.trap, odds.lair, odds.either)
    return Risks(odds.trap, 0, odds.trap)


def _cases(
    base: KnowledgeBase,
    prior: Prior,
    parts: Sequence[Part],
    number: Callable[..., Number],
    short_sides: int,
) -> Iterator[_Case]:
    """Yield each way for the sides to cut through the cells in view, with its weight."""
    shapes = Shapes(base)
    trap_prior = number(prior.trap)
    margin = {cell: base.knowledge.suspects.get(cell, CLEAR) for cell in shapes.margin}
    # What lies well inside the cave is equally likely in every case.
    at_a_side = [part for part in parts if not margin.keys().isdisjoint(part.cells)]
    for ends, group in shapes.by_open_ends(prior, short_sides, number).items():
        is_inside = partial(shapes.includes, ends)
        weight = sum(shape.weight for shape in group)
        for cell, hazards in margin.items():
            if hazards.certain and not is_inside(cell):
                weight = 0  # A known hazard must be in the cave.
            if TRAP not in hazards.possible and is_inside(cell):
                weight *= 1 - trap_prior
        weight *= prod(part.weigh(trap_prior, is_inside).likelihood for part in at_a_side)
        if weight:
            yield _Case(weight, is_inside, group)


def _written(chance: Number) -> str | None:
    """Write a chance as an exact fraction, or return None if that is too long to print."""
    exact = Fraction(chance)
    return str(exact) if exact.denominator.bit_length() <= _LONGEST_FRACTION else None


# The posterior from step to step, for the views of a game in progress.


class Chances(NamedTuple):
    """A cell's risks, rounded."""

    trap: float
    wumpus: float
    risk: float
    is_estimate: bool

    @classmethod
    def of(cls, exact: Risks, is_estimate: bool = False) -> "Chances":
        """Round exact risks, so that floating-point noise cannot make a certainty look doubtful."""
        trap, wumpus, risk = (round(float(chance), 10) for chance in exact)
        return cls(trap, wumpus, risk, is_estimate)


class RunningOdds:
    """Keeps the posterior up to date, by weighing again only the parts that a step changed."""

    def __init__(self, base: KnowledgeBase, prior: Prior) -> None:
        self.cells: dict[Cell, Chances] = {}
        self._base = base
        self._prior = prior
        self._was_tied = False

    @property
    def is_tied(self) -> bool:
        """Whether sides or a stated count make all the parts depend on each other."""
        return self._base.cave.has_sides or traps_left(self._base) is not None

    def weigh(self, judged: Set[Cell]) -> set[Cell]:
        """Catch up with the latest verdict, and return the cells whose odds have changed."""
        is_local = self._base.encodings.is_verified and not (self.is_tied or self._was_tied)
        fresh = self._weigh_near(judged) if is_local else self._weigh_all()
        self._was_tied = self.is_tied
        changed = {cell for cell, chances in fresh.items() if chances != self.cells.get(cell)}
        for cell in changed:
            self.cells.pop(cell, None)
            if chances := fresh[cell]:
                self.cells[cell] = chances
        return changed

    def _weigh_all(self) -> Mapping[Cell, Chances | None]:
        found = posterior(self._base, self._prior, float)
        return dict.fromkeys(self.cells) | {
            cell: Chances.of(odds, bool(found.omitted)) for cell, odds in found.cells.items()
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
                fresh[cell] = Chances.of(risks(cell, hazards, weighed))
        return fresh
