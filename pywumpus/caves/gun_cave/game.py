"""The gun cave as a game."""

from collections.abc import Sequence

from pywumpus.caves.game import CaveGame
from pywumpus.caves.gun_cave.generator import Recipe
from pywumpus.caves.gun_cave.rules import CAVE, FEWEST_PITS, STAKES
from pywumpus.caves.gun_cave.starter import RandomAgent
from pywumpus.caves.gun_cave.world import GunWorld
from pywumpus.caves.maps import Place
from pywumpus.caves.pits.best import best_play
from pywumpus.caves.pits.cautious import CautiousPitAgent
from pywumpus.caves.pits.rational import RationalAgent
from pywumpus.caves.pits.scenario import PitKeys, read_worlds
from pywumpus.caves.pits.telling import Telling
from pywumpus.core.agent import Rules
from pywumpus.core.document import Document
from pywumpus.core.game import Best, World, WorldMaker
from pywumpus.core.schema import validate


class ScenarioKeys(PitKeys):
    gun: Place | None = None
    generate: Recipe = Recipe()


class GunCave(CaveGame):
    title = "The gun cave"
    scenario_keys = tuple(ScenarioKeys.model_fields)
    recipe_keys = tuple(Recipe.model_fields)

    def __init__(self) -> None:
        super().__init__(CAVE)
        self.agents = {
            "rational": lambda: RationalAgent(self.reasoner, lambda _: STAKES),
            "cautious": lambda: CautiousPitAgent(self.reasoner, lambda _: STAKES),
            "random": RandomAgent,
        }

    def read_scenario(self, document: Document) -> WorldMaker:
        return read_worlds(CAVE, document, validate(ScenarioKeys, document), GunWorld)

    def read_own_rules(self, document: Document) -> Rules:
        return validate(Telling, document).told(document)

    def best_score(self, world: World, seconds: float) -> Best:
        assert isinstance(world, GunWorld)
        return best_play(world, STAKES, seconds)

    def remarks(self, world: World) -> Sequence[str]:
        assert isinstance(world, GunWorld)
        layout = world.layout
        usual = {
            f"at least {FEWEST_PITS} pits": len(layout.traps) >= FEWEST_PITS,
            "gold": layout.coins,
            "a gun": layout.gun,
        }
        return [f"the course's caves have {thing}" for thing, found in usual.items() if not found]


GAME = GunCave()
