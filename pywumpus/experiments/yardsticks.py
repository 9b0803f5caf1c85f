"""Extra columns that say what a world had to offer, worked out with its map in hand."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple

from pywumpus.caves.grid import Cell
from pywumpus.caves.layout import Layout
from pywumpus.caves.reach import portal_free_ground
from pywumpus.caves.vocabulary import GLITTER
from pywumpus.caves.world import CaveWorld
from pywumpus.caves.wumpus2.generator import provably_reachable
from pywumpus.core.game import Game
from pywumpus.core.referee import Match
from pywumpus.core.scenario import Scenario
from pywumpus.games import LAB_GAME

# The agents of one world play in a row, and what it had to offer is the same for all.
_once_a_world = lru_cache(maxsize=1)
_provable_ground = _once_a_world(provably_reachable)


class Yardstick(NamedTuple):
    columns: tuple[str, ...]
    measure: Callable[[Match, float], tuple[object, ...]]  # Of a finished match, within seconds.


def yardsticks_of(game: Game) -> Mapping[str, Yardstick]:
    if game.name == LAB_GAME:
        return {
            "accessible": _coins_on("accessible", portal_free_ground),
            "provable": _coins_on("provable", _provable_ground),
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
    return _search(match.scenario, match.seed, seconds)


@_once_a_world
def _search(scenario: Scenario, seed: int | None, seconds: float) -> tuple[float, bool]:
    best = scenario.game.best_score(scenario.world(seed), seconds)
    return best.score, best.proved
