"""What a game must offer to be graded, and the report that comes of it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NotRequired, Protocol, TypedDict, TypeVar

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
    lost: dict[str, int]  # How many trials each failure cost, by its 'area:check'.
    summary: NotRequired[str]  # What decided the marks, if that is more than the trials passed.
    mean_score: NotRequired[float]  # These two are only in the marks by score.
    idle_score: NotRequired[float]
    mean_regret: NotRequired[float]  # Only in the marks by regret.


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
    best: NotRequired[list[str]]  # A best play, to show beside the agent's actions.
    file: NotRequired[str]  # Where that scenario was saved.


class Assessment(TypedDict):
    """What an exam finds."""

    areas: list[Mark]
    failures: list[Entry]
    advice: list[Entry]
    notes: list[str]


class Report(Assessment):
    """What `grade --json` prints."""

    version: int
    agent: str
    game: str
    seed: int
    rubric: str
    options: list[str]  # Those of `grade` that give this report again.
    passed: bool
    score: float
    max_score: int


class Terms(NamedTuple):
    """What an instructor asks for. None leaves a choice to the rubric."""

    seed: int = 0
    worlds: int | None = None
    scenarios: Sequence[tuple[str, Mapping[str, Any]]] = ()  # Each a name, and a file's keys.
    gambles: bool | None = None
    recipe: Mapping[str, Any] | None = None  # For the random worlds.
    weights: Mapping[str, int] = {}  # This and the next two hold only what is not as usual.
    is_advice: Mapping[str, bool] = {}
    habits: Mapping[str, str] = {}
    seconds: float = 5  # The limit on a reply's CPU time, for an exam that adds to it.


class Exam(ABC):
    """The trials of a grading, which are the same for every agent."""

    @abstractmethod
    def grade(self, make: Callable[[], Agent]) -> Assessment:
        """Grade the agent that `make` gives, as often as it is called."""

    @abstractmethod
    def printout(self, name: str, agent: Agent) -> Iterator[str]:
        """Yield the trials as the game's course prints them."""


class Rubric(NamedTuple):
    """How a game is marked."""

    areas: Sequence[Area]
    key: str  # A sentence on how to read the worlds in a report.
    set_exam: Callable[[Terms], Exam] | None  # None if it marks files of rules, and not agents.
    checks: Mapping[str, bool] = {}  # Whether each is advice, unless an instructor says otherwise.
    habits: Mapping[str, Sequence[str]] = {}  # The ways in which an agent can be called.
    starters: Mapping[str, Path] = {}  # An agent to hand out, by its language.
    forfeits: Sequence[str] = ()  # The outcomes in which a game's winnings do not count.
    adds_worlds: bool = False  # Whether random worlds can be asked for beside given scenarios.


# Making a counterexample small, in any game.


class Counterexample(Protocol):
    """Anything that can be simpler than another."""

    @property
    def size(self) -> tuple[int, ...]: ...


C = TypeVar("C", bound=Counterexample)
T = TypeVar("T")


def smallest(
    found: C,
    simpler: Callable[[C], Iterator[T]],
    attempt: Callable[[T], C | None],
    may_go_on: Callable[[], bool],
) -> C:
    """Attempt `simpler` trials, and start again from each that gives a smaller counterexample."""
    tried: set[str] = set()
    trials = simpler(found)
    while may_go_on() and (trial := next(trials, None)):
        if repr(trial) not in tried:
            tried.add(repr(trial))
            if (other := attempt(trial)) and other.size < found.size:
                found, trials = other, simpler(other)
    return found
