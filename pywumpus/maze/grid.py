"""Cells and directions. (0,0) is the top left; x runs east and y south."""

from collections.abc import Container

Cell = tuple[int, int]

# In the order in which the course's sensor lists them.
DIRECTIONS: dict[str, Cell] = {"north": (0, -1), "south": (0, 1), "west": (-1, 0), "east": (1, 0)}
DIAGONALS: tuple[Cell, ...] = ((-1, -1), (1, -1), (-1, 1), (1, 1))


def neighbours(cell: Cell) -> tuple[Cell, Cell, Cell, Cell]:
    """Return the four cells beside `cell`, in the order of `DIRECTIONS`."""
    x, y = cell
    return (x, y - 1), (x, y + 1), (x - 1, y), (x + 1, y)


def ahead(cell: Cell, direction: Cell, steps: int = 1) -> Cell:
    return cell[0] + steps * direction[0], cell[1] + steps * direction[1]


def completes_block(cell: Cell, squares: Container[Cell]) -> bool:
    """Tell whether `cell` and three of `squares` make a 2 x 2 block, as only rooms have."""
    x, y = cell
    for dx, dy in DIAGONALS:
        if (x + dx, y + dy) in squares and (x + dx, y) in squares and (x, y + dy) in squares:
            return True
    return False
