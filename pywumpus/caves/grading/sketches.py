"""Changing a world through its scenario's map, which works alike in every cave."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, cast

from pywumpus.caves.grading.rubric import Keys
from pywumpus.caves.grid import ARROWS, COMPASS, NORTH, Cell, Pose
from pywumpus.caves.maps import FLOOR
from pywumpus.caves.vocabulary import GLITTER
from pywumpus.caves.world import CaveWorld
from pywumpus.core.io.document import Document
from pywumpus.core.registry import find_game
from pywumpus.core.scenario import Scenario, standalone_keys
from pywumpus.core.wording import listed


def scenario_of(keys: Mapping[str, Any], name: str = "trial") -> Scenario:
    return Scenario.read(name, find_game(keys["game"]), Document(dict(keys)))


def world_of(scenario: Scenario) -> CaveWorld:
    return cast(CaveWorld, scenario.world())


def drawn_out(scenario: Scenario) -> Keys:
    """Return the keys of a scenario's world, with nothing left to generate."""
    return standalone_keys(scenario.game, scenario.world(), scenario.seed)


def symbols(keys: Keys) -> Iterator[tuple[Cell, str]]:
    """Yield each cell inside the outer wall, and how it is drawn."""
    for y, row in enumerate(keys["map"].split()[-2:0:-1], 1):
        yield from (((x, y), symbol) for x, symbol in enumerate(row[1:-1], 1))


def painted(keys: Keys, cells: Iterable[Cell], symbol: str = FLOOR) -> Keys:
    rows = [list(row) for row in keys["map"].split()]
    for x, y in cells:
        rows[-1 - y][x] = symbol
    return _with_rows(keys, map("".join, rows))


def without_lines(keys: Keys) -> Iterator[Keys]:
    """Yield the world with each inner row left out, and then each inner column."""
    rows = keys["map"].split()
    for y in range(1, len(rows) - 1):
        yield _with_rows(keys, rows[:y] + rows[y + 1 :])
    for x in range(1, len(rows[0]) - 1):
        yield _with_rows(keys, (row[:x] + row[x + 1 :] for row in rows))


def facing_north(keys: Keys, facing: int) -> Keys:
    """Turn the world so that the agent's own coordinates run as on the page."""
    rows = keys["map"].replace(ARROWS[facing], ARROWS[NORTH]).split()
    for _ in range(facing):
        rows = ["".join(column) for column in zip(*rows, strict=True)][::-1]
    return _with_rows(keys, rows)


def starting_at(keys: Keys, pose: Pose) -> Keys:
    erased = painted(keys, [cell for cell, symbol in symbols(keys) if symbol in ARROWS])
    return erased | {"start": list(pose.cell), "facing": COMPASS[pose.facing]}


def as_it_stands(keys: Keys, world: CaveWorld) -> Keys:
    """Return a game of Wumpus World II that starts where `world` has got to."""
    layout, coins = world.layout, world.things[GLITTER]
    slain = [layout.wumpus] if layout.wumpus and not world.wumpus else []
    bare = painted(starting_at(keys, world.pose), [*layout.coins, *slain])
    return bare | {"coins": listed(coins), "rules": None}


def _with_rows(keys: Keys, rows: Iterable[str]) -> Keys:
    return keys | {"map": "".join(f"{row}\n" for row in rows)}
