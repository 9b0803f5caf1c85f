"""A quick guess at the size of a cave, from the prior and the bumps alone. It proves nothing."""

from pywumpus.caves.grid import Cell
from pywumpus.caves.odds.prior import Extent, Prior, extents
from pywumpus.caves.reasoner import KnowledgeBase


class Survey:
    def __init__(self, base: KnowledgeBase, prior: Prior) -> None:
        self._base, self._prior = base, prior
        self._surveyed: object = None

    def chance_of_prize(self, cell: Cell) -> float:
        """Return how likely a cell in view is to hold a thing that has not been found yet."""
        self._update()
        inside = self._columns.get(cell[0], 1) * self._rows.get(cell[1], 1)
        return inside / max(1, self._rooms - len(self._base.trail.visited))

    def _update(self) -> None:
        box, known = self._base.trail.box, self._base.knowledge
        state = box.width, box.height, len(known.outer_columns), len(known.outer_rows)
        if state != self._surveyed:
            self._surveyed = state
            across, up = extents(self._base, self._prior)
            width, west, east = _means(across)
            height, south, north = _means(up)
            self._rooms = width * height
            self._columns = {box.west - 1: west, box.east + 1: east}
            self._rows = {box.south - 1: south, box.north + 1: north}


def _means(axis: list[Extent]) -> tuple[float, float, float]:
    """Return the mean length, and the chances that the cave goes on past each end of the trail."""
    total = length = before = after = 0.0
    for extent in axis:
        weight = float(extent.weight)
        total += weight
        length += weight * extent.length
        before += weight * extent.open_ends[0]
        after += weight * extent.open_ends[1]
    return length / total, before / total, after / total
