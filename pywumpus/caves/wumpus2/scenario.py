"""The keys of a Wumpus World II scenario."""

from pywumpus.caves.grid import ARROWS, Cell
from pywumpus.caves.layout import Layout
from pywumpus.caves.maps import COIN, WALL, WUMPUS, Chart, MapKeys
from pywumpus.caves.wumpus2.generator import Recipe, generate
from pywumpus.caves.wumpus2.rules import CAVE
from pywumpus.caves.wumpus2.world import PortalWorld
from pywumpus.core.document import Document
from pywumpus.core.game import WorldMaker
from pywumpus.core.schema import Section, validate


class Told(Section):
    """The `rules`: what the agent is told."""


class ScenarioKeys(MapKeys):
    portals: tuple[Cell, ...] = ()
    coins: tuple[Cell, ...] = ()
    generate: Recipe = Recipe()
    rules: Told = Told()


def read_scenario(document: Document) -> WorldMaker:
    keys = validate(ScenarioKeys, document)
    if "generate" in document.data:
        for key in document.without(["generate", "rules"]).data:
            cause = f"'{key}' cannot stand beside 'generate'"
            raise document.error((key,), cause, "Keep one of them, or indent it under 'generate'.")

        def generated(seed: int | None) -> PortalWorld:
            with document.blaming("generate"):
                return PortalWorld(generate(keys.generate, seed), {}, seed)

        return generated
    if "map" not in document.data:
        raise document.error((), "there is no world", "Add 'map: |' and its rows, or 'generate:'.")
    layout = _read_layout(document, keys)
    return lambda seed: PortalWorld(layout, {}, seed)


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
