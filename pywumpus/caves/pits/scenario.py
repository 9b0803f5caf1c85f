"""The keys of a scenario in a cave with pits."""

from abc import abstractmethod
from collections.abc import Callable
from random import Random
from typing import Annotated

from pydantic import Field

from pywumpus.caves.grid import ARROWS, COMPASS, Cell
from pywumpus.caves.layout import Layout
from pywumpus.caves.maps import COIN, GUN, WALL, WUMPUS, Chart, MapKeys, Place, Places, is_generated
from pywumpus.caves.pits.rules import PIT
from pywumpus.caves.pits.telling import Telling
from pywumpus.caves.vocabulary import Cave
from pywumpus.core.agent import Rules
from pywumpus.core.cells import name
from pywumpus.core.document import Document
from pywumpus.core.game import World, WorldMaker
from pywumpus.core.limits import MAX_SIDE
from pywumpus.core.schema import Section
from pywumpus.core.seeds import stream

MOST_ROOMS = MAX_SIDE - 2  # On a side, which leaves room for the walls.

Side = Annotated[int, Field(ge=1, le=MOST_ROOMS)]


class PitRecipe(Section):
    """The `generate` section. Its sides count rooms, and no walls."""

    width: Side
    height: Side

    def rooms(self) -> list[Cell]:
        return [(x, y) for x in range(1, self.width + 1) for y in range(1, self.height + 1)]

    @abstractmethod
    def layout(self, chance: Random) -> Layout:
        """Return a random world."""


class PitKeys(MapKeys):
    pits: Places = ()
    gold: Place | None = None
    generate: PitRecipe
    rules: Telling = Telling()


def read_worlds(
    cave: Cave, document: Document, keys: PitKeys, make: Callable[[Layout, Rules], World]
) -> WorldMaker:
    told = document.section("rules")
    if is_generated(document):
        recipe = keys.generate
        rules = keys.rules.told(told, (recipe.width, recipe.height))
        return lambda seed: make(recipe.layout(stream(seed, "layout")), rules)
    layout = _read_layout(cave, document, keys)
    rules = keys.rules.told(told, (layout.width - 2, layout.height - 2))
    return lambda seed: make(layout, rules)


def _read_layout(cave: Cave, document: Document, keys: PitKeys) -> Layout:
    symbols = WUMPUS + PIT + COIN + (GUN if cave.weapon_sign else "")
    chart = Chart(document, keys, symbols, cave.start if cave.starts_in_corner else None)
    chart.add("pits", PIT, *keys.pits)
    for key, symbol in (("gold", COIN), ("gun", GUN)):
        if cell := getattr(keys, key, None):
            chart.add(key, symbol, cell)
    _check_shape(cave, chart)
    agent = dict.fromkeys(ARROWS, "the agent")
    chart.keep_apart(agent | {WUMPUS: "the wumpus"})
    chart.keep_apart(agent | {PIT: "a pit"})
    wumpus, gun = chart.single(WUMPUS, "wumpus"), chart.single(GUN, "gun")
    chart.single(COIN, "gold")
    if wumpus is None:
        remedy = "Draw it as W, or add 'wumpus: [x, y]': the agent counts on there being one."
        raise document.error(("map",), "the cave has no wumpus", remedy)
    return Layout(
        chart.width,
        chart.height,
        chart.start,
        wumpus.cell,
        traps=chart.cells(PIT),
        coins=chart.cells(COIN),
        gun=gun.cell if gun else None,
    )


def _check_shape(cave: Cave, chart: Chart) -> None:
    for symbol, cell, line in chart.marks:
        if symbol == WALL:
            cause = f"there is an inner wall at {name(cell)}"
            raise chart.error(line, cause, "Remove it: this cave is an open rectangle.")
        if symbol not in ARROWS:
            continue
        if cave.starts_in_corner and cell != cave.start.cell:
            remedy = f"Put it in the south-west corner, {name(cave.start.cell)}."
            raise chart.error(line, f"the agent cannot start at {name(cell)}", remedy)
        if symbol != ARROWS[facing := cave.start.facing]:
            remedy = f"In this cave it starts facing {COMPASS[facing]}: draw it as {ARROWS[facing]}"
            raise chart.error(line, "the agent faces the wrong way", remedy)
