"""Cells, facings and poses. North adds 1 to y, and east adds 1 to x."""

from collections import Counter
from typing import NamedTuple

Cell = tuple[int, int]

NORTH, EAST, SOUTH, WEST = range(4)  # Clockwise, so a right turn adds 1.
COMPASS = ("north", "east", "south", "west")
DIRECTIONS: tuple[Cell, ...] = ((0, 1), (1, 0), (0, -1), (-1, 0))
ARROWS = "^>v<"
ORIGIN: Cell = (0, 0)


class Pose(NamedTuple):
    """Where someone stands, and which way they face."""

    cell: Cell
    facing: int

    def ahead(self) -> Cell:
        """Return the cell in front."""
        (x, y), (dx, dy) = self.cell, DIRECTIONS[self.facing]
        return x + dx, y + dy

    def forward(self) -> "Pose":
        """Return the pose after one step forward."""
        return Pose(self.ahead(), self.facing)

    def turned(self, right_turns: int) -> "Pose":
        """Return the pose after some right turns. A left turn counts as -1."""
        return Pose(self.cell, (self.facing + right_turns) % 4)

    def aims_at(self, target: Cell) -> bool:
        """Tell whether `target` is anywhere ahead, in a straight line."""
        (x, y), (dx, dy) = self.cell, DIRECTIONS[self.facing]
        reach = distance(self.cell, target)
        return reach > 0 and target == (x + reach * dx, y + reach * dy)

    def relative(self, cell: Cell) -> Cell:
        """Return `cell` in the frame where this pose is the origin, facing north."""
        x, y = cell[0] - self.cell[0], cell[1] - self.cell[1]
        for _ in range(self.facing):
            x, y = -y, x
        return x, y

    def absolute(self, cell: Cell) -> Cell:
        """Return the cell that `relative` would turn into `cell`."""
        x, y = cell
        for _ in range(self.facing):
            x, y = y, -x
        return self.cell[0] + x, self.cell[1] + y


class BoundingBox:
    """The smallest box around the visited cells, and how many walls were met in each line."""

    def __init__(self, start: Cell) -> None:
        self.west = self.east = start[0]
        self.south = self.north = start[1]
        self.walls_in_column: Counter[int] = Counter()
        self.walls_in_row: Counter[int] = Counter()

    @property
    def width(self) -> int:
        return 1 + self.east - self.west

    @property
    def height(self) -> int:
        return 1 + self.north - self.south

    @property
    def shorter_side(self) -> int:
        return min(self.width, self.height)

    def longer_side_with(self, cell: Cell) -> int:
        """Count the columns or rows from `cell` to the box's farthest side, both included."""
        x, y = cell
        return 1 + max(x - self.west, self.east - x, y - self.south, self.north - y)

    def add_floor(self, cell: Cell) -> None:
        """Grow the box to include a visited cell."""
        x, y = cell
        self.west, self.east = min(self.west, x), max(self.east, x)
        self.south, self.north = min(self.south, y), max(self.north, y)

    def add_wall(self, cell: Cell) -> None:
        self.walls_in_column[cell[0]] += 1
        self.walls_in_row[cell[1]] += 1

    def contains(self, cell: Cell) -> bool:
        x, y = cell
        return self.west <= x <= self.east and self.south <= y <= self.north

    def walls_in_line(self, cell: Cell) -> int:
        """Count the known walls in the column or row by which `cell` lies outside the box.

        Return 0 if the cell is inside the box.
        """
        x, y = cell
        if not self.west <= x <= self.east:
            return self.walls_in_column.get(x, 0)
        if not self.south <= y <= self.north:
            return self.walls_in_row.get(y, 0)
        return 0


def neighbours(cell: Cell) -> tuple[Cell, Cell, Cell, Cell]:
    x, y = cell
    return (x, y + 1), (x + 1, y), (x, y - 1), (x - 1, y)


def distance(a: Cell, b: Cell) -> int:
    """Return the Manhattan distance."""
    return abs(a[0] - b[0]) + abs(a[1] - b[1])


def put(cells: set[Cell], cell: Cell, belongs: bool) -> None:
    """Add a cell to a set if it belongs there, and otherwise take it out."""
    if belongs:
        cells.add(cell)
    else:
        cells.discard(cell)
