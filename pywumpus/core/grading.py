"""What a game must offer to be graded, and the report that comes of it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, NotRequired, TypedDict

from pywumpus.core.agent import Agent


class Area(NamedTuple):
    """A part of the marks."""

    name: str
    title: str
    weight: int


class Mark(TypedDict):
    """What an agent earned in one area."""

    area: str
    title: str
    score: float
    max_score: int
    trials: int
    trials_passed: int


class Entry(TypedDict):
    """One failure, or one piece of advice, with a counterexample."""

    area: str
    check: str
    trials: int
    when: str
    step: int
    actions: list[str]
    said: str
    truth: str
    explanation: str
    world: str
    scenario: str
    file: NotRequired[str]  # Where that scenario was saved.


class Report(TypedDict):
    """What `grade --json` prints."""

    version: int
    agent: str
    game: str
    seed: int
    passed: bool
    score: float
    max_score: int
    areas: list[Mark]
    failures: list[Entry]
    advice: list[Entry]
    notes: list[str]


class Terms(NamedTuple):
    """What an instructor asks for. None leaves a choice to the rubric."""

    seed: int = 0
    worlds: int | None = None
    scenarios: Sequence[tuple[str, Mapping[str, Any]]] = ()  # Each a name, and a file's keys.
    gambles: bool | None = None


class Exam(ABC):
    """The trials of a grading, which are the same for every agent."""

    @abstractmethod
    def grade(self, name: str, make: Callable[[], Agent]) -> Report:
        """Grade the agent that `make` gives, as often as it is called."""

    @abstractmethod
    def printout(self, name: str, agent: Agent) -> Iterator[str]:
        """Yield the trials as the game's course prints them."""


class Rubric(NamedTuple):
    """How a game is marked."""

    areas: Sequence[Area]
    key: str  # A sentence on how to read the worlds in a report.
    set_exam: Callable[[Terms], Exam]
