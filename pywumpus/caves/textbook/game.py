"""The textbook cave as a game, with its random worlds."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from pathlib import Path
from random import Random
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from pywumpus.caves.game import CaveGame
from pywumpus.caves.pits.agents import CautiousPitAgent, best_play
from pywumpus.caves.pits.files import PitKeys, PitRecipe, PitRules, Side, read_worlds
from pywumpus.caves.pits.rational import RationalAgent
from pywumpus.caves.textbook.files import WRITERS, recognise
from pywumpus.caves.textbook.optimal import OptimalAgent, critic, told_problem
from pywumpus.caves.textbook.world import CAVE, HOLDER_RULES, TextbookWorld, stakes
from pywumpus.caves.vocabulary import (
    ALL_PITS,
    CERTAIN_PITS,
    NO_PITS,
    PITTED_ROOMS,
    CaveRules,
    Chance,
)
from pywumpus.caves.world import Layout
from pywumpus.core.agent import Agent, Rules
from pywumpus.core.documents import Document, refusal, validate
from pywumpus.core.errors import InputError, quote
from pywumpus.core.limits import MAX_TRACE_STEPS
from pywumpus.engine.game import Best
from pywumpus.engine.priors import RecipeWithPrior

_MOST_TRIES = 10_000


class Recipe(PitRecipe, RecipeWithPrior):
    """A random cave, in which things may share a room."""

    prior_keys = ("pit_prior", PITTED_ROOMS)

    width: Side = 4
    height: Side = 4
    pit_chance: Chance = Field(
        default=str(CAVE.trap_prior), description="The chance of a pit in a room"
    )

    def prior_rules(self) -> Rules:
        for word, chance in CERTAIN_PITS.items():
            if Fraction(self.pit_chance) == chance:
                return {PITTED_ROOMS: word}
        return {"pit_prior": self.pit_chance}

    def layout(self, chance: Random) -> Layout:
        rooms = self.rooms()
        rooms.remove(CAVE.start.cell)
        pit_chance = float(Fraction(self.pit_chance))
        pits = frozenset(room for room in rooms if chance.random() < pit_chance)
        wumpus, gold = chance.choice(rooms), chance.choice(rooms)
        return Layout(self.width + 2, self.height + 2, CAVE.start, wumpus, pits, frozenset({gold}))

    @model_validator(mode="after")
    def _check_fit(self) -> Self:
        if self.width * self.height == 1:
            raise refusal("one room leaves no place for the wumpus", "Ask for a larger cave.")
        return self


def _read_pitted_rooms(value: object) -> str:
    word = str(value).strip().lower()
    if word not in CERTAIN_PITS:
        remedy = f"Write '{NO_PITS}' or '{ALL_PITS}', or give a chance as 'pit_prior'."
        raise refusal(f"the rule '{PITTED_ROOMS}' cannot be {quote(value)}", remedy)
    return word


class TextbookRules(PitRules):
    """Those of a cave with pits, the price of the arrow, the ending, and tries at one world."""

    pitted_rooms: Annotated[str, BeforeValidator(_read_pitted_rooms)] | None = None
    shot_cost: Annotated[int, Field(ge=1, le=1000)] | None = None
    max_actions: Annotated[int, Field(ge=1, le=MAX_TRACE_STEPS)] | None = None
    tries: Annotated[int, Field(ge=1, le=_MOST_TRIES)] | None = None
    try_number: Annotated[int, Field(ge=1, le=_MOST_TRIES)] | None = None  # The referee sets it.


class ScenarioKeys(PitKeys):
    """Those of a cave with pits, with the book's recipe and rules."""

    generate: Recipe = Recipe()
    rules: TextbookRules = TextbookRules()


class Textbook(CaveGame[TextbookWorld]):
    """The cave of Russell and Norvig's chapter 7."""

    title = "The textbook cave"
    scenario_keys = ScenarioKeys
    recipe = Recipe
    course_entries = ("PyAgent.py", "MyAI.py", "Agent.py")
    course_shell = (
        *("Action.py", "Orientation.py", "Percept.py", "Agent.py"),
        *("Main.py", "World.py", "RandomAI.py", "ManualAI.py"),
    )

    recognise = staticmethod(recognise)
    critic = staticmethod(critic)

    def __init__(self) -> None:
        super().__init__(CAVE)
        self.agents = {
            "rational": lambda: RationalAgent(self.reasoner, stakes),
            "cautious": lambda: CautiousPitAgent(self.reasoner, stakes),
            "optimal": lambda: OptimalAgent(self.reasoner),
        }

    def read_scenario(self, document: Document) -> Callable[[int | None], TextbookWorld]:
        keys = validate(ScenarioKeys, document)
        make_world = read_worlds(CAVE, document, keys, TextbookWorld)
        if told := keys.rules.pitted_rooms:
            if "generate" in document.data:
                share = Fraction(keys.generate.pit_chance)
            else:
                layout = make_world(None).layout
                share = Fraction(len(layout.traps), (layout.width - 2) * (layout.height - 2) - 1)
            if share != CERTAIN_PITS[told]:
                cause = f"the agent would be told '{PITTED_ROOMS}: {told}', which is not true here"
                raise document.error(("rules", PITTED_ROOMS), cause, "Remove that rule.")
        return make_world

    def read_own_rules(self, document: Document) -> CaveRules:
        return validate(TextbookRules, document).told(document)

    def writers(self) -> Mapping[str, Callable[[TextbookWorld], str]]:
        return {name: partial(_write, write) for name, write in WRITERS.items()}

    def course_loader(self, file: Path) -> str | None:
        from pywumpus.caves.textbook.courses import form_of

        return "pywumpus.caves.textbook.courses:load_agent" if form_of(file) else None

    def course_rules(self, file: Path) -> Rules:
        from pywumpus.caves.textbook.courses import IrvineAgent, form_of

        return {} if form_of(file) is IrvineAgent else HOLDER_RULES

    def best_score(self, world: TextbookWorld, seconds: float) -> Best:
        return best_play(world, world.stakes, seconds)

    def check_agent(self, name: str, world: Callable[[], TextbookWorld]) -> None:
        if name == "optimal":
            told_problem(world().rules)

    def advisor(self, rules: Rules) -> Agent:
        with suppress(InputError):
            told_problem(rules)
            return self.agents["optimal"]()
        return super().advisor(rules)

    def remarks(self, world: TextbookWorld) -> Sequence[str]:
        return [] if world.layout.coins else ["the book's caves have gold"]


def _write(write: Callable[[Layout], str], world: TextbookWorld) -> str:
    text = write(world.layout)
    for key in Recipe.prior_keys:
        if key in world.rules:
            rule = f"--rule {key}={world.rules[key]}"
            warnings.warn(
                f"this format has no place for the prior: run it with {rule}", stacklevel=1
            )
    return text


GAME = Textbook()
