"""Plans, and agents that follow one plan after another."""

from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeVar

from pywumpus.caves.grid import Cell
from pywumpus.caves.reasoner import CaveReasoner
from pywumpus.core.agent import Agent, Beliefs, Percept, Rules
from pywumpus.core.reasoner import Reasoner

R = TypeVar("R", bound=Reasoner)


class Plan(NamedTuple):
    """Some actions, and why."""

    actions: Sequence[str]  # None at all means stop. Only the last may bring news.
    reason: str
    subject: Cell | None = None  # The cell whose proof backs the reason.


class PlanFollower(Agent, Generic[R]):
    """Follows a plan to its end, and then asks `plan` for the next."""

    reasoner: R

    def __init__(self, make_reasoner: Callable[[Percept, Rules], R]) -> None:
        self._make_reasoner = make_reasoner
        self._pending: deque[str] = deque()

    @abstractmethod
    def plan(self) -> Plan:
        """Return what to do next."""

    @abstractmethod
    def evidence(self, cell: Cell) -> str:
        """Return a sentence that backs what is known about a cell."""

    def start(self, game: str, percept: Percept, rules: Rules, seed: int) -> None:
        self.reasoner = self._make_reasoner(percept, rules)
        self._pending.clear()
        self.reason = ""

    def decide(self) -> str | None:
        if not self._pending:
            actions, self.reason, subject = self.plan()
            if self.explaining and subject:
                self.reason += " " + self.evidence(subject)
            self._pending.extend(actions)
        return self._pending[0] if self._pending else None

    def observe(self, action: str, percept: Percept) -> None:
        self.reasoner.observe(action, percept)
        self.reason = ""
        if self._pending and self._pending.popleft() != action:
            self._pending.clear()

    def beliefs(self) -> Beliefs:
        return self.reasoner.beliefs()

    def full_beliefs(self) -> Beliefs:
        return self.reasoner.full_beliefs()


class PlanningAgent(PlanFollower[CaveReasoner]):
    """One in a built-in cave."""

    def evidence(self, cell: Cell) -> str:
        from pywumpus.caves.proofs.explain import evidence_in_brief  # Slow to import.

        return evidence_in_brief(self.reasoner.base, cell)
