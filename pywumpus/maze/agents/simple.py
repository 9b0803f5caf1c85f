"""What the maze's agents share, the course's sample agent, and a greedy one to measure against."""

from abc import abstractmethod
from typing import NamedTuple

from pywumpus.core.agent import Agent, Beliefs, Percept, Rules
from pywumpus.core.wording import name
from pywumpus.maze.reasoner import MazeReasoner
from pywumpus.maze.rules import BEAM, EXIT, MOVE, SENSE, Action, Cell, fetch, leave, neighbours


class Plan(NamedTuple):
    """Some actions, and why."""

    actions: list[Action]
    reason: str


class MazeAgent(Agent):
    """Follows a plan to its end, and then asks `plan` for the next."""

    known: MazeReasoner

    def start(self, game: str, percept: Percept, rules: Rules, seed: int) -> None:
        self.known = MazeReasoner(percept, rules)
        self._planned: list[Action] = []

    def decide(self) -> str | None:
        if self.known.exited:
            self.reason = ""
            return None
        if not self._planned:
            self._planned, self.reason = self.plan()
        return str(self._planned[0])

    def observe(self, action: str, percept: Percept) -> None:
        self.known.observe(action, percept)
        followed = self._planned and action == str(self._planned[0])
        self._planned, self.reason = self._planned[1:] if followed else [], ""

    def beliefs(self) -> Beliefs:
        return self.known.beliefs()

    @abstractmethod
    def plan(self) -> Plan:
        """Choose what to do next. Only the last action of a plan may be one that can fail."""

    def fetch(self, square: Cell) -> list[Action]:
        return fetch(self.known.position, square, self.known.squares, self.known.told)

    def leave(self, reason: str) -> Plan:
        return Plan(leave(self.known.position, self.known.entrance), reason)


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
