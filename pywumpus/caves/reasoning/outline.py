"""The box around the agent's trail, from which planners guess where the outer wall is."""

from collections import Counter

from pywumpus.caves.grid import Cell


class Outline:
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
        x, y = cell
        return 1 + max(x - self.west, self.east - x, y - self.south, self.north - y)

    def add_floor(self, cell: Cell) -> None:
        x, y = cell
        self.west, self.east = min(self.west, x), max(self.east, x)
        self.south, self.north = min(self.south, y), max(self.north, y)

    def add_wall(self, cell: Cell) -> None:
        self.walls_in_column[cell[0]] += 1
        self.walls_in_row[cell[1]] += 1

    def walls_in_line(self, cell: Cell) -> int | None:
        """Count the walls found along the side of the box that `cell` is past; None inside it."""
        x, y = cell
        if not self.west <= x <= self.east:
            return self.walls_in_column.get(x, 0)
        if not self.south <= y <= self.north:
            return self.walls_in_row.get(y, 0)
        return None
