"""What the earner can hope for: from a path through known squares, or a beam into the unknown."""

from heapq import heappop, heappush
from itertools import product
from typing import NamedTuple

from pywumpus.maze.agents.guesses import Guesses, Weights
from pywumpus.maze.reasoner import UNREAD, MazeReasoner
from pywumpus.maze.rules import BEAM, COSTS, MOVE, Cell, neighbours

_HORIZON = 24  # Squares weighed at once, so that a decision costs no more in a larger maze.

_REACH = 2  # From a known square: far enough to land behind a wall.
_NEARBY = [
    (dx, dy)
    for dx, dy in product(range(-_REACH, _REACH + 1), repeat=2)
    if abs(dx) + abs(dy) <= _REACH
]


class Start(NamedTuple):
    """A square, weighed as the first of a path."""

    square: Cell
    profit: float  # What it adds to the route, with the jump to it paid for.
    link: float  # What is gained by stepping in from outside: a jump, less the harm to the route.
    homeward: bool  # Its paths pass the entrance.


class Paths:
    """Values a square by the best path of known squares that starts there."""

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


class Landings:
    """A queue of cells by worth. Worth mostly falls with time, so only the top is weighed anew."""

    def __init__(self, known: MazeReasoner, guesses: Guesses, weights: Weights) -> None:
        self._known, self._guesses, self._weights = known, guesses, weights
        self._queue: list[tuple[float, Cell]] = []
        self._estimated_at: set[Cell] = set()

    def best(self) -> tuple[Cell, float] | None:
        """Return the best cell to beam to and its expected profit, if any cell has one."""
        self._size()
        while self._queue:
            _, cell = heappop(self._queue)
            profit = self._profit(cell)
            if profit > 0 and (not self._queue or profit >= -self._queue[0][0]):
                return cell, profit
            if profit > 0:
                heappush(self._queue, (-profit, cell))
        return None

    def _size(self) -> None:
        fresh = self._known.squares - self._estimated_at
        self._estimated_at |= fresh
        for cell in {(x + dx, y + dy) for x, y in fresh for dx, dy in _NEARBY}:
            if (profit := self._profit(cell)) > 0:
                heappush(self._queue, (-profit, cell))

    def _profit(self, cell: Cell) -> float:
        known, guesses, weights = self._known, self._guesses, self._weights
        if cell in known.unvisited and cell != known.position and cell not in known.sensed_from:
            chance, money = 1.0, known.unvisited[cell]
        elif known.is_unknown(cell) and min(cell) >= 0:
            chance, money = guesses.chance(cell), UNREAD
        else:
            return 0
        worth = money * known.told.beam_takes_money
        worth += weights.landing_behind * guesses.squares_behind(cell)
        worth += weights.landing_outward * guesses.room_outside(cell)
        return chance * worth - COSTS[BEAM]
