"""A maze as rows of symbols: a scenario's `map`, or the course's framed drawing."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from pywumpus.core.cells import name
from pywumpus.core.errors import InputError, quote
from pywumpus.core.rows import Row, common_width
from pywumpus.maze.grid import Cell
from pywumpus.maze.layout import Layout

WALL, ENTRANCE, UNDEALT, VISITED, AGENT = "#", "E", ".", "-", "*"
COURSE_WALL = "WW"

_SYMBOLS = {WALL, ENTRANCE, UNDEALT, VISITED, *"0123456789"}
_BORDER = re.compile(r"\s*+Y?\s*+\+(-+)\+\s*", re.IGNORECASE)
_FRAMED_ROW = re.compile(r"\s*+([0-9]{0,4})\s*+\|(.*)\|\s*+")
_SYMBOL = re.compile(rf"(\{AGENT}?)(.)")


class Mark(NamedTuple):
    """One square, and the line that placed it."""

    cell: Cell
    symbol: str
    line: int | None


def is_map(lines: Sequence[Row]) -> bool:
    """Tell whether a file is a maze's drawing, and so not another game's file."""
    text = "".join(line.text for line in lines).upper()
    only_symbols = set("".join(text.replace(COURSE_WALL, WALL).split())) <= {*_SYMBOLS, AGENT}
    return _is_framed(lines) or (only_symbols and (ENTRANCE in text or COURSE_WALL in text))


def read_map(rows: Sequence[Row]) -> Layout:
    """Read rows of symbols, framed or not. Errors give a line, and leave the file to the caller."""
    width = None
    if _is_framed(rows):
        rows, width = _unframe(rows)
    _refuse_long_amounts(rows)
    texts = [row.text.upper().replace(COURSE_WALL, WALL) for row in rows]
    width = common_width(rows, [len("".join(t.replace(AGENT, "").split())) for t in texts], width)
    marks = [
        _read_mark((x, y), agent, symbol, row.line)
        for y, (row, text) in enumerate(zip(rows, texts, strict=True))
        for x, (agent, symbol) in enumerate(_SYMBOL.findall("".join(text.split())))
    ]
    squares = [mark for mark in marks if mark.symbol != WALL]
    return assemble(squares, width, len(rows), f"Mark one square as {ENTRANCE}.", rows[0].line)


def assemble(
    squares: Sequence[Mark], width: int, height: int, how_to_enter: str, line: int | None
) -> Layout:
    """Return the maze of `squares`, which begin on `line` and must include just one entrance."""
    entrances = [mark for mark in squares if mark.symbol == ENTRANCE]
    if not entrances:
        raise InputError("the maze has no entrance", how_to_enter, line=line)
    first, *others = entrances
    if others:
        cause = f"there is a second entrance, at {name(others[0].cell)}"
        raise InputError(cause, f"Keep it or the one at {name(first.cell)}.", line=others[0].line)
    money = {mark.cell: int(mark.symbol) for mark in squares if mark.symbol.isdigit()}
    return Layout(width, height, first.cell, frozenset(mark.cell for mark in squares), money)


def format_map(layout: Layout, money: Mapping[Cell, int]) -> str:
    """Return the `map` of a scenario."""
    symbols = {square: str(money.get(square, UNDEALT)) for square in layout.squares}
    symbols[layout.entrance] = ENTRANCE
    return "".join(
        "".join(symbols.get((x, y), WALL) for x in range(layout.width)) + "\n"
        for y in range(layout.height)
    )


def _refuse_long_amounts(rows: Sequence[Row]) -> None:
    """Where spaces part the cells, `10` is one amount, and must not pass for two squares."""
    if any(len(row.text.split()) > 1 for row in rows):
        for text, line in rows:
            if amount := re.search(r"[0-9]{2,}", text):
                remedy = "A square holds $0 to $9; put a space between two squares."
                raise InputError(f"{quote(amount[0])} has more than one digit", remedy, line=line)


def _is_framed(lines: Iterable[Row]) -> bool:
    """Tell whether the lines hold the course's frame, or what is left of one."""
    return any(_BORDER.fullmatch(text) or _is_numbered_row(text) for text, _ in lines)


def _is_numbered_row(text: str) -> bool:
    row = _FRAMED_ROW.fullmatch(text)
    return bool(row and row[1])


def _unframe(lines: Sequence[Row]) -> tuple[list[Row], int]:
    """Return the rows between the borders, and the cells that each should have."""
    borders = [index for index, line in enumerate(lines) if _BORDER.fullmatch(line.text)]
    if len(borders) > 2:
        number = lines[borders[2]].line
        raise InputError("a second drawing starts here", "Keep one maze a file.", line=number)
    if len(borders) < 2 or borders[1] == borders[0] + 1:
        remedy = "Its rows belong between two borders such as '+----+'."
        raise InputError("the drawing is cut off", remedy, line=lines[-1].line)
    top, bottom = borders
    for text, number in (*lines[:top], *lines[bottom:]):
        if _is_numbered_row(text):
            raise InputError("this row is outside the borders", "Move it inside.", line=number)
    rows = []
    for y, (text, number) in enumerate(lines[top + 1 : bottom]):
        row = _FRAMED_ROW.fullmatch(text)
        if row is None:
            remedy = f"Write its number, then its cells between bars: '{y % 10}| 5WW 0|'."
            raise InputError(f"{quote(text)} is not a row of the drawing", remedy, line=number)
        if row[1] and int(row[1]) not in (y, y % 10):
            remedy = "Look for a row that is missing, repeated or out of order."
            raise InputError(f"row {y} is numbered {row[1]}", remedy, line=number)
        rows.append(Row(row[2], number))
    return rows, lines[top].text.count("-") // 2


def _read_mark(cell: Cell, agent: str, symbol: str, line: int | None) -> Mark:
    if agent and symbol != ENTRANCE:
        cause = f"the agent is drawn at {name(cell)}, which is not marked as the entrance"
        raise InputError(cause, "Give the maze as it is before a game, with '*E'.", line=line)
    symbol = "0" if symbol == VISITED else symbol
    if symbol not in _SYMBOLS:
        remedy = "Use # or WW for a wall, E for the entrance, a digit for money, or . for a square."
        raise InputError(f"unknown map symbol {quote(symbol)} at {name(cell)}", remedy, line=line)
    return Mark(cell, symbol, line)
