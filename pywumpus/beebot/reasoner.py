"""What follows from a history. Nothing is hidden, so that is the state and the cost so far."""

from pywumpus.beebot.checking import RULES, follow
from pywumpus.beebot.drawing import draw
from pywumpus.beebot.level import Board, State
from pywumpus.beebot.messages import Level, write_state
from pywumpus.beebot.rules import decimal, why_invalid
from pywumpus.core.agent import Beliefs, Percept
from pywumpus.core.cells import listed
from pywumpus.core.encodings import encoding
from pywumpus.core.errors import Contradiction
from pywumpus.core.game import Reasoner
from pywumpus.core.picture import Picture


class BeeReasoner(Reasoner):
    """Has clingo follow each action, and holds the percept to the outcome."""

    def __init__(self, level: Level) -> None:
        self._board, self._start, _ = level
        self._now = self._start
        self._cost = 0
        self._actions: list[str] = []

    def observe(self, action: str, percept: Percept) -> None:
        if encoding(RULES).is_verified:
            verdict = follow(self._board, self._now, [action])
            verdict = verdict._replace(cost=self._cost + verdict.cost)
        else:
            verdict = follow(self._board, self._start, [*self._actions, action])
        self._now = insist(len(self._actions) + 1, action, percept, verdict.fault or verdict.state)
        self._cost = verdict.cost
        self._actions.append(action)

    def beliefs(self) -> Beliefs:
        return beliefs_about(self._board, self._now, self._cost)

    def draw(self) -> Picture:
        return draw("Board", self._board, self._now)


def insist(step: int, action: str, percept: Percept, expected: State | str) -> State:
    """Return the state that the rules expect. Raise for a fault, or for another `percept`."""
    if isinstance(expected, str):
        raise Contradiction(step, f"{action} is invalid, as {why_invalid(expected)}")
    for key, value in write_state(expected).items():
        if percept[key] != value:
            raise Contradiction(step, f"after {action}, '{key}' is {value}, not {percept[key]}")
    return expected


def beliefs_about(board: Board, state: State, cost: int) -> Beliefs:
    return {
        **write_state(state),
        "cost": decimal(cost),
        "solved": board.is_solved(state),
        "uncovered": listed(board.targets - state.covered),
    }
