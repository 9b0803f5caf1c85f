"""A level: the board, which never changes, and the state of the bee and the widgets, which does.

Cells are flat-topped hexagons, with odd columns half a cell lower than even ones. A widget is a
rigid piece that fills a centre cell and some of its neighbours, the arms.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, product
from string import ascii_lowercase
from typing import NamedTuple

from pywumpus.core.caches import cached
from pywumpus.core.wording import name

Cell = tuple[int, int]  # (row, column); (0, 0) is top left.

# A direction is an index into these: clockwise, and counted modulo 6.
DIRECTIONS = ("up", "up_right", "down_right", "down", "down_left", "up_left")
DIRECTION_CODES = ("U.", "UR", "DR", "D.", "DL", "UL")

_OFFSETS = (
    ((-1, 0), (-1, 1), (0, 1), (1, 0), (0, -1), (-1, -1)),  # From an even column.
    ((-1, 0), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)),  # From an odd one.
)

# By size and orientation, the directions of the arms.
ARMS = {
    3: {"vertical": {0, 3}, "slant_right": {1, 4}, "slant_left": {2, 5}},
    4: {"up": {0, 2, 4}, "down": {1, 3, 5}},
    5: {"horizontal": {1, 2, 4, 5}, "slant_left": {0, 2, 3, 5}, "slant_right": {0, 1, 3, 4}},
}

CLOCKWISE, ANTICLOCKWISE = 1, -1

MAX_SIDE = 40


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


class Widget(NamedTuple):
    """A piece of three, four or five cells."""

    size: int
    centre: Cell
    orientation: str

    @property
    def cells(self) -> frozenset[Cell]:
        return _cells(self)

    def slid(self, direction: int) -> "Widget":
        return Widget(self.size, step(self.centre, direction), self.orientation)

    def turned(self, sense: int) -> "Widget":
        shapes = ARMS[self.size]
        arms = {(arm + sense) % 6 for arm in shapes[self.orientation]}
        return Widget(self.size, self.centre, next(o for o in shapes if shapes[o] == arms))

    def reading_order(self) -> tuple[int, ...]:
        """Widgets are numbered as a map shows them: by row, and even columns before odd ones."""
        row, column = self.centre
        return row, column % 2, column


@cached(2**14)
def _cells(widget: Widget) -> frozenset[Cell]:
    arms = ARMS[widget.size][widget.orientation]
    return frozenset([widget.centre, *(step(widget.centre, arm) for arm in arms)])


def letter(index: int) -> str:
    """Return the name of a widget: a to z, then aa, ab and so on."""
    rounds, place = divmod(index, len(ascii_lowercase))
    return (letter(rounds - 1) if rounds else "") + ascii_lowercase[place]


class State(NamedTuple):
    """All that an action can change."""

    bee: Cell
    facing: int
    widgets: tuple[Widget, ...]

    @property
    def covered(self) -> frozenset[Cell]:
        return frozenset().union(*(widget.cells for widget in self.widgets))


@dataclass(frozen=True)
class Board:
    """All that no action can change."""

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
    for index, noun, cells in pieces:
        if outside := [cell for cell in cells if not board.holds(cell)]:
            yield Flaw(f"{noun} is off the board at {name_cells(outside)}", index)
        if blocked := cells & board.obstacles:
            yield Flaw(f"{noun} is on an obstacle at {name_cells(blocked)}", index)
    for (_, other, other_cells), (index, noun, cells) in combinations(pieces, 2):
        if shared := cells & other_cells:
            yield Flaw(f"{noun} overlaps {other} at {name_cells(shared)}", index)
