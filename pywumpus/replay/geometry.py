"""Where cells are drawn, in the units of `symbols.svg`: 100 from one row to the next."""

from typing import NamedTuple

Spot = tuple[int, int]  # Column and row on the screen; (0, 0) is top left.

CELL = 100


class Lattice(NamedTuple):
    pitch: float  # From one column to the next.
    drop: float  # How much lower odd columns lie.
    reach: float  # From a cell's centre to its east end.

    def centre(self, spot: Spot) -> tuple[float, float]:
        column, row = spot
        return column * self.pitch, row * CELL + column % 2 * self.drop

    def size(self, columns: int, rows: int) -> tuple[float, float]:
        return (columns - 1) * self.pitch + 2 * self.reach, rows * CELL + self.drop


SQUARES = Lattice(100, 0, 50)
HEXAGONS = Lattice(86.6, 50, 57.7)
