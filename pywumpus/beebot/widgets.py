"""Widgets: rigid pieces that fill a centre cell and some of its neighbours, the arms."""

from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

from pywumpus.beebot.hexes import Cell, step

# By size and orientation, the directions of the arms.
ARMS = {
    3: {"vertical": {0, 3}, "slant_right": {1, 4}, "slant_left": {2, 5}},
    4: {"up": {0, 2, 4}, "down": {1, 3, 5}},
    5: {"horizontal": {1, 2, 4, 5}, "slant_left": {0, 2, 3, 5}, "slant_right": {0, 1, 3, 4}},
}

CLOCKWISE, ANTICLOCKWISE = 1, -1


class Widget(NamedTuple):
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


@lru_cache(maxsize=2**14)
def _cells(widget: Widget) -> frozenset[Cell]:
    arms = ARMS[widget.size][widget.orientation]
    return frozenset([widget.centre, *(step(widget.centre, arm) for arm in arms)])


def letter(index: int) -> str:
    """Return the name of a widget: a to z, then aa, ab and so on."""
    rounds, place = divmod(index, len(ascii_lowercase))
    return (letter(rounds - 1) if rounds else "") + ascii_lowercase[place]
