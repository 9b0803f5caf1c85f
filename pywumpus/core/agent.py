"""The agent's side of a game. Its methods are the requests of the agent protocol."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from random import Random
from typing import Any

# Each game has a type of its own for these three. To callers they are all plain dicts.
Percept = Mapping[str, Any]  # As the protocol sends it.
Rules = Mapping[str, Any]  # What the agent is told at the start.
Beliefs = Mapping[str, Any]  # What `reason --json` prints.
Steps = Iterable[tuple[str, Percept]]  # Each an action, and the percept that followed it.

# Two of the rules, in a game that allows several tries at one world. Each is 1 if it is left out.
TRIES, TRY_NUMBER = "tries", "try_number"


class Agent(ABC):
    """A player. It is given the public rules and its percepts, and never the world."""

    #: Why the latest decision was made, in a sentence; empty while a plan is carried on.
    reason: str = ""
    #: Whether someone reads the reasons, so that a fuller one is worth its time.
    explaining: bool = False

    @abstractmethod
    def start(self, game: str, percept: Percept, rules: Rules, seed: int) -> None:
        """Begin a new game, forgetting any other. `seed` is for the agent's own choices."""

    @abstractmethod
    def decide(self) -> str | None:
        """Return the next action, or None to stop. Asking again changes nothing."""

    @abstractmethod
    def observe(self, action: str, percept: Percept) -> None:
        """Learn that `action`, which need not be the one decided on, led to `percept`."""

    def beliefs(self) -> Beliefs | None:
        """Return what the agent believes, or None if it does not say."""
        return None

    def full_beliefs(self) -> Beliefs | None:
        """Return the beliefs with whatever is too slow to work out at every step."""
        return self.beliefs()


class Learner(Agent):
    """An agent that is told its score, which it may put to use in its next try at the world."""

    @abstractmethod
    def game_over(self, score: float) -> None:
        """Learn that the game has ended, by death or otherwise."""


class Searcher(Agent):
    """An agent that searches for a whole plan before it moves, and may come back without one."""

    #: If it stopped for want of a plan, the game's outcome, such as "unsolvable".
    failure: str | None = None
    #: Is told, every few seconds, how a long search is going.
    progress: Callable[[str], None] | None = None

    @abstractmethod
    def limit(self, seconds: float | None = None, megabytes: float | None = None) -> None:
        """Bound each search; None keeps a default. Raises `InputError` if a bound cannot apply."""

    @abstractmethod
    def figures(self) -> dict[str, Any]:
        """Return the measures of its searching that are the same on every run."""

    @abstractmethod
    def timings(self) -> dict[str, Any]:
        """Return those that are not, which traces and results therefore leave out."""


# Independent random streams from one seed.


def stream(seed: int | None, purpose: str) -> Random:
    """Return the generator for one purpose. No seed is seed 0, so every game is repeatable."""
    return Random(f"{purpose}:{seed or 0}")


def agent_seed(seed: int | None) -> int:
    """Return the seed for an agent's own choices, which shares no stream with the world."""
    return stream(seed, "agent").getrandbits(31)
