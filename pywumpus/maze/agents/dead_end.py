"""The course's sample agent."""

from pywumpus.core.cells import name
from pywumpus.maze.actions import Action
from pywumpus.maze.agents.base import MazeAgent, Plan
from pywumpus.maze.grid import neighbours
from pywumpus.maze.rules import BEAM, EXIT, MOVE, SENSE


class DeadEndAgent(MazeAgent):
    """Senses in every square, takes the first way on, and beams out at the first dead end."""

    def plan(self) -> Plan:
        known = self.known
        if known.position not in known.sensed_from:
            return Plan([Action(SENSE)], "It senses in every square.")
        for square in neighbours(known.position):
            if square in known.unvisited:
                reason = f"{name(square)} is the first unvisited neighbour."
                return Plan([Action(MOVE, square)], reason)
        # It beams even from beside the entrance, as the course's agent does.
        way_home = [] if known.position == known.entrance else [Action(BEAM, known.entrance)]
        return Plan([*way_home, Action(EXIT)], f"{name(known.position)} is a dead end.")
