"""The simple agent against which the default one is measured."""

from pywumpus.core.cells import name
from pywumpus.maze.actions import Action
from pywumpus.maze.agents.base import MazeAgent, Plan
from pywumpus.maze.grid import Cell, neighbours
from pywumpus.maze.rules import MOVE, SENSE


class GreedyAgent(MazeAgent):
    """Senses beside two unknown cells, prefers neighbours with few ways on, beams when stuck."""

    def plan(self) -> Plan:
        known = self.known
        beside = neighbours(known.position)
        unknown = sum(map(known.is_unknown, beside))
        ways = [square for square in beside if square in known.unvisited]
        if unknown >= (2 if ways else 1):
            return Plan([Action(SENSE)], "Cells beside it are unknown.")
        if ways:
            square = min(ways, key=self._ways_on)
            return Plan([Action(MOVE, square)], f"{name(square)} has the fewest ways on.")
        for square in sorted(known.unvisited, key=self._ways_on):
            if actions := self.fetch(square):
                return Plan(actions, f"It is stuck, and {name(square)} is unvisited.")
        return self.leave("It has visited every square that it knows.")

    def _ways_on(self, square: Cell) -> int:
        return sum(cell in self.known.unvisited for cell in neighbours(square))
