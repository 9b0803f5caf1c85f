"""Asking clingo about one cell.

No rule of `asp/maze.lp` ties one cell to another, so a cell's own facts settle it. Moved to a
standard place and time, these slices recur so often that clingo answers each only once.
"""

from functools import lru_cache
from typing import NamedTuple

from pywumpus.core.facts import Atom
from pywumpus.core.solver import Program
from pywumpus.maze.grid import Cell, ahead

ENCODINGS = ("maze.lp",)

_ON_GRID, _OFF_GRID = (1, 1), (-1, -1)
_BEFORE, _AT, _AFTER = range(3)  # Of a step, only its order to the first entry matters.


class Slice(NamedTuple):
    """The facts about one cell, as if it lay at `place`."""

    place: Cell
    facts: frozenset[Atom] = frozenset()
    entered: bool = False

    @classmethod
    def empty(cls, cell: Cell) -> "Slice":
        return cls(_ON_GRID if min(cell) >= 0 else _OFF_GRID)

    def plus(self, fact: Atom) -> "Slice":
        """Return the slice with one more fact, whose `subject` is this cell."""
        predicate, _, *details = fact
        place = ahead(self.place, details[0], -1) if predicate == "view_ends" else self.place
        entering = predicate == "entered"
        if details:
            details[-1] = _AFTER if self.entered else _AT if entering else _BEFORE
        moved = (predicate, place, *details)
        return Slice(self.place, self.facts | {moved}, self.entered or entering)


class Verdict(NamedTuple):
    square: bool = False  # Known to be one.
    wall: bool = False  # Known to be one.
    visited: bool = False
    may_hold_money: bool = False
    worth: int | None = None  # The money that is known to lie there.
    broken: str = ""  # The name of a rule that the facts break, if no maze fits them.


def subject(fact: Atom) -> Cell:
    """Return the one cell that a fact bears on."""
    cell: Cell = ahead(fact[1], fact[2]) if fact[0] == "view_ends" else fact[1]
    return cell


@lru_cache(maxsize=2**12)
def judge(part: Slice) -> Verdict:
    place = part.place
    facts = [("cell", place), *sorted(part.facts, key=str)]
    found = Program(ENCODINGS, facts).consequences()
    if found is None:
        excused = Program(ENCODINGS, [*facts, ("lenient",)]).consequences()
        assert excused is not None
        return Verdict(broken=min(atom[1] for atom in excused.cautious if atom[0] == "broken"))
    return Verdict(
        square=("square", *place) in found.cautious,
        wall=("wall", *place) in found.cautious,
        visited=("visited", *place) in found.cautious,
        may_hold_money=("money", *place) in found.brave,
        worth=next((atom[3] for atom in found.cautious if atom[0] == "worth"), None),
    )
