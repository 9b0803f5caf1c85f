"""Extra columns that say what a world had to offer, worked out with its map in hand."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from pywumpus.caves.grid import Cell
from pywumpus.caves.layout import Layout
from pywumpus.caves.vocabulary import GLITTER
from pywumpus.caves.world import CaveWorld
from pywumpus.caves.wumpus2.generator import portal_free_ground, provably_reachable
from pywumpus.core.game import Game
from pywumpus.core.referee import Match


class Yardstick(NamedTuple):
    columns: tuple[str, ...]
    measure: Callable[[Match, float], tuple[object, ...]]  # Of a finished match, within seconds.


def yardsticks_of(game: Game) -> Mapping[str, Yardstick]:
    if game.name == "wumpus2":
        return {
            "accessible": _coins_on("accessible", portal_free_ground),
            "provable": _coins_on("provable", provably_reachable),
        }
    has_best = type(game).best_score is not Game.best_score
    return {"best": Yardstick(("best", "best_proved"), _best)} if has_best else {}


def _coins_on(name: str, ground: Callable[[Layout], set[Cell]]) -> Yardstick:
    def measure(match: Match, seconds: float) -> tuple[int, int]:
        world = match.world
        assert isinstance(world, CaveWorld)
        coins = world.layout.coins & ground(world.layout)
        return len(coins), len(coins - world.things[GLITTER])

    return Yardstick((f"{name}_coins", f"{name}_collected"), measure)


def _best(match: Match, seconds: float) -> tuple[float, bool]:
    best = match.game.best_score(match.scenario.world(match.seed), seconds)
    return best.score, best.proved
