"""Rough odds for cells that clingo leaves undecided. They rank options, and prove nothing."""

from collections.abc import Mapping, Set
from itertools import product
from math import prod

from pywumpus.caves.grid import BoundingBox, Cell, neighbours
from pywumpus.caves.reasoner import TRAP, CaveReasoner

NARROWEST_CAVE = 4  # In inner cells, by the lab's rules.

_TRAP_PRIOR = 0.15
_INNER_WALL = 0.03
_GROWTH = 0.6  # How much less likely a cave is for each further row or column.
_TOO_NARROW = 0.01
_MARGINS = 7
_ROUNDS = 10


def floor_chances(reasoner: CaveReasoner) -> dict[Cell, float]:
    """Return, for each cell that may hold a trap, how likely it is to be plain floor."""
    knowledge = reasoner.knowledge
    certain = knowledge.certain(TRAP)
    inside = _inside_chances(reasoner.trail.box, knowledge.possible(TRAP) - certain)
    prior = {cell: _TRAP_PRIOR * chance for cell, chance in inside.items()}
    return dict.fromkeys(certain, 0.0) | {
        cell: (1 - trap) * (inside[cell] - prior[cell]) / (1 - prior[cell])
        for cell, trap in _trap_chances(reasoner, prior).items()
    }


def _inside_chances(box: BoundingBox, cells: Set[Cell]) -> dict[Cell, float]:
    """Return how likely each cell is to be no wall, before its signs are considered."""
    west, east, south, north = (
        box.west - 1,
        box.east + 1,
        box.south - 1,
        box.north + 1,
    )
    columns = _open_sides(west, east, box.walls_in_column)
    rows = _open_sides(south, north, box.walls_in_row)
    return {(x, y): columns.get(x, 1) * rows.get(y, 1) * (1 - _INNER_WALL) for x, y in cells}


def _open_sides(low: int, high: int, walls_in: Mapping[int, int]) -> dict[int, float]:
    """Return how likely the cave is to go on past each of two opposite sides of the trail."""
    seen = high - low - 1
    # Walls found along a side were mere inner walls, if the cave goes on there.
    below, above = (_INNER_WALL ** min(walls_in.get(side, 0), 9) for side in (low, high))
    total = open_below = open_above = 0.0
    for under, over in product(range(_MARGINS), repeat=2):
        side = under + seen + over
        weight = _GROWTH ** (under + over) / side * (_TOO_NARROW if side < NARROWEST_CAVE else 1)
        weight *= (below if under else 1) * (above if over else 1)
        total += weight
        open_below += weight * bool(under)
        open_above += weight * bool(over)
    return {low: open_below / total, high: open_above / total}


def _trap_chances(reasoner: CaveReasoner, prior: dict[Cell, float]) -> dict[Cell, float]:
    """Share the blame for each sign among the cells beside it, by belief propagation."""
    knowledge = reasoner.knowledge
    signs, certain = knowledge.trap_sign & reasoner.trail.visited, knowledge.certain(TRAP)
    sensors_of = {
        cell: [s for s in neighbours(cell) if s in signs and certain.isdisjoint(neighbours(s))]
        for cell in prior
    }
    blame = {(sensor, cell): 1.0 for cell, sensors in sensors_of.items() for sensor in sensors}

    def chance(cell: Cell, ignoring: Cell | None = None) -> float:
        odds = prior[cell] * prod(blame[s, cell] for s in sensors_of[cell] if s != ignoring)
        return odds / (odds + 1 - prior[cell])

    for _ in range(_ROUNDS):
        for sensor, cell in sorted(blame):
            others = [other for other in neighbours(sensor) if other != cell and other in prior]
            all_innocent = prod(1 - chance(other, ignoring=sensor) for other in others)
            blame[sensor, cell] = 1 / max(1 - all_innocent, 1e-6)
    return {cell: chance(cell) for cell in prior}
