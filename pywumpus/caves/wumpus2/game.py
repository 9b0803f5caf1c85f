"""Wumpus World II as a game."""

from collections.abc import Iterator, Sequence

from pywumpus.caves.game import CaveGame
from pywumpus.caves.planning.bold import BoldAgent
from pywumpus.caves.planning.cautious import CautiousAgent
from pywumpus.caves.wumpus2.generator import Recipe
from pywumpus.caves.wumpus2.printout import printout
from pywumpus.caves.wumpus2.rules import CAVE, SMALLEST_SIDE
from pywumpus.caves.wumpus2.scenario import ScenarioKeys, Told, read_scenario
from pywumpus.caves.wumpus2.world import PortalWorld
from pywumpus.core.agent import Rules
from pywumpus.core.document import Document
from pywumpus.core.game import World, WorldMaker
from pywumpus.core.referee import Match
from pywumpus.core.schema import validate


class Wumpus2(CaveGame):
    title = "Wumpus World II"
    scenario_keys = tuple(ScenarioKeys.model_fields)
    recipe_keys = tuple(Recipe.model_fields)

    def __init__(self) -> None:
        super().__init__(CAVE)
        self.agents = {
            "cautious": lambda: CautiousAgent(self.reasoner),
            "bold": lambda: BoldAgent(self.reasoner),
        }

    def read_scenario(self, document: Document) -> WorldMaker:
        return read_scenario(document)

    def read_own_rules(self, document: Document) -> Rules:
        return validate(Told, document).model_dump(exclude_none=True)

    def remarks(self, world: World) -> Sequence[str]:
        assert isinstance(world, PortalWorld)
        if min(world.layout.width, world.layout.height) >= SMALLEST_SIDE:
            return []
        return [f"the lab's worlds are at least {SMALLEST_SIDE} x {SMALLEST_SIDE}"]

    def printout(self, match: Match) -> Iterator[str]:
        assert isinstance(match.world, PortalWorld)
        return printout(match, match.world)


GAME = Wumpus2()
