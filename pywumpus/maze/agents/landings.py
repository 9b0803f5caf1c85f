"""Choosing where to beam on spec, once no known path pays."""

from heapq import heappop, heappush
from itertools import product

from pywumpus.maze.agents.guesses import Guesses
from pywumpus.maze.agents.weights import Weights
from pywumpus.maze.grid import Cell
from pywumpus.maze.reasoner import UNREAD, MazeReasoner
from pywumpus.maze.rules import BEAM, COSTS

_REACH = 2  # From a known square: far enough to land behind a wall.
_NEARBY = [
    (dx, dy)
    for dx, dy in product(range(-_REACH, _REACH + 1), repeat=2)
    if abs(dx) + abs(dy) <= _REACH
]


class Landings:
    """A queue of cells by worth. Worth mostly falls with time, so only the top is weighed anew."""

    def __init__(self, known: MazeReasoner, guesses: Guesses, weights: Weights) -> None:
        self._known, self._guesses, self._weights = known, guesses, weights
        self._queue: list[tuple[float, Cell]] = []
        self._surveyed: set[Cell] = set()

    def best(self) -> tuple[Cell, float] | None:
        """Return the best cell to beam to and its expected profit, if any cell has one."""
        self._survey()
        while self._queue:
            _, cell = heappop(self._queue)
            profit = self._profit(cell)
            if profit > 0 and (not self._queue or profit >= -self._queue[0][0]):
                return cell, profit
            if profit > 0:
                heappush(self._queue, (-profit, cell))
        return None

    def _survey(self) -> None:
        fresh = self._known.squares - self._surveyed
        self._surveyed |= fresh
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
