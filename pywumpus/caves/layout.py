"""Where everything in a cave is at the start. (0,0) is the south-west corner of the outer wall."""

from collections.abc import Iterator
from dataclasses import dataclass

from pywumpus.caves.grid import Cell, Pose


@dataclass(frozen=True)
class Layout:
    width: int  # With the outer walls, like the height.
    height: int
    start: Pose
    wumpus: Cell | None = None
    traps: frozenset[Cell] = frozenset()
    coins: frozenset[Cell] = frozenset()
    walls: frozenset[Cell] = frozenset()  # The inner ones.
    gun: Cell | None = None

    def is_floor(self, cell: Cell) -> bool:
        x, y = cell
        return 0 < x < self.width - 1 and 0 < y < self.height - 1 and cell not in self.walls

    def rows(self) -> Iterator[list[Cell]]:
        """Yield the cells as they are drawn: north at the top."""
        for y in reversed(range(self.height)):
            yield [(x, y) for x in range(self.width)]
