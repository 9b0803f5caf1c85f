"""The keys of a money maze scenario, and the course's files as scenarios."""

import re
from typing import Any

from pywumpus.core.document import Document
from pywumpus.core.game import WorldMaker
from pywumpus.core.rows import map_rows, numbered_rows
from pywumpus.core.schema import Section, validate
from pywumpus.maze.generator import Recipe, generate
from pywumpus.maze.maps import format_map, is_map, read_map
from pywumpus.maze.rules import NAME, Told
from pywumpus.maze.square_facts import is_square_facts, read_square_facts
from pywumpus.maze.world import MazeWorld

_MAP_KEY = re.compile(r"^map *:", re.IGNORECASE | re.MULTILINE)  # YAML that lacks its `game`.


class ScenarioKeys(Section):
    map: Any = None
    generate: Recipe = Recipe()
    keep_money: bool = False
    rules: Told = Told()


def read_scenario(document: Document) -> WorldMaker:
    keys = validate(ScenarioKeys, document)
    if "generate" in document.data:
        for key in document.only(["map", "keep_money"]).data:
            raise document.error((key,), f"'{key}' cannot stand beside 'generate'", "Keep one.")

        def generated(seed: int | None) -> MazeWorld:
            with document.blaming("generate"):
                # So that money which is edited in the drawn-out scenario stands beside its seed.
                return MazeWorld(generate(keys.generate, seed), keys.rules, seed, keep_money=True)

        return generated
    if "map" not in document.data:
        raise document.error((), "there is no maze", "Add 'map: |' and its rows, or 'generate:'.")
    with document.blaming("map"):
        layout = read_map(map_rows(document))
    return lambda seed: MazeWorld(layout, keys.rules, seed, keys.keep_money)


def recognise(text: str, source: str) -> Document | None:
    """Return the course's drawing, or its `square/3` facts, as a scenario."""
    lines = numbered_rows(text)
    with Document({}, source).blaming():
        if is_square_facts(text):  # First, since a comment among facts may hold a drawing.
            layout = read_square_facts(text)
        elif is_map(lines) and not _MAP_KEY.search(text):
            layout = read_map(lines)
        else:
            return None
    return Document({"game": NAME, "map": format_map(layout, layout.drawn_money)}, source)
