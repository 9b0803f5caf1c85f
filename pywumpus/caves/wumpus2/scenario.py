"""The keys of a Wumpus World II scenario."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from pywumpus.caves.chances import TrapPrior
from pywumpus.caves.disclosure import KNOWN, read_disclosure
from pywumpus.caves.grid import ARROWS
from pywumpus.caves.layout import Layout
from pywumpus.caves.maps import COIN, WALL, WUMPUS, Chart, MapKeys, Places, is_generated
from pywumpus.caves.wumpus2.generator import Recipe, generate
from pywumpus.caves.wumpus2.rules import CAVE
from pywumpus.caves.wumpus2.world import PortalWorld
from pywumpus.core.agent import Rules
from pywumpus.core.document import Document
from pywumpus.core.errors import quote
from pywumpus.core.game import WorldMaker
from pywumpus.core.schema import Section, refusal, validate


def _read_count(value: object) -> int:
    word = str(value).strip()
    if not word.isdecimal() or len(word) > 9:
        raise refusal(f"{quote(value)} is not a count", f"Write a whole number, or '{KNOWN}'.")
    return int(word)


StatedCount = Annotated[
    int | str | None, BeforeValidator(lambda value: read_disclosure(value, _read_count))
]


class Told(Section):
    """The `rules` as the agent is told them."""

    portals: Annotated[int, Field(ge=0, lt=10**9)] | None = None
    coins: Annotated[int, Field(ge=0, lt=10**9)] | None = None
    portal_prior: TrapPrior | None = None


class Telling(Section):
    """The `rules` of a scenario, where `known` stands for the true count."""

    portals: StatedCount = None
    coins: StatedCount = None
    portal_prior: TrapPrior | None = None


class ScenarioKeys(MapKeys):
    portals: Places = ()
    coins: Places = ()
    generate: Recipe = Recipe()
    rules: Telling = Telling()


def read_scenario(document: Document) -> WorldMaker:
    keys = validate(ScenarioKeys, document)
    if is_generated(document):
        portals, coins, _ = keys.generate.counts()
        rules = _told(document, keys.rules, portals=portals, coins=coins)

        def generated(seed: int | None) -> PortalWorld:
            with document.blaming("generate"):
                return PortalWorld(generate(keys.generate, seed), rules, seed)

        return generated
    layout = _read_layout(document, keys)
    rules = _told(document, keys.rules, portals=len(layout.traps), coins=len(layout.coins))
    return lambda seed: PortalWorld(layout, rules, seed)


def _told(document: Document, telling: Telling, **truth: int) -> Rules:
    stated = telling.model_dump(exclude_none=True)
    for key, count in stated.items():
        if key in truth and count not in (KNOWN, truth[key]):
            cause = f"the agent would be told of {count} {key}, but the world has {truth[key]}"
            raise document.error(("rules", key), cause, f"Write {truth[key]}, or '{KNOWN}'.")
    return {key: truth.get(key, value) for key, value in stated.items()}


def _read_layout(document: Document, keys: ScenarioKeys) -> Layout:
    portal = CAVE.trap_symbol
    chart = Chart(document, keys, WUMPUS + portal + COIN)
    chart.add("portals", portal, *keys.portals)
    chart.add("coins", COIN, *keys.coins)
    wumpus = chart.single(WUMPUS, "wumpus")
    obstacles = {WALL: "a wall", WUMPUS: "the wumpus", portal: "a portal"}
    chart.keep_apart(obstacles | {COIN: "a coin"})
    chart.keep_apart(obstacles | dict.fromkeys(ARROWS, "the agent"))
    return Layout(
        chart.width,
        chart.height,
        chart.start,
        wumpus.cell if wumpus else None,
        traps=chart.cells(portal),
        coins=chart.cells(COIN),
        walls=chart.walls,
    )
