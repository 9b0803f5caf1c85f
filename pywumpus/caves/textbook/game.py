"""The textbook cave as a game."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from pywumpus.caves.game import CaveGame
from pywumpus.caves.pits.best import best_play
from pywumpus.caves.pits.cautious import CautiousPitAgent
from pywumpus.caves.pits.rational import RationalAgent
from pywumpus.caves.pits.scenario import PitKeys, read_worlds
from pywumpus.caves.pits.telling import Telling
from pywumpus.caves.textbook.generator import Recipe
from pywumpus.caves.textbook.rules import CAVE, stakes
from pywumpus.caves.textbook.world import TextbookWorld
from pywumpus.caves.textbook.world_files import recognise
from pywumpus.core.agent import Rules
from pywumpus.core.document import Document
from pywumpus.core.game import Best, World, WorldMaker
from pywumpus.core.schema import validate


class TextbookTelling(Telling):
    shot_cost: Annotated[int, Field(ge=1, le=1000)] | None = None


class ScenarioKeys(PitKeys):
    generate: Recipe = Recipe()
    rules: TextbookTelling = TextbookTelling()


class Textbook(CaveGame):
    title = "The textbook cave"
    scenario_keys = tuple(ScenarioKeys.model_fields)
    recipe_keys = tuple(Recipe.model_fields)

    def __init__(self) -> None:
        super().__init__(CAVE)
        self.agents = {
            "rational": lambda: RationalAgent(self.reasoner, stakes),
            "cautious": lambda: CautiousPitAgent(self.reasoner, stakes),
        }

    def read_scenario(self, document: Document) -> WorldMaker:
        return read_worlds(CAVE, document, validate(ScenarioKeys, document), TextbookWorld)

    def read_own_rules(self, document: Document) -> Rules:
        return validate(TextbookTelling, document).told(document)

    def recognise(self, text: str, source: str) -> Document | None:
        return recognise(text, source)

    def best_score(self, world: World, seconds: float) -> Best:
        assert isinstance(world, TextbookWorld)
        return best_play(world, world.stakes, seconds)

    def remarks(self, world: World) -> Sequence[str]:
        assert isinstance(world, TextbookWorld)
        return [] if world.layout.coins else ["the book's caves have gold"]


GAME = Textbook()
