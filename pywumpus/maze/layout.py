"""A maze: its squares, its entrance and its money."""

from collections.abc import Mapping
from dataclasses import dataclass

from pywumpus.core.seeds import stream
from pywumpus.maze.grid import Cell, neighbours
from pywumpus.maze.rules import AMOUNTS, MONEY_CHANCE


@dataclass(frozen=True)
class Layout:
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
