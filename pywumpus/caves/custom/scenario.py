"""The world of a custom scenario: a map, coordinates by kind, or a recipe."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from pywumpus.caves.custom.board import AT, Board
from pywumpus.caves.custom.faults import at_rule_for
from pywumpus.caves.custom.layouts import complete, draw_things, find_kind
from pywumpus.caves.custom.letters import TAKEN
from pywumpus.caves.custom.rules import LONGEST_SIDE, USUAL_SIDE, RuleKeys, Setting, with_program
from pywumpus.caves.custom.world import CustomWorld
from pywumpus.caves.grid import ARROWS, EAST, Cell, Pose
from pywumpus.caves.maps import CaveMap, MapKeys, Places
from pywumpus.core.errors import InputError, PywumpusError, quote
from pywumpus.core.io.document import Document
from pywumpus.core.io.rows import map_rows
from pywumpus.core.io.schema import Section, validate
from pywumpus.core.scenario import refuse_keys_beside_generate
from pywumpus.core.seeds import stream
from pywumpus.core.wording import join, name

Side = Annotated[int, Field(ge=1, le=LONGEST_SIDE)]


class Recipe(Section):
    """A layout that is drawn from the seed."""

    width: Side | None = None
    height: Side | None = None
    counts: dict[str, Annotated[int, Field(ge=0, le=LONGEST_SIDE**2)]] = Field(
        default={}, description="How many of each kind, as '{pit: 8}'"
    )


class ScenarioKeys(Section):
    """The keys of a custom scenario."""

    rules: RuleKeys = RuleKeys()
    map: Any = None
    at: dict[str, Places] = Field(default={})
    generate: Recipe = Recipe()


def read_worlds(
    document: Document, ground: Callable[[Setting], Board]
) -> Callable[[int | None], CustomWorld]:
    """Return what makes the world from a seed. `ground` gives the board, and may check its file."""
    whole = {"rules": with_program(document.section("rules"))}
    document = replace(document, data=document.data | whole)
    keys = validate(ScenarioKeys, document)
    if "generate" in document.data:
        refuse_keys_beside_generate(document)
        return _generated(document, keys, ground)
    if not document.data.keys() & {"map", "at"}:
        raise document.error((), "there is no world", "Add 'map: |', 'at:' or 'generate:'.")
    drawn = _read_map(document, keys) if "map" in document.data else None
    size = (drawn.width - 2, drawn.height - 2) if drawn else keys.rules.size
    if size is None or keys.rules.size not in (None, size):
        cause = "'size' differs from the map's" if size else "'at' needs a size"
        raise document.error(("rules", "size"), cause, "Give the right one, as 'rules: {size: 6}'.")
    with document.blaming("rules", "start"):
        rules = keys.rules.told(size, drawn.start.cell if drawn else None)
    board = ground(Setting.of(rules))
    things = {*_listed(document, keys, board), *(_drawn(drawn, board) if drawn else ())}
    try:
        complete(board, things)
    except PywumpusError as error:
        if error.source:  # The fault lies between two files.
            error.cause, error.source = f"{error.source}:{error.line}: {error.cause}", ""
        error.line = None
        error.locate(document.source, document.line(("map" if drawn else "at",)))
        raise
    return lambda seed: CustomWorld(board, complete(board, things, seed), rules)


def _generated(
    document: Document, keys: ScenarioKeys, ground: Callable[[Setting], Board]
) -> Callable[[int | None], CustomWorld]:
    recipe, usual = keys.generate, keys.rules.size or (USUAL_SIDE, USUAL_SIDE)
    size = recipe.width or usual[0], recipe.height or usual[1]
    if keys.rules.size not in (None, size):
        raise document.error(("generate",), "'size' differs from the recipe's", "Keep one of them.")
    with document.blaming("rules", "start"):
        rules = keys.rules.told(size)
    setting = Setting.of(rules)

    def make(seed: int | None) -> CustomWorld:
        board = ground(setting)
        with document.blaming("generate", "counts"):
            counts = {find_kind(board, kind): count for kind, count in recipe.counts.items()}
            things = draw_things(board, stream(seed, "world"), counts)
        return CustomWorld(board, complete(board, things, seed), rules)

    return make


def _read_map(document: Document, keys: ScenarioKeys) -> CaveMap:
    """Read any letters, since the kinds are known only once the map has given its size."""
    letters = {letter.upper() for row in map_rows(document) for letter in row.text} - {*TAKEN}
    start = Pose(keys.rules.start or (1, 1), EAST)
    drawn = CaveMap(document, MapKeys(), "".join(sorted(letters)), start)
    if drawn.start.facing != EAST or keys.rules.start not in (None, drawn.start.cell):
        remedy = "Draw it as '>', where 'start' has it."
        raise document.error(("map",), "the agent starts facing east, in one place", remedy)
    return drawn


def _drawn(drawn: CaveMap, board: Board) -> Iterator[tuple[str, Cell]]:
    letters = board.letters
    for kind, letter in letters.kinds.items():
        if letter.upper() in TAKEN:  # Such a thing would be read as floor, a wall or the agent.
            cause = f"{kind} cannot have the letter {quote(letter)}, which the map itself has"
            remedy = f'Give it one of its own, with symbol({kind},"X").'
            raise at_rule_for(board.setting, f"symbol({kind},", cause, remedy)
    for symbol, cell, line in drawn.marks:
        if symbol in ARROWS:
            continue
        kinds = letters.kinds_drawn_as(symbol)
        if len(kinds) > 1:
            cause = f"{quote(symbol)} at {name(cell)} could be {join(kinds, 'or')}"
            remedy = f'Give each its own letter, as in symbol({kinds[0]},"{symbol}").'
            raise drawn.error(line, cause, remedy)
        if not kinds:
            cause = f"unknown map symbol {quote(symbol)} at {name(cell)}"
            known = "".join(f", {letter} ({kind})" for kind, letter in letters.kinds.items())
            raise drawn.error(line, cause, f"Inside the walls, use one of: ., >{known}")
        yield kinds[0], cell


def _listed(document: Document, keys: ScenarioKeys, board: Board) -> Iterator[tuple[str, Cell]]:
    for written, cells in keys.at.items():
        for index, cell in enumerate(cells):
            with document.blaming("at", written, index):
                # In a stored trace, a faulty file may have put a thing off the board.
                if not board.setting.has(cell) and not board.at(AT, cell):
                    raise InputError(f"{name(cell)} is not on the board", "Move it.")
                kind = find_kind(board, written)
            yield kind, cell
