"""The one interface to a game, over which running, traces and the protocol are written once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from pywumpus.core.added_rules import ADDED_RULES, RuleFile, read_added
from pywumpus.core.agent import Agent, Beliefs, Percept, Rules
from pywumpus.core.document import Document
from pywumpus.core.encodings import Encodings, load
from pywumpus.core.errors import InputError
from pywumpus.core.facts import Atom
from pywumpus.core.picture import Picture

if TYPE_CHECKING:
    from pywumpus.core.referee import Match

DIED = "died"
STEP_LIMIT = "step-limit"


class World(ABC):
    """The hidden state of one game in progress. Only the referee holds it."""

    rules: Rules  # What the agent is told.
    percept: Percept  # What the agent senses now.
    step_limit: int  # Far more actions than a sensible agent needs here.
    score: float = 0
    outcome: str | None = None  # Set when the game is over.
    event: str = ""  # What the latest action brought about, if it is worth a line.

    @abstractmethod
    def step(self, action: str) -> None:
        """Carry out an action. Raises `InputError`, changing nothing, if it is not allowed."""

    @abstractmethod
    def stop(self) -> None:
        """Set the outcome for an agent that has chosen to stop here."""

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """Return what changes from step to step, as a few JSON values for a trace."""

    @abstractmethod
    def figures(self) -> dict[str, Any]:
        """Return the game's own measures of the play so far, for the summary."""

    @abstractmethod
    def scenario_keys(self) -> dict[str, Any]:
        """Return the keys of a scenario that, with the same seed, starts this very world."""

    @abstractmethod
    def draw(self, beliefs: Beliefs | None) -> Sequence[Picture]:
        """Draw the world, and beside it what the agent believes."""


class Reasoner(ABC):
    """What follows from a history, as clingo finds it."""

    @abstractmethod
    def observe(self, action: str, percept: Percept) -> None:
        """Add a step. Raises `Contradiction`, changing nothing, if no world would fit."""

    @abstractmethod
    def beliefs(self) -> Beliefs:
        """Return what is known and what is possible."""

    def full_beliefs(self) -> Beliefs:
        """Return the beliefs with whatever is too slow to work out at every step."""
        return self.beliefs()

    @abstractmethod
    def draw(self) -> Picture:
        """Draw the beliefs."""


class Best(NamedTuple):
    """The best play found with the whole world in view."""

    score: float
    proved: bool  # That no play does better; false if time ran out first.
    actions: Sequence[str]  # A play that gets the score.


WorldMaker = Callable[[int | None], World]  # From a seed, or none, to a fresh world.
Steps = Iterable[tuple[str, Percept]]  # Each an action, and the percept that followed it.


class Game(ABC):
    """One game: how to read its files, and who can play it."""

    name: str
    title: str
    agents: Mapping[str, Callable[[], Agent]]  # The first is the default.
    scenario_keys: Sequence[str]  # Those that it adds to every scenario's.
    recipe_keys: Sequence[str]  # Those of its `generate` section.
    encoding_files: Sequence[str]  # Those of `asp/` that, with the facts, give the beliefs.
    score_name = "score"

    @property
    def default_agent(self) -> str:
        return next(iter(self.agents))

    @abstractmethod
    def read_scenario(self, document: Document) -> WorldMaker:
        """Validate the game's own keys of a scenario."""

    @abstractmethod
    def read_own_rules(self, document: Document) -> Rules:
        """Validate the game's own keys of `rules`, and return them in the protocol's form."""

    def read_rules(self, document: Document) -> Rules:
        """Validate all that an agent is told, with any rules that are added for the reasoner."""
        own = self.read_own_rules(document.without([ADDED_RULES]))
        return self.add_rules(own, read_added(document))

    def add_rules(self, rules: Rules, added: Sequence[RuleFile]) -> Rules:
        """Return `rules` with more for the reasoner, or raise `InputError` if clingo objects."""
        if added:
            files = read_added(Document({ADDED_RULES: [*rules.get(ADDED_RULES, ()), *added]}))
            rules = {**rules, ADDED_RULES: files}
            self.encodings(rules)
        return rules

    def encodings(self, rules: Rules) -> Encodings:
        """Return all the ASP that the reasoner obeys under these `rules`."""
        return load(self.encoding_files, rules)

    @abstractmethod
    def read_action(self, text: object) -> str:
        """Return the action that `text` spells, under its own name, or raise `InputError`."""

    @abstractmethod
    def read_percept(self, value: object) -> Percept:
        """Return a percept from a file or a request in the protocol's form, or raise likewise."""

    @abstractmethod
    def describe_percept(self, percept: Percept) -> str:
        """Return a percept in a few words."""

    @abstractmethod
    def reasoner(self, percept: Percept, rules: Rules) -> Reasoner:
        """Return a reasoner for a history that starts with `percept`."""

    @abstractmethod
    def facts(self, percept: Percept, rules: Rules, steps: Steps) -> Sequence[Atom]:
        """Return a history as ASP facts, whether or not any world fits it."""

    @abstractmethod
    def solve(self, percept: Percept, rules: Rules, steps: Steps) -> Reasoner | None:
        """Return a reasoner that has solved a whole history at once, or None if no world fits."""

    def recognise(self, text: str, source: str) -> Document | None:
        """Return `text` as a scenario, if it is in a format of the game's own course."""
        return None

    def remarks(self, world: World) -> Sequence[str]:
        """Return what is allowed but unusual about a world, for `check`."""
        return ()

    def printout(self, match: "Match") -> Iterator[str]:
        """Play `match`, yielding lines in the layout of the game's own course."""
        raise InputError(f"--printout does not apply to {self.name}", "Leave it out.")

    def best_score(self, world: World, seconds: float) -> Best:
        """Search for about `seconds` at most, in a fresh `world`, which this may play out."""
        raise InputError(f"'best' does not apply to {self.name}", "Try 'pywumpus run'.")
