"""A maze as Prolog facts: `square(X,Y,Status).` for each square, in any order."""

import re
from collections.abc import Iterator

from pywumpus.core.cells import name
from pywumpus.core.errors import InputError, look_up, quote
from pywumpus.core.limits import MAX_SIDE
from pywumpus.maze.grid import Cell
from pywumpus.maze.layout import Layout
from pywumpus.maze.maps import ENTRANCE, UNDEALT, Mark, assemble

_SYMBOLS = {"entrance": ENTRANCE, "unknown": UNDEALT}

_COMMENT = re.compile(r"%.*|/\*(?s:.*?)(?:\*/|\Z)")
_OPENING = re.compile(r"\bsquare\s*\(\s*-?[0-9]", re.IGNORECASE)
_CLAUSE = re.compile(r"[^.\s][^.]*\.?")
_FACT = re.compile(
    r"""square\s*\(\s*(-?[0-9]{1,9})\s*,\s*(-?[0-9]{1,9})\s*,\s*['"]?(\w+)['"]?\s*\)\s*\.""",
    re.IGNORECASE,
)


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
        return Mark(cell, look_up("status", fact[3], _SYMBOLS), line)
    except InputError as error:
        raise InputError(error.cause, error.remedy, line=line) from None
