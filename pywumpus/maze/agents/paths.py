"""Planning routes over the known, unvisited squares.

A beam costs the same over any distance, so a route is a set of paths with a jump before each.
Two squares that follow one another on a path are *linked*, and each link saves a jump. On a tree,
the best set of paths follows from one pass up from the leaves; other shapes are cut to a tree.
"""

from typing import NamedTuple

from pywumpus.maze.agents.guesses import Guesses
from pywumpus.maze.agents.weights import Weights
from pywumpus.maze.grid import Cell, neighbours
from pywumpus.maze.reasoner import MazeReasoner
from pywumpus.maze.rules import BEAM, COSTS, MOVE

_HORIZON = 24  # Squares weighed at once, so that a decision costs no more in a larger maze.


class Start(NamedTuple):
    """A square, weighed as the first of a path."""

    square: Cell
    profit: float  # What it adds to the route, with the jump to it paid for.
    link: float  # What is gained by stepping in from outside: a jump, less the harm to the route.
    homeward: bool  # Its paths pass the entrance.


class Paths:
    def __init__(self, known: MazeReasoner, guesses: Guesses, weights: Weights) -> None:
        self._known, self._guesses, self._weights = known, guesses, weights
        self._doorsteps = frozenset(neighbours(known.entrance))
        # What a jump costs beyond a move. A beam that takes no money needs a move after it.
        self.jump = COSTS[BEAM] - COSTS[MOVE] * known.told.beam_takes_money

    def weigh(self, square: Cell) -> Start:
        tree = {square}
        profit, link = self._grow(square, tree, is_root=True)
        return Start(square, profit, link, not tree.isdisjoint(self._doorsteps))

    def ways_on(self, square: Cell) -> int:
        return len(self._known.unvisited.keys() & neighbours(square))

    def _grow(self, square: Cell, tree: set[Cell], is_root: bool = False) -> tuple[float, float]:
        """Add what lies past `square` to the tree, and return the square's profit and link."""
        unvisited = self._known.unvisited
        onward = [cell for cell in neighbours(square) if cell in unvisited and cell not in tree]
        if len(onward) > 1:
            onward.sort(key=self.ways_on)  # Warnsdorff's rule, which strands few squares.
        links = [0.0, 0.0]
        if len(onward) <= is_root:
            links.append(self._end_worth(square))
        for cell in onward:
            if len(tree) >= _HORIZON:
                links.append(self.jump)
            elif cell not in tree:
                tree.add(cell)
                links.append(self._grow(cell, tree)[1])
        second, best = sorted(links)[-2:]
        profit = unvisited[square] - COSTS[MOVE] - self.jump + best
        # Left to itself, the square would take both of its best links, or be passed over.
        return profit, self.jump + profit - max(0, profit + second)

    def _end_worth(self, square: Cell) -> float:
        share = self._weights.open_end * self._guesses.chance_of_way_on(square)
        # An agent that is at the entrance has no way home to save.
        if square in self._doorsteps and self._known.position != self._known.entrance:
            share = max(share, self._weights.home_end)
        return self.jump * share
