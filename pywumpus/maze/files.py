"""Mazes from the keys of a scenario, from the course's files, or at random from a seed."""

import re
from collections.abc import Callable
from random import Random
from typing import Annotated, Any

from pydantic import Field

from pywumpus.core.agent import stream
from pywumpus.core.documents import Document, Section, validate
from pywumpus.core.errors import InputError
from pywumpus.core.limits import MAX_SIDE
from pywumpus.core.yaml import map_rows, numbered_rows
from pywumpus.maze.rules import DIRECTIONS, NAME, Cell, Told, ahead, completes_block, neighbours
from pywumpus.maze.world import (
    Layout,
    MazeWorld,
    format_map,
    is_map,
    is_square_facts,
    read_map,
    read_square_facts,
)

_CORRIDOR_LENGTHS = (2, 8)
_ROOM_SIDES = (2, 4)
_CELLS_A_LOOP = 30
_CELLS_A_ROOM = 100

Side = Annotated[int, Field(ge=3, le=MAX_SIDE)]
Count = Annotated[int, Field(ge=0)]

_MAP_KEY = re.compile(r"^map *:", re.IGNORECASE | re.MULTILINE)  # YAML that lacks its `game`.


class MazeRecipe(Section):
    """The keys of `generate:`."""

    width: Side = 15
    height: Side = 9
    loops: Count | None = Field(default=None, description="Extra openings that close a loop")
    rooms: Count | None = Field(default=None, description="Open rooms")


def generate(recipe: MazeRecipe, seed: int | None) -> Layout:
    """Return a connected maze, as yet without money."""
    width, height = recipe.width, recipe.height
    area = width * height
    rooms = area // _CELLS_A_ROOM if recipe.rooms is None else recipe.rooms
    if rooms > (most := area // _ROOM_SIDES[0] ** 2):
        cause = f"{rooms} rooms do not fit in {width} x {height} cells"
        raise InputError(cause, f"Ask for at most {most}, or for a larger maze.")
    site = _Site(width, height, stream(seed, "maze"))
    site.dig_corridors()
    loops = site.open_loops(area // _CELLS_A_LOOP if recipe.loops is None else recipe.loops)
    if loops < (recipe.loops or 0):
        cause = f"the corridors of this seed have no place for {recipe.loops} loops"
        raise InputError(cause, f"Ask for at most {loops}, or for a larger maze.")
    site.clear_rooms(rooms)
    return Layout(width, height, site.entrance, frozenset(site.squares), {})


class _Site:
    """Solid rock, from which squares are dug."""

    def __init__(self, width: int, height: int, random: Random) -> None:
        self._width, self._height, self._random = width, height, random
        self._cells = [(x, y) for y in range(height) for x in range(width)]
        rim = [(x, y) for x, y in self._cells if x in (0, width - 1) or y in (0, height - 1)]
        self.entrance = random.choice(rim)
        self.squares = {self.entrance}

    def dig_corridors(self) -> None:
        """Dig on from the newest square that allows it, so that corridors wind before they fork."""
        trail = [self.entrance]
        while trail:
            corridors = [self._corridor(trail[-1], way) for way in DIRECTIONS.values()]
            if possible := [c for c in corridors if len(c) >= _CORRIDOR_LENGTHS[0]]:
                corridor = self._random.choice(possible)[: self._random.randint(*_CORRIDOR_LENGTHS)]
                self.squares.update(corridor)
                trail += corridor
            else:
                trail.pop()

    def open_loops(self, wanted: int) -> int:
        """Open up to `wanted` walls that part two corridors, and return how many."""
        opened = 0
        for cell in self._random.sample(self._cells, len(self._cells)):
            if opened < wanted and cell not in self.squares and self._parts_corridors(cell):
                self.squares.add(cell)
                opened += 1
        return opened

    def clear_rooms(self, count: int) -> None:
        # Each room covers a corridor's square, so none is cut off.
        for x, y in self._random.choices(sorted(self.squares), k=count):
            columns, rows = self._span(x, self._width), self._span(y, self._height)
            self.squares.update((column, row) for column in columns for row in rows)

    def _corridor(self, start: Cell, direction: Cell) -> list[Cell]:
        """Return the cells in a line from `start` that touch no other corridor, nor its corner."""
        cells: list[Cell] = []
        across = (direction[1], direction[0])
        while len(cells) < _CORRIDOR_LENGTHS[1]:
            x, y = cell = ahead(start, direction, len(cells) + 1)
            front = (cell, ahead(cell, direction))
            near = (ahead(middle, across, side) for middle in front for side in (-1, 0, 1))
            if not (0 <= x < self._width and 0 <= y < self._height):
                break
            if not self.squares.isdisjoint(near):
                break
            cells.append(cell)
        return cells

    def _parts_corridors(self, cell: Cell) -> bool:
        ways = len(self.squares.intersection(neighbours(cell)))
        return ways >= 2 and not completes_block(cell, self.squares)

    def _span(self, covering: int, limit: int) -> range:
        length = min(self._random.randint(*_ROOM_SIDES), limit)
        first = self._random.randint(max(0, covering - length + 1), min(covering, limit - length))
        return range(first, first + length)


class MazeKeys(Section):
    """A maze, as a map or as a recipe."""

    map: Any = None
    generate: MazeRecipe = MazeRecipe()
    keep_money: bool = False
    rules: Told = Told()


def read_scenario(document: Document) -> Callable[[int | None], MazeWorld]:
    keys = validate(MazeKeys, document)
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
