"""A maze's layout, and its two written forms: a drawing, and the course's `square/3` facts."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pywumpus.core.errors import InputError, look_up, quote
from pywumpus.core.io.rows import Row, common_width
from pywumpus.core.limits import MAX_SIDE
from pywumpus.core.seeds import stream
from pywumpus.core.wording import name
from pywumpus.maze.rules import AMOUNTS, MONEY_CHANCE, Cell, neighbours

WALL, ENTRANCE, UNDEALT, VISITED, AGENT = "#", "E", ".", "-", "*"
COURSE_WALL = "WW"

_SYMBOLS = {WALL, ENTRANCE, UNDEALT, VISITED, *"0123456789"}
_BORDER = re.compile(r"\s*+Y?\s*+\+(-+)\+\s*", re.IGNORECASE)
_FRAMED_ROW = re.compile(r"\s*+([0-9]{0,4})\s*+\|(.*)\|\s*+")
_SYMBOL = re.compile(rf"(\{AGENT}?)(.)")

_STATUSES = {"entrance": ENTRANCE, "unknown": UNDEALT}

_COMMENT = re.compile(r"%.*|/\*(?s:.*?)(?:\*/|\Z)")
_OPENING = re.compile(r"\bsquare\s*\(\s*-?[0-9]", re.IGNORECASE)
_CLAUSE = re.compile(r"[^.\s][^.]*\.?")
_FACT = re.compile(
    r"""square\s*\(\s*(-?[0-9]{1,9})\s*,\s*(-?[0-9]{1,9})\s*,\s*['"]?(\w+)['"]?\s*\)\s*\.""",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Layout:
    """A maze: its squares, its entrance and its money."""

    width: int
    height: int
    entrance: Cell
    squares: frozenset[Cell]  # The entrance among them. Every other cell is a wall.
    drawn_money: Mapping[Cell, int]  # For the squares whose money a map gives.

    def deal(self, seed: int | None) -> dict[Cell, int]:
        """Return fresh money for every square but the entrance."""
        random = stream(seed, "money")
        return {
            square: random.choice(AMOUNTS) if random.random() < MONEY_CHANCE else 0
            for square in sorted(self.squares - {self.entrance})
        }

    def cut_off(self) -> frozenset[Cell]:
        """Return the squares that no walk from the entrance reaches."""
        left, reached = set(self.squares - {self.entrance}), [self.entrance]
        for square in reached:
            beside = left.intersection(neighbours(square))
            left -= beside
            reached += beside
        return frozenset(left)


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


def is_square_facts(text: str) -> bool:
    return _OPENING.search(text) is not None


def read_square_facts(text: str) -> Layout:
    """Read the facts. Errors give a line, and leave the file to the caller."""
    marks: dict[Cell, Mark] = {}
    for clause, line in _clauses(text):
        mark = _read_fact(clause, line)
        earlier = marks.setdefault(mark.cell, mark)
        if earlier.symbol != mark.symbol:
            cause = f"square {name(mark.cell)} has another status on line {earlier.line}"
            raise InputError(cause, "Keep one of the two.", line=line)
    squares = list(marks.values())
    width, height = (1 + max((cell[axis] for cell in marks), default=0) for axis in (0, 1))
    first_line = squares[0].line if squares else 1
    return assemble(squares, width, height, "Give one square the status 'entrance'.", first_line)


def _clauses(text: str) -> Iterator[tuple[str, int]]:
    """Yield each clause and its line, without comments or directives such as `:- dynamic`."""
    code = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    line, counted = 1, 0
    for clause in _CLAUSE.finditer(code):
        line += code.count("\n", counted, clause.start())
        counted = clause.start()
        # A directive that lacks its full stop must not swallow the fact after it.
        if not clause[0].startswith(":-") or _OPENING.search(clause[0]):
            yield clause[0].rstrip(), line


def _read_fact(clause: str, line: int) -> Mark:
    fact = _FACT.fullmatch(clause)
    if fact is None:
        remedy = "Write each as 'square(3,0,unknown).', with its full stop; '%' starts a comment."
        raise InputError(f"{quote(clause)} is not a square/3 fact", remedy, line=line)
    cell = int(fact[1]), int(fact[2])
    if min(cell) < 0 or max(cell) >= MAX_SIDE:
        remedy = f"Use coordinates from 0 to {MAX_SIDE - 1}; (0,0) is the top left."
        raise InputError(f"square {name(cell)} is off the grid", remedy, line=line)
    try:
        return Mark(cell, look_up("status", fact[3], _STATUSES), line)
    except InputError as error:
        raise InputError(error.cause, error.remedy, line=line) from None
