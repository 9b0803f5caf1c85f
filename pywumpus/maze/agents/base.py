"""What the maze's agents share: a reasoner, a plan, and the way out."""

from abc import abstractmethod
from typing import NamedTuple

from pywumpus.core.agent import Agent, Beliefs, Percept, Rules
from pywumpus.maze.actions import Action, fetch, leave
from pywumpus.maze.grid import Cell
from pywumpus.maze.reasoner import MazeReasoner


class Plan(NamedTuple):
    actions: list[Action]
    reason: str


class MazeAgent(Agent):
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
