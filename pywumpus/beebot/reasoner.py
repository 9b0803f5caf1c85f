"""What follows from a history. Nothing is hidden, so that is the state and the cost so far."""

from collections.abc import Sequence

from pywumpus.beebot.checking import RULES, follow, plan_facts
from pywumpus.beebot.drawing import draw
from pywumpus.beebot.level import Board, State
from pywumpus.beebot.messages import Level, write_state
from pywumpus.beebot.rules import FAULTS, decimal
from pywumpus.core.agent import Beliefs, Percept
from pywumpus.core.cells import listed
from pywumpus.core.errors import Contradiction
from pywumpus.core.facts import Atom
from pywumpus.core.game import Reasoner
from pywumpus.core.picture import Picture


class BeeReasoner(Reasoner):
    encodings = (RULES,)

    def __init__(self, level: Level) -> None:
        self._board, self._start, _ = level
        self._now = self._start
        self._cost = 0
        self._actions: list[str] = []

    def observe(self, action: str, percept: Percept) -> None:
        verdict = follow(self._board, self._now, [action])
        insist(len(self._actions) + 1, action, percept, verdict.fault or verdict.state)
        self._now = verdict.state
        self._cost += verdict.cost
        self._actions.append(action)

    def beliefs(self) -> Beliefs:
        return beliefs_about(self._board, self._now, self._cost)

    def facts(self) -> Sequence[Atom]:
        return plan_facts(self._board, self._start, self._actions)

    def draw(self) -> Picture:
        return draw("Board", self._board, self._now)


def insist(step: int, action: str, percept: Percept, expected: State | str) -> None:
    """Raise `Contradiction` unless `percept` is what the rules expect: a state, not a fault."""
    if isinstance(expected, str):
        raise Contradiction(step, f"{action} is invalid, as {FAULTS[expected]}")
    for key, value in write_state(expected).items():
        if percept[key] != value:
            raise Contradiction(step, f"after {action}, '{key}' is {value}, not {percept[key]}")


def beliefs_about(board: Board, state: State, cost: int) -> Beliefs:
    return {
        **write_state(state),
        "cost": decimal(cost),
        "solved": board.is_solved(state),
        "uncovered": listed(board.targets - state.covered),
    }
