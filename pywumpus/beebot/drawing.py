"""BeeBot's board as a text picture of hexagons."""

from pywumpus.beebot.rules import DIRECTION_CODES, BeeState, Cell, HexBoard, letter
from pywumpus.core.scene import Picture, Span

_PITCH = 4  # Characters from one column to the next: a slanted edge, and three inside.
_MARGIN = 3  # For the numbers of the rows.
_COLOURS = ("cyan", "magenta", "blue", "red", "bright_cyan", "bright_magenta")
_OBSTACLE, _BEE, _TARGET, _FRAME = "bright_black", "bold yellow", "bold green", "dim"

_LEGEND = (
    (("@UR", _BEE), "bee, and its facing"),
    (("A", f"bold {_COLOURS[0]}"), "widget's centre"),
    (("a", f"bold {_COLOURS[0]}"), "its arms"),
    (("*", _TARGET), "target"),
    (("###", _OBSTACLE), "obstacle"),
)


def draw(title: str, board: HexBoard, state: BeeState) -> Picture:
    width = _MARGIN + _PITCH * board.cols + 1
    canvas: list[list[Span]] = [[(" ", "")] * width for _ in range(2 * board.rows + 3)]

    def write(y: int, x: int, text: str, style: str) -> None:
        canvas[y][x : x + len(text)] = [(character, style) for character in text]

    pieces = _pieces(board, state)
    for cell in board.cells():
        row, column = cell
        y, x = 2 + 2 * row + column % 2, _MARGIN + _PITCH * column
        write(0, x + 1, f"{column:>2}", _FRAME)
        write(2 + 2 * row, 0, f"{row:>2}", _FRAME)
        write(y - 1, x + 1, "___", _FRAME)
        write(y, x, "/   \\", _FRAME)
        write(y + 1, x, "\\___/", _FRAME)
        if cell in pieces:
            write(y, x + 1, *pieces[cell])
        if cell in board.targets:  # Beside whatever stands on it.
            write(y, x + (1 if cell in pieces else 2), "*", _TARGET)
    return Picture(title, canvas, _LEGEND, player="bee")


def _pieces(board: HexBoard, state: BeeState) -> dict[Cell, Span]:
    """Return the text for each cell that holds an obstacle, a widget or the bee."""
    pieces = dict.fromkeys(board.obstacles, ("###", _OBSTACLE))
    for index, widget in enumerate(state.widgets):
        name = f" {letter(index)}"
        style = f"bold {_COLOURS[index % len(_COLOURS)]}"
        pieces |= dict.fromkeys(widget.cells, (name, style))
        pieces[widget.centre] = name.upper(), style
    pieces[state.bee] = f"@{DIRECTION_CODES[state.facing].rstrip('.')}", _BEE
    return pieces
