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
from math import prod
from typing import NamedTuple, cast

from pywumpus.caves.beliefs import CellRisks, Probabilities
from pywumpus.caves.grid import Cell
from pywumpus.caves.odds.circuits import Number
from pywumpus.caves.odds.parts import Odds, Part, split, traps_left
from pywumpus.caves.odds.prior import Prior, Shape, Shapes
from pywumpus.caves.reasoner import CLEAR, LAIR, TRAP, WUMPUS, Hazards, KnowledgeBase
from pywumpus.core.agent import Rules
from pywumpus.core.wording import listed

MOST_SUMS = 20_000  # Parts times the traps that a count leaves. So many take a few seconds.
_LONGEST_FRACTION = 12_000  # In bits. Python refuses to print much longer numbers.

RULED_OUT = "There are no probabilities, since the percepts contradict the rule 'pitted_rooms'."


class Risks(NamedTuple):
    """The chances of what would harm an agent that entered a cell."""

    trap: Number
    wumpus: Number  # Alive.
    risk: Number  # Of either.


class Posterior(NamedTuple):
    """The probabilities after a history."""

    cells: dict[Cell, Risks]  # Every cell that may hold a hazard, but for the uncounted.
    uncounted: Sequence[Cell]  # Those in parts too large to count, or all if there are no odds.
    shapes: Sequence[Shape] = ()  # With their probabilities, in a cave with sides.
    omitted: str = ""  # What the figures had to leave out, which makes them estimates.


class _Case(NamedTuple):
    """One way for the sides to cut through the cells in view."""

    weight: Number
    is_inside: Callable[[Cell], bool]
    shapes: Sequence[Shape]


def probabilities(base: KnowledgeBase, rules: Rules) -> Probabilities:
    """Return the posterior as `reason` gives it."""
    cave, prior = base.cave, Prior.stated(base.cave, rules)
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
    knowledge, trap_prior = base.knowledge, number(prior.trap)
    hazardous = {*knowledge.possible(TRAP), *knowledge.possible(WUMPUS)}
    if not base.encodings.is_verified or prior.rules_out(base):
        return Posterior({}, sorted(hazardous))
    parts, uncounted, ladders = split(base, knowledge.suspects)
    left = traps_left(base) or 0
    omits_count = None in ladders or len(ladders) * left > MOST_SUMS
    cases = [_Case(number(1), lambda _: True, ())]
    if base.cave.has_sides:  # As few sides are shorter than the prior's as the history allows.
        options = (list(_cases(base, prior, parts, number, short)) for short in range(3))
        cases = next(filter(None, options), [])
    total = sum(case.weight for case in cases)

    sums: dict[Cell, list[Number]] = defaultdict(lambda: [0, 0, 0])
    shapes = []
    for case in cases:
        odds: dict[Cell, Odds] = {}
        if ladders and not omits_count:  # Only a cave without sides has a count.
            from pywumpus.caves.odds.counted import weigh_together  # NumPy is slow to import.

            odds = weigh_together([*filter(None, ladders)], left, trap_prior)
        for part in () if odds else parts:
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
    """Return a cell's risks, given the weighings of the parts. A decided cell is in none."""
    trap, lair, either = weighed.get(cell) or (TRAP in hazards.certain, LAIR in hazards.certain, 1)
    return Risks(+trap, +lair, either) if WUMPUS in hazards.possible else Risks(+trap, 0, +trap)


def _cases(
    base: KnowledgeBase,
    prior: Prior,
    parts: Sequence[Part],
    number: Callable[..., Number],
    short_sides: int,
) -> Iterator[_Case]:
    shapes, trap_prior = Shapes(base), number(prior.trap)
    margin = {cell: base.knowledge.suspects.get(cell, CLEAR) for cell in shapes.margin}
    # What lies well inside the cave is equally likely in every case.
    at_a_side = [part for part in parts if not margin.keys().isdisjoint(part.cells)]
    for ends, group in shapes.by_open_ends(prior, short_sides, number).items():
        is_inside = partial(shapes.includes, ends)
        weight = sum(shape.weight for shape in group)
        for cell, hazards in margin.items():
            if hazards.certain:
                weight *= is_inside(cell)
            if TRAP not in hazards.possible and is_inside(cell):
                weight *= 1 - trap_prior
        weight *= prod(part.weigh(trap_prior, is_inside).likelihood for part in at_a_side)
        if weight:
            yield _Case(weight, is_inside, group)


def _written(chance: Number) -> str | None:
    exact = Fraction(chance)
    return str(exact) if exact.denominator.bit_length() <= _LONGEST_FRACTION else None


class Chances(NamedTuple):
    """A cell's risks, rounded."""

    trap: float
    wumpus: float
    risk: float
    is_estimate: bool

    @classmethod
    def of(cls, exact: Risks, is_estimate: bool = False) -> "Chances":
        """Rounding keeps the noise of floats from making a doubt of a certainty."""
        trap, wumpus, risk = (round(float(chance), 10) for chance in exact)
        return cls(trap, wumpus, risk, is_estimate)


class RunningOdds:
    """Gives what `posterior` would, but weighs again only the parts that a verdict mentions."""

    def __init__(self, base: KnowledgeBase, prior: Prior) -> None:
        self.cells: dict[Cell, Chances] = {}
        self._base, self._prior, self._was_tied = base, prior, False

    @property
    def is_tied(self) -> bool:
        """Sides or a count that binds tie every part to every other, so all must be weighed."""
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
