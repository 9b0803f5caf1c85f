r"""The course's drawing of a board, with two lines a row and a two-character code a cell.

    /aa\__/TT\__
    \__/UL\__/XX\
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from pywumpus.beebot.hexes import DIRECTION_CODES, Cell, name_cells
from pywumpus.beebot.level import MAX_SIDE, Board, State
from pywumpus.beebot.widgets import letter
from pywumpus.core.errors import InputError, quote

OPEN, OBSTACLE, TARGET = "  ", "XX", "TT"
WIDGET_CODES = {
    "3V": (3, "vertical"),
    "3R": (3, "slant_right"),
    "3L": (3, "slant_left"),
    "4U": (4, "up"),
    "4D": (4, "down"),
    "5H": (5, "horizontal"),
    "5L": (5, "slant_left"),
    "5R": (5, "slant_right"),
}

_EDGE = "__"  # The bottom of a cell in the neighbouring column.
_SKETCH = re.compile(r"([a-z])\1")  # By custom an arm, but only the widget's code places arms.
_CODES = (OBSTACLE, TARGET, *DIRECTION_CODES, *WIDGET_CODES)
_TOO_LARGE = f"the map is over {MAX_SIDE} cells on a side", "Use a smaller board."
_LAYOUT = r"Each row is a line such as /XX\__/  \__ and then one such as \__/TT\__/  \ ."


class Mark(NamedTuple):
    code: str
    cell: Cell
    line: int | None


class Map(NamedTuple):
    rows: int
    cols: int
    marks: list[Mark]  # In reading order, and without the open cells.
    lookalikes: Sequence[Mark] = ()  # Each `xx` and `tt`, which only a widget's arm can explain.


class _Line(NamedTuple):
    row: int
    parity: int  # Of the columns that it holds.
    codes: list[str]
    number: int | None


def read_map(text: str, first_line: int | None, cols: int | None = None) -> Map:
    """Read a drawing that starts on `first_line` of its file. Errors carry only their line."""
    lines = list(islice(_read_lines(text, first_line), 2 * MAX_SIDE + 1))
    if not lines:
        raise InputError("the map has no rows", _LAYOUT, line=first_line)
    cols = cols or sum(len(line.codes) for line in lines if line.row == 0)
    marks = []
    for row, parity, codes, number in lines:
        columns = range(parity, cols, 2)
        if len(codes) != len(columns):
            raise InputError(
                f"this line has {len(codes)} cells, where {cols} columns need {len(columns)}",
                "Check the number of columns, and keep two characters in every cell.",
                line=number,
            )
        if max(row + 1, cols) > MAX_SIDE:
            raise InputError(*_TOO_LARGE, line=number)
        marks += [Mark(code, (row, c), number) for code, c in zip(codes, columns, strict=True)]
    lookalikes = [mark for mark in marks if mark.code in (OBSTACLE.lower(), TARGET.lower())]
    return Map(lines[-1].row + 1, cols, list(filter(_means_something, marks)), lookalikes)


def _read_lines(text: str, first_line: int | None) -> Iterator[_Line]:
    row, margin, wants_odd = -1, 0, False
    for offset, written in enumerate(text.split("\n")):
        number = None if first_line is None else first_line + offset
        line, indent = written.strip(), len(written) - len(written.lstrip())
        is_bare = not line.strip("\\/_ ")
        if line.startswith("/"):
            row, margin, wants_odd = row + 1, indent, True
            yield _Line(row, 0, _codes(line, 0, number), number)
        elif line.startswith("\\") and wants_odd and not (is_bare and indent >= margin + 3):
            wants_odd = False
            yield _Line(row, 1, _codes(line, 1, number), number)
        elif "\\" in line and not is_bare and not line.startswith("#"):
            # The course's program would skip it, and play a board that nobody meant.
            raise InputError("this line of the map belongs to no row", _LAYOUT, line=number)


def _codes(line: str, parity: int, number: int | None) -> list[str]:
    if len(line) // 3 > MAX_SIDE:
        raise InputError(*_TOO_LARGE, line=number)
    fields = [line[start : start + 2] for start in range(1, len(line), 3)]
    if not set(line[::3]) <= set("/\\") or not set(fields[1 - parity :: 2]) <= {_EDGE}:
        remedy = "Keep two characters in every cell, with \\__/ between cells."
        raise InputError("the cells on this line are out of step", remedy, line=number)
    # In small letters, a doubled letter sketches an arm; any other code means the same.
    return [code if _SKETCH.fullmatch(code) else code.upper() for code in fields[parity::2]]


def _means_something(mark: Mark) -> bool:
    if mark.code == OPEN or _SKETCH.fullmatch(mark.code):
        return False
    if mark.code not in _CODES:
        cause = f"unknown code {quote(mark.code)} at {name_cells([mark.cell])}"
        raise InputError(cause, f"Use two spaces or one of: {' '.join(_CODES)}", line=mark.line)
    return True


def write_map(board: Board, state: State) -> str:
    """Draw a level. A target under the bee or under a widget's centre does not show."""
    widget_codes = {shape: code for code, shape in WIDGET_CODES.items()}
    codes = {c: letter(i)[-1] * 2 for i, widget in enumerate(state.widgets) for c in widget.cells}
    codes |= dict.fromkeys(board.obstacles, OBSTACLE) | dict.fromkeys(board.targets, TARGET)
    codes |= {w.centre: widget_codes[w.size, w.orientation] for w in state.widgets}
    codes[state.bee] = DIRECTION_CODES[state.facing]

    def line(row: int, parity: int) -> str:
        cells = (
            f"/{codes.get((row, column), OPEN)}" if column % 2 == parity else f"\\{_EDGE}"
            for column in range(board.cols)
        )
        return "".join(cells) + ("\\" if (board.cols - 1) % 2 == parity else "/") + "\n"

    return "".join(line(row, parity) for row in range(board.rows) for parity in (0, 1))
