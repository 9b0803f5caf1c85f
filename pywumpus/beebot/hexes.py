"""Flat-topped hexagons, with odd columns half a cell lower than even ones."""

from collections.abc import Iterable

from pywumpus.core.cells import name

Cell = tuple[int, int]  # (row, column); (0, 0) is top left.

# A direction is an index into these: clockwise, and counted modulo 6.
DIRECTIONS = ("up", "up_right", "down_right", "down", "down_left", "up_left")
DIRECTION_CODES = ("U.", "UR", "DR", "D.", "DL", "UL")

_OFFSETS = (
    ((-1, 0), (-1, 1), (0, 1), (1, 0), (0, -1), (-1, -1)),  # From an even column.
    ((-1, 0), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)),  # From an odd one.
)


def step(cell: Cell, direction: int) -> Cell:
    row, column = cell
    down, right = _OFFSETS[column % 2][direction % 6]
    return row + down, column + right


def distance(first: Cell, second: Cell) -> int:
    """Return the fewest steps between two cells of an empty board."""
    across = second[1] - first[1]
    down = (second[0] - second[1] // 2) - (first[0] - first[1] // 2)  # Along a slanted axis.
    return max(abs(across), abs(down), abs(across + down))


def name_cells(cells: Iterable[Cell]) -> str:
    return ", ".join(map(name, sorted(cells)))
