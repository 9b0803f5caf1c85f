"""The agent's side of a game. Its methods are the requests of the agent protocol."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

Percept = Mapping[str, Any]  # As the protocol sends it.
Rules = Mapping[str, Any]  # What the agent is told at the start.
Beliefs = dict[str, Any]  # What `reason --json` prints.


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
