"""The hidden side of a game, and the same as numbers for a learning agent."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from pywumpus.core.agent import Beliefs, Percept, Rules

# The hidden side of a game.

DIED = "died"  # The one outcome whose last percept the agent never gets.
STOPPED = "stopped"
STEP_LIMIT = "step-limit"


class World(ABC):
    """The hidden state of one game in progress. Only the referee holds it."""

    rules: Rules = {}  # What the agent is told.  # noqa: RUF012
    percept: Percept  # What the agent senses now.
    step_limit: int = 1000  # Far more actions than a sensible agent needs here.
    score: float = 0
    outcome: str | None = None  # Set when the game is over.
    event: str = ""  # What the latest action brought about, if it is worth a line.

    @abstractmethod
    def step(self, action: str) -> None:
        """Carry out an action. Raises `InputError`, changing nothing, if it is not allowed."""

    @abstractmethod
    def scenario_keys(self) -> dict[str, Any]:
        """Return the keys of a scenario that, with the same seed, starts this very world."""

    @property
    def solved(self) -> bool:
        """Whether a game by hand ends here, though a plan may go on."""
        return False

    @property
    def has_earned_score(self) -> bool:
        """Whether the score may be compared with others. The cost of half a plan may not."""
        return True

    def stop(self) -> None:
        """Set the outcome for an agent that has chosen to stop here."""
        self.outcome = STOPPED

    def state(self) -> dict[str, Any]:
        """Return what changes from step to step, as a few JSON values for a trace."""
        return {}

    def figures(self) -> dict[str, Any]:
        """Return the game's own measures of the play so far, for the summary."""
        return {}


class Step(NamedTuple):
    """One action, as the referee saw it."""

    number: int
    action: str
    percept: Percept
    reason: str  # Given where a plan or a scripted sequence begins.
    event: str


# A game as numbers, for a learning agent. `pywumpus.environments` offers it to Gymnasium.

W = TypeVar("W", bound=World)

STOP = "stop"
_LARGEST = 1e9


class Environment(Generic[W]):
    """By default, the game's actions and `stop`; the numbers of a percept; the change of score."""

    action_names: Sequence[str]  # By the number of the action.
    low: Sequence[float]  # The bounds of an observation.
    high: Sequence[float]

    def __init__(self, actions: Sequence[str], world: W) -> None:
        self.world = world  # Until `begin`, it only gives the shape of an observation.
        self.action_names = (*actions, STOP)
        size = len(self.observe())
        self.low, self.high = [-_LARGEST] * size, [_LARGEST] * size

    def begin(self, world: W) -> None:
        self.world = world

    def act(self, action: str) -> float:
        """Carry out an action, and return its reward."""
        before = self.world.score
        if action == STOP:
            self.world.stop()
        else:
            self.world.step(action)
        return self.world.score - before

    def observe(self) -> Sequence[float]:
        """Return what the agent may know."""
        rows = (v if isinstance(v, list | tuple) else [v] for v in self.world.percept.values())
        return [value for row in rows for value in row if isinstance(value, int | float)]

    def mask(self) -> Sequence[bool] | None:
        """Return, for each action, whether it is known to be sensible; None if nothing is."""
        return None

    def beliefs(self) -> Beliefs | None:
        return None
