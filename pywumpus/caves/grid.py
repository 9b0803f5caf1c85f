"""Cells, facings and poses. North adds 1 to y, and east adds 1 to x."""

from typing import NamedTuple

Cell = tuple[int, int]

NORTH, EAST, SOUTH, WEST = range(4)  # Clockwise, so a right turn adds 1.
COMPASS = ("north", "east", "south", "west")
DIRECTIONS: tuple[Cell, ...] = ((0, 1), (1, 0), (0, -1), (-1, 0))
ARROWS = "^>v<"
ORIGIN: Cell = (0, 0)


class Pose(NamedTuple):
    cell: Cell
    facing: int

    def ahead(self) -> Cell:
        (x, y), (dx, dy) = self.cell, DIRECTIONS[self.facing]
        return x + dx, y + dy

    def forward(self) -> "Pose":
        return Pose(self.ahead(), self.facing)

    def turned(self, right_turns: int) -> "Pose":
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
        """Undo `relative`."""
        x, y = cell
        for _ in range(self.facing):
            x, y = y, -x
        return self.cell[0] + x, self.cell[1] + y


def neighbours(cell: Cell) -> tuple[Cell, Cell, Cell, Cell]:
    x, y = cell
    return (x, y + 1), (x + 1, y), (x, y - 1), (x - 1, y)


def distance(a: Cell, b: Cell) -> int:
    return abs(a[0] - b[0]) + abs(a[1] - b[1])
