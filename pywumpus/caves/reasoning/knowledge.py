"""The verdicts so far, gathered into one map."""

from collections.abc import Set

from pywumpus.caves.grid import Cell, neighbours
from pywumpus.caves.reasoning.verdict import CLEAR, TRAP, Outlook, Verdict


class Knowledge:
    def __init__(self) -> None:
        self.safe: set[Cell] = set()
        self.unexplored: set[Cell] = set()  # Safe, and neither visited nor bumped into.
        self.wall: set[Cell] = set()
        self.suspects: dict[Cell, Outlook] = {}  # Every cell that may hold, or have held, a hazard.
        self.stench: set[Cell] = set()
        self.trap_sign: set[Cell] = set()
        self.outer_columns: set[int] = set()  # Past a side, and at most two from the trail.
        self.outer_rows: set[int] = set()

    def is_outside(self, cell: Cell) -> bool:
        return cell[0] in self.outer_columns or cell[1] in self.outer_rows

    def outlook(self, cell: Cell) -> Outlook | None:
        """Return what is known of a cell, or None if no verdict has covered it."""
        return self.suspects.get(cell) or (
            CLEAR if cell in self.safe or cell in self.wall else None
        )

    def possible(self, hazard: str) -> set[Cell]:
        return {cell for cell, outlook in self.suspects.items() if hazard in outlook.possible}

    def certain(self, hazard: str) -> set[Cell]:
        return {cell for cell, outlook in self.suspects.items() if hazard in outlook.certain}

    def suspects_beside(self, cell: Cell) -> list[Cell]:
        return [near for near in neighbours(cell) if near in self.suspects]

    def has_trap_beside(self, cell: Cell) -> bool:
        """Tell whether a certain trap accounts for the sign in `cell`."""
        return any(TRAP in self.suspects[near].certain for near in self.suspects_beside(cell))

    def learn(self, verdict: Verdict, visited: Set[Cell]) -> None:
        dx, dy = verdict.origin
        for (x, y), outlook in verdict.outlooks.items():
            if outlook.possible:
                self.suspects[x + dx, y + dy] = outlook
            else:
                self.suspects.pop((x + dx, y + dy), None)
        for cell in verdict.place(verdict.wall):
            self.wall.add(cell)
            for cells in (self.safe, self.unexplored, self.stench, self.trap_sign):
                cells.discard(cell)
        # A slice is not told of distant bumps, so it may speak of a wall as if it were floor.
        for cell in verdict.place(verdict.safe):
            if cell not in self.wall:
                self.safe.add(cell)
                (self.unexplored.discard if cell in visited else self.unexplored.add)(cell)
        self.trap_sign |= set(verdict.place(verdict.trap_sign)) - self.wall
        if verdict.stench is not None:
            self.stench = set(verdict.place(verdict.stench)) - self.wall
        if verdict.outer_columns or verdict.outer_rows:
            self.outer_columns |= verdict.outer_columns
            self.outer_rows |= verdict.outer_rows
            self._drop_signs_outside(list(self.trap_sign))
        elif self.outer_columns or self.outer_rows:
            self._drop_signs_outside(verdict.place(verdict.trap_sign))

    def _drop_signs_outside(self, cells: list[Cell]) -> None:
        for cell in filter(self.is_outside, [*cells, *self.stench]):
            self.trap_sign.discard(cell)
            self.stench.discard(cell)
