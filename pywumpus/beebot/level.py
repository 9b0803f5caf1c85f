"""A level: the board, which never changes, and the state, which does."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, product
from typing import NamedTuple

from pywumpus.beebot.hexes import Cell, name_cells
from pywumpus.beebot.widgets import Widget, letter

MAX_SIDE = 40


class State(NamedTuple):
    bee: Cell
    facing: int
    widgets: tuple[Widget, ...]

    @property
    def covered(self) -> frozenset[Cell]:
        return frozenset().union(*(widget.cells for widget in self.widgets))


@dataclass(frozen=True)
class Board:
    rows: int
    cols: int
    obstacles: frozenset[Cell] = frozenset()
    targets: frozenset[Cell] = frozenset()
    handout: bool = False  # Whether glancing pushes are forbidden, as the course's handout says.

    def cells(self) -> Iterator[Cell]:
        return product(range(self.rows), range(self.cols))

    def holds(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.rows and 0 <= cell[1] < self.cols

    def is_open(self, cell: Cell) -> bool:
        return self.holds(cell) and cell not in self.obstacles

    def is_solved(self, state: State) -> bool:
        return self.targets <= state.covered


class Flaw(NamedTuple):
    """Something that makes a state illegal."""

    cause: str
    widget: int | None  # The widget to blame, or else the bee.


def flaws(board: Board, state: State) -> Iterator[Flaw]:
    pieces: list[tuple[int | None, str, frozenset[Cell]]]
    pieces = [(None, "the bee", frozenset([state.bee]))]
    pieces += [(i, f"widget {letter(i)}", widget.cells) for i, widget in enumerate(state.widgets)]
    for index, name, cells in pieces:
        if outside := [cell for cell in cells if not board.holds(cell)]:
            yield Flaw(f"{name} is off the board at {name_cells(outside)}", index)
        if blocked := cells & board.obstacles:
            yield Flaw(f"{name} is on an obstacle at {name_cells(blocked)}", index)
    for (_, other, other_cells), (index, name, cells) in combinations(pieces, 2):
        if shared := cells & other_cells:
            yield Flaw(f"{name} overlaps {other} at {name_cells(shared)}", index)
