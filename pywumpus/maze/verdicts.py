"""clingo's verdict on each cell of the maze: from the whole history, or from a slice of it.

Under the shipped rules a cell's own facts settle it. Moved to a standard place and time, these
slices recur so often that clingo answers each only once.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from pywumpus.core.agent import Rules
from pywumpus.core.caches import cached
from pywumpus.core.encodings import Encodings, load
from pywumpus.core.facts import Atom
from pywumpus.core.solver import Program
from pywumpus.core.whole_map import Scope, Vocabulary
from pywumpus.maze.rules import Cell, ahead

ENCODINGS = ("maze.lp",)

_HISTORY = frozenset(
    {"entrance/1", "saw/3", "view_ends/3", "entered/3", "landed/2", "failed/2", "visited/1"}
)
# What a user's added rules can say of the maze, and how much of it the reasoner sees.
_ADDED_TERMS = Vocabulary(
    complete=_HISTORY | {"direction/1", "found/1", "blocked/1", "emptied/2"},
    local={f"{term}/1": term for term in ("cell", "square", "wall", "dealt", "money")},
    partial=frozenset({"amount/2", "on_grid/1", "broken/1"}),
    derivable=_HISTORY | {"cell/1", "amount/2", "broken/1"},
    only_in_view=frozenset({"cell/1", "square/1", "wall/1"}),
    remedy="A maze has no known size, so state only what cannot be, as in ':- 40 { square(C) }.'",
    never_negative={"amount/2": 1},
)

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

    def whole(self) -> list[Atom]:
        return [("cell", self.place), *sorted(self.facts, key=str)]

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
    """What is known of one cell."""

    square: bool = False  # Known to be one.
    wall: bool = False  # Known to be one.
    visited: bool = False
    may_hold_money: bool = False
    worth: int | None = None  # The money that is known to lie there.


def load_encodings(rules: Rules) -> Encodings:
    return load(ENCODINGS, rules, scope=Scope(_ADDED_TERMS))


def subject(fact: Atom) -> Cell:
    """Return the one cell that a fact bears on."""
    cell: Cell = ahead(fact[1], fact[2]) if fact[0] == "view_ends" else fact[1]
    return cell


def solve(encodings: Encodings, facts: Sequence[Atom]) -> dict[Cell, Verdict] | None:
    """Return the verdict on every cell in question, or None if no maze fits the facts."""
    found = Program(encodings.sources, facts).consequences()
    if found is None:
        return None
    fields: dict[Cell, dict[str, Any]] = defaultdict(dict)
    for atom in found.brave:
        match atom:
            case ("square" | "wall" | "visited" as term, int(x), int(y)):
                fields[x, y][term] = atom in found.cautious
            case ("money", int(x), int(y)):
                fields[x, y]["may_hold_money"] = True
            case ("worth", int(x), int(y), int(dollars)) if atom in found.cautious:
                fields[x, y]["worth"] = dollars
    return {cell: Verdict()._replace(**fields[cell]) for cell in sorted(fields)}


def broken_rule(encodings: Encodings, facts: Sequence[Atom]) -> str:
    """Return the name of a rule that every maze breaks, given the facts; empty if none does."""
    excused = Program(encodings.sources, [*facts, ("lenient",)]).consequences()
    atoms = excused.cautious if excused else ()
    return min((str(atom[-1]) for atom in atoms if atom[0] == "broken"), default="")


@cached()
def solve_slice(encodings: Encodings, part: Slice) -> Verdict | None:
    verdicts = solve(encodings, part.whole())
    return None if verdicts is None else verdicts[part.place]
