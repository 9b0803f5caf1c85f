"""The canonical form of questions that differ only in where and when they arose.

Unless a size is stated, the rules ask only whether cells are near each other, in line or past one
another, and which step came first. So one proof serves every question that looks the same once its
steps are renumbered and the gaps between its distant cells are closed up.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from pywumpus.caves.grid import Cell
from pywumpus.caves.history import Observation, Premises
from pywumpus.caves.vocabulary import Cave

_FAR = 4  # At this distance, two cells' neighbours are not beside each other.


class Question(NamedTuple):
    """Some observations, and the cell that a proof is about."""

    centre: Cell
    observations: tuple[Observation, ...]
    premises: Premises


def canonical(cave: Cave, question: Question) -> Question:
    """Return the one question that stands for all like it, with observations in the same order."""
    centre, observations, premises = question
    if any((premises.min_width, premises.max_width, premises.min_height, premises.max_height)):
        return question
    cells = [centre, *(seen.cell for seen in observations)]
    corner = cave.start.cell if cave.starts_in_corner else None  # The rules name it.
    columns, rows = (
        _closed_up([cell[axis] for cell in cells], corner and corner[axis]) for axis in (0, 1)
    )
    steps = {seen.step for seen in observations} | {premises.slain}
    rank = {step: n for n, step in enumerate(sorted(s for s in steps if s is not None))}
    moved: Sequence[Cell] = [(columns[x], rows[y]) for x, y in cells]
    return Question(
        moved[0],
        tuple(
            seen._replace(step=rank[seen.step], cell=cell)
            for seen, cell in zip(observations, moved[1:], strict=True)
        ),
        premises if premises.slain is None else premises._replace(slain=rank[premises.slain]),
    )


def _closed_up(coordinates: Iterable[int], fixed: int | None) -> dict[int, int]:
    ordered = sorted({*coordinates} if fixed is None else {*coordinates, fixed})
    moved = {ordered[0]: 0}
    for before, after in pairwise(ordered):
        moved[after] = moved[before] + min(after - before, _FAR)
    shift = 0 if fixed is None else fixed - moved[fixed]
    return {old: new + shift for old, new in moved.items()}
