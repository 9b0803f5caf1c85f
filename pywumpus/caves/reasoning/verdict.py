"""clingo's answer about some cells."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

from pywumpus.caves.grid import ORIGIN, Cell
from pywumpus.caves.vocabulary import STENCH, Cave
from pywumpus.core.facts import Atom
from pywumpus.core.solver import Consequences

TRAP = "trap"
WUMPUS = "wumpus"  # Alive.
LAIR = "lair"  # Where the wumpus is, or died.
WALL = "wall"


class Outlook(NamedTuple):
    """Which of TRAP, WUMPUS and LAIR a cell may hold, and which it must."""

    possible: frozenset[str]
    certain: frozenset[str]

    def is_unsure_of(self, hazard: str) -> bool:
        return hazard in self.possible and hazard not in self.certain

    @property
    def is_undecided(self) -> bool:
        """Whether the cell can bear on others: by a doubtful trap, or as a place of the wumpus."""
        return self.is_unsure_of(TRAP) or LAIR in self.possible


CLEAR = Outlook(frozenset(), frozenset())
OUTSIDE = Outlook(frozenset(), frozenset({WALL}))  # How a slice is told of a side.


class Verdict(NamedTuple):
    """Cells are given from `origin`, so that one cached verdict serves the whole map."""

    outlooks: Mapping[Cell, Outlook]
    safe: tuple[Cell, ...]
    wall: tuple[Cell, ...]
    trap_sign: tuple[Cell, ...]
    stench: tuple[Cell, ...] | None  # None if the question left the wumpus out.
    origin: Cell = ORIGIN
    outer_columns: frozenset[int] = frozenset()  # Those known to lie past a side.
    outer_rows: frozenset[int] = frozenset()

    def place(self, cells: Iterable[Cell]) -> list[Cell]:
        dx, dy = self.origin
        return [(x + dx, y + dy) for x, y in cells]


def read_verdict(cave: Cave, consequences: Consequences) -> Verdict:
    brave, cautious = _by_term(consequences.brave), _by_term(consequences.cautious)
    hazards = {cave.trap_term: TRAP, "wumpus": WUMPUS, "lair": LAIR}

    def held(terms: Mapping[str, set[Cell]], cell: Cell) -> frozenset[str]:
        return frozenset(hazard for term, hazard in hazards.items() if cell in terms.get(term, ()))

    def known(term: str) -> tuple[Cell, ...]:
        return tuple(sorted(cautious.get(term, ())))

    cells = sorted({cell for term in (*hazards, "safe", "wall") for cell in brave.get(term, ())})
    outlooks = {cell: _outlook(held(brave, cell), held(cautious, cell)) for cell in cells}
    lists = known("safe"), known("wall"), known(cave.trap_sign), known(STENCH)
    columns, rows = (frozenset(n for n, _ in known(term)) for term in ("outer_column", "outer_row"))
    return Verdict(outlooks, *lists, ORIGIN, columns, rows)


_outlook = cache(Outlook)  # There are only a few, so cells share them.


def _by_term(atoms: Iterable[Atom]) -> dict[str, set[Cell]]:
    cells: dict[str, set[Cell]] = {}
    for term, x, y in atoms:
        cells.setdefault(term, set()).add((x, y))
    return cells
