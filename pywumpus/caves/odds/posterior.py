"""How likely each hazard is in each cell, given the history and the prior."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from math import prod
from typing import NamedTuple

from pywumpus.caves.grid import Cell
from pywumpus.caves.odds.circuits import Number
from pywumpus.caves.odds.parts import Part, split
from pywumpus.caves.odds.prior import Prior
from pywumpus.caves.odds.shapes import Shape, Shapes
from pywumpus.caves.reasoning.slicing import SlicedFrame
from pywumpus.caves.reasoning.verdict import CLEAR, LAIR, TRAP, WUMPUS, Outlook


class Odds(NamedTuple):
    trap: Number
    wumpus: Number  # Alive.
    risk: Number  # Of either.


class Posterior(NamedTuple):
    cells: dict[Cell, Odds]  # Every cell that may hold a hazard, but for the uncounted.
    uncounted: Sequence[Cell]  # Those in parts too large to count.
    shapes: Sequence[Shape]  # With their probabilities, in a cave with sides.
    omitted: str  # What the figures had to leave out, which makes them estimates.


class _Case(NamedTuple):
    """One way for the sides to cut through the cells in view."""

    weight: Number
    is_inside: Callable[[Cell], bool]
    shapes: Sequence[Shape]


def posterior(
    frame: SlicedFrame, prior: Prior, number: Callable[..., Number] = Fraction
) -> Posterior:
    """Return exact fractions; or, with `float` as the `number`, the same sooner and rounded."""
    knowledge, trap_prior = frame.knowledge, number(prior.trap)
    parts, omits_count = split(frame)
    counted = [part for part in parts if part.is_countable]
    uncounted = sorted(cell for part in parts if not part.is_countable for cell in part.cells)
    cases = [_Case(number(1), lambda _: True, ())]
    if frame.cave.has_sides:
        cases = list(_cases(frame, prior, counted, number, admit_short=False))
        cases = cases or list(_cases(frame, prior, counted, number, admit_short=True))
    total = sum(case.weight for case in cases)

    hazardous = (knowledge.possible(TRAP) | knowledge.possible(WUMPUS)).difference(uncounted)
    sums: dict[Cell, list[Number]] = defaultdict(lambda: [0, 0, 0])
    for case in cases:
        chances: dict[tuple[str, Cell], Number] = {}
        for part in counted:
            chances |= part.weigh(trap_prior, case.is_inside).chances
        for cell in hazardous:
            trap, wumpus = hazard_chances(cell, knowledge.suspects[cell], chances)
            # Once the sides are fixed, pits and wumpus are independent. A portal excludes it.
            both = trap * wumpus if frame.cave.has_sides else 0
            for index, chance in enumerate((trap, wumpus, trap + wumpus - both)):
                sums[cell][index] += case.weight / total * chance
    shapes = []
    for case in cases:
        scale = case.weight / total / (sum(shape.weight for shape in case.shapes) or 1)
        shapes += [Shape(across, up, weight * scale) for across, up, weight in case.shapes]
    cells = {cell: Odds(*sums[cell]) for cell in sorted(sums)}
    omitted = "the stated count" if omits_count else ""
    if uncounted and len(cases) > 1:
        omitted = "what the uncounted cells show about the sides"
    return Posterior(cells, uncounted, shapes, omitted)


def hazard_chances(
    cell: Cell, outlook: Outlook, weighed: Mapping[tuple[str, Cell], Number]
) -> tuple[Number, Number]:
    """Return the chances of a trap and of the live wumpus, given the weighings of the parts."""
    trap = 1 if TRAP in outlook.certain else weighed.get((TRAP, cell), 0)
    return trap, weighed.get((LAIR, cell), 0) if WUMPUS in outlook.possible else 0


def _cases(
    frame: SlicedFrame,
    prior: Prior,
    parts: Sequence[Part],
    number: Callable[..., Number],
    admit_short: bool,
) -> Iterator[_Case]:
    shapes, trap_prior = Shapes(frame), number(prior.trap)
    margin = {cell: frame.knowledge.suspects.get(cell, CLEAR) for cell in shapes.margin}
    # What lies well inside the cave is equally likely in every case.
    at_a_side = [part for part in parts if not margin.keys().isdisjoint(part.cells)]
    for ends, group in shapes.by_open_ends(prior, admit_short, number).items():
        is_inside = partial(shapes.includes, ends)
        weight = sum(shape.weight for shape in group)
        for cell, outlook in margin.items():
            if TRAP in outlook.certain:
                weight *= is_inside(cell)
            elif TRAP not in outlook.possible and is_inside(cell):
                weight *= 1 - trap_prior
        weight *= prod(part.weigh(trap_prior, is_inside).likelihood for part in at_a_side)
        if weight:
            yield _Case(weight, is_inside, group)
