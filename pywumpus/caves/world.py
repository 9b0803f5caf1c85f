"""The simulator: what all caves share. Each game adds its traps, its score and its ending."""

import re
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator

from pywumpus.caves.grid import ARROWS, COMPASS, Cell, Pose, neighbours
from pywumpus.caves.percepts import as_percept
from pywumpus.caves.vocabulary import BUMP, FORWARD, GLITTER, SCREAM, SHOOT, STENCH, TURNS, Cave
from pywumpus.core.agent import Rules
from pywumpus.core.documents import Document, Section, refusal
from pywumpus.core.errors import InputError, look_up, quote, unknown
from pywumpus.core.wording import name
from pywumpus.core.world import DIED, World
from pywumpus.core.yaml import Row, common_width, map_rows
from pywumpus.engine.scenario import refuse_keys_beside_generate


@dataclass(frozen=True)
class Layout:
    """Where everything is at the start. (0,0) is the south-west corner of the outer wall."""

    width: int  # With the outer walls, like the height.
    height: int
    start: Pose
    wumpus: Cell | None = None
    traps: frozenset[Cell] = frozenset()
    coins: frozenset[Cell] = frozenset()
    walls: frozenset[Cell] = frozenset()  # The inner ones.
    gun: Cell | None = None

    def is_floor(self, cell: Cell) -> bool:
        x, y = cell
        return 0 < x < self.width - 1 and 0 < y < self.height - 1 and cell not in self.walls

    def rows(self) -> Iterator[list[Cell]]:
        """Yield the cells as they are drawn: north at the top."""
        for y in reversed(range(self.height)):
            yield [(x, y) for x in range(self.width)]


class CaveWorld(World):
    """A game in a cave, in progress."""

    pose: Pose
    frame: Pose  # What the agent calls the origin, facing north.
    wumpus: Cell | None  # While it lives.
    has_arrow: bool
    things: dict[str, set[Cell]]  # What is left to pick up, by the indicator that shows it.

    def __init__(self, cave: Cave, layout: Layout, rules: Rules) -> None:
        self.cave = cave
        self.layout = layout
        self.rules = rules
        self.step_limit = 1000 + 50 * layout.width * layout.height
        self._beside_traps = {cell for trap in layout.traps for cell in neighbours(trap)}
        self._beside_lair = set(neighbours(layout.wumpus)) if layout.wumpus else set()
        self._silence = as_percept(cave, ())
        self.restart()

    def restart(self) -> None:
        """Put everything back for the next game, as after a death."""
        self.pose = self.frame = self.layout.start
        self.wumpus = self.layout.wumpus
        self.has_arrow = self.cave.weapon_sign is None
        self.things = {GLITTER: set(self.layout.coins)}
        if self.cave.weapon_sign:
            self.things[self.cave.weapon_sign] = {self.layout.gun} if self.layout.gun else set()
        self.score, self.outcome, self.event = 0, None, ""
        self._sense(None)

    @property
    def home(self) -> Cell:
        return self.frame.cell

    def step(self, action: str) -> None:
        if self.outcome is not None:
            raise InputError(f"the game is over ({self.outcome})", "Start a new one.")
        if action not in self.cave.legal_actions:
            raise unknown("action", action, self.cave.actions)
        self.event = ""
        self._sense(self._act(action))

    def signs_at(self, cell: Cell) -> dict[str, bool]:
        """Return the lasting indicators, as they would be in `cell` now."""
        signs = {
            STENCH: self.wumpus is not None and cell in self._beside_lair,
            self.cave.trap_sign: cell in self._beside_traps,
        }
        for indicator, cells in self.things.items():
            signs[indicator] = cell in cells
        return signs

    def holdings(self) -> list[str]:
        """Return what the picture of the world names as carried."""
        return []

    def state(self) -> dict[str, Any]:
        return {
            "position": list(self.pose.cell),
            "facing": COMPASS[self.pose.facing],
            "has_arrow": self.has_arrow,
            "wumpus_alive": self.wumpus is not None,
        }

    def _act(self, action: str) -> str | None:
        """Carry out an action, and return the passing indicator that it sets off, if any."""
        if action == FORWARD:
            return self._walk()
        if action == SHOOT:
            return self._shoot()
        if action in TURNS:
            self.pose = self.pose.turned(TURNS[action])
        elif self.pose.cell in self.things[indicator := self.cave.pickups[action]]:
            self.things[indicator].remove(self.pose.cell)
            self.has_arrow |= indicator == self.cave.weapon_sign
            self._take(indicator)
        return None

    def _walk(self) -> str | None:
        moved = self.pose.forward()
        if not self.layout.is_floor(moved.cell):
            return BUMP
        self.pose = moved
        if moved.cell == self.wumpus:
            self.outcome, self.event = DIED, "The agent walks into the wumpus, and dies."
        elif moved.cell in self.layout.traps:
            return self._spring_trap()
        return None

    def _shoot(self) -> str | None:
        if not self.has_arrow:
            return None
        self.has_arrow = False
        if self.wumpus is None or not self.cave.hits(self.pose, self.wumpus):
            self.event = "The shot misses."
            return None
        self.wumpus, self.event = None, "A scream: the wumpus is dead."
        return SCREAM

    def _sense(self, passing: str | None) -> None:
        percept = self._silence | self.signs_at(self.pose.cell)
        if passing:
            percept[passing] = True
        self.percept = percept

    @abstractmethod
    def _spring_trap(self) -> str | None:
        """The agent has stepped into a trap. Return the indicator that this sets off, if any."""

    @abstractmethod
    def _take(self, indicator: str) -> None:
        """The agent has picked up the thing that `indicator` showed."""


# A layout as a scenario writes it: a map, and coordinate lists where things overlap.

WALL, FLOOR, WUMPUS, COIN, GUN = "#", ".", "W", "G", "U"


def _words(value: object) -> list[str]:
    return re.findall(r"[^\s,()\[\]']+", str(value))


def _is_several(value: object) -> bool:
    return isinstance(value, list | tuple) or len(_words(value)) > 1


def _read_place(value: object) -> object:
    numbers = _words(value)
    if len(numbers) != 2 or not all(re.fullmatch(r"-?\d{1,9}", number) for number in numbers):
        raise refusal(f"{quote(value)} is not a cell", "Write it as [x, y].")
    return numbers


def _read_places(value: object) -> object:
    if isinstance(value, list | tuple) and all(map(_is_several, value)):
        return value
    if not isinstance(value, list | tuple) or len(value) != 2:
        raise refusal(f"{quote(value)} is not a list of cells", "Write it as [[x, y], [x, y]].")
    return [value]  # One cell, without the list around it.


Place = Annotated[Cell, BeforeValidator(_read_place)]
Places = Annotated[tuple[Place, ...], BeforeValidator(_read_places)]


class MapKeys(Section):
    """The keys that place things in any cave."""

    map: Any = None
    start: Place | None = None
    facing: str | None = None
    wumpus: Place | None = None
    walls: Places = ()


def is_generated(document: Document) -> bool:
    """Tell whether a scenario has `generate` or else a `map`. It must have just one."""
    if "generate" in document.data:
        refuse_keys_beside_generate(document)
    elif "map" not in document.data:
        raise document.error((), "there is no world", "Add 'map: |' and its rows, or 'generate:'.")
    return "generate" in document.data


class Mark(NamedTuple):
    """One thing placed on a cell, and the line that placed it."""

    symbol: str
    cell: Cell
    line: int | None


class CaveMap:
    """A map and its coordinate lists, checked for everything that all caves require."""

    def __init__(
        self, document: Document, keys: MapKeys, symbols: str, usual_start: Pose | None = None
    ) -> None:
        self._document = document
        rows = [Row("".join(text.split()), line) for text, line in map_rows(document)]
        with document.blaming("map"):
            self.width = common_width(rows, [len(row.text) for row in rows])
        self.height = len(rows)
        self.marks = list(self._read_marks(rows, symbols))
        self.add("walls", WALL, *keys.walls)
        self.walls = self.cells(WALL)
        if keys.wumpus:
            self.add("wumpus", WUMPUS, keys.wumpus)
        self.start = self._read_start(keys, usual_start)

    def add(self, key: str, symbol: str, *cells: Cell) -> None:
        """Place what the scenario lists under `key`."""
        for index, (x, y) in enumerate(cells):
            mark = Mark(symbol, (x, y), self._document.line((key, index)))
            if not (0 < x < self.width - 1 and 0 < y < self.height - 1):
                remedy = f"Use x from 1 to {self.width - 2}, and y from 1 to {self.height - 2}."
                raise self.error(mark.line, f"{name(mark.cell)} is not inside the walls", remedy)
            self.marks.append(mark)

    def cells(self, symbol: str) -> frozenset[Cell]:
        return frozenset(mark.cell for mark in self.marks if mark.symbol == symbol)

    def single(self, symbols: str, noun: str) -> Mark | None:
        """Return the mark of a thing that a cave has at most one of."""
        found = [mark for mark in self.marks if mark.symbol in symbols]
        for mark in found[1:]:
            if mark[:2] != found[0][:2]:
                cause = f"there is a second {noun}, at {name(mark.cell)}"
                raise self.error(mark.line, cause, f"Keep it or the one at {name(found[0].cell)}.")
        return found[0] if found else None

    def keep_apart(self, nouns: dict[str, str]) -> None:
        """Refuse a cell that holds two different things among the symbols of `nouns`."""
        holders: dict[Cell, str] = {}
        for mark in self.marks:
            noun = nouns.get(mark.symbol)
            if noun and holders.setdefault(mark.cell, noun) != noun:
                cause = f"{holders[mark.cell]} and {noun} share {name(mark.cell)}"
                raise self.error(mark.line, cause, "Move one of them.")

    def error(self, line: int | None, cause: str, remedy: str) -> InputError:
        return InputError(cause, remedy, source=self._document.source, line=line)

    def _read_marks(self, rows: list[Row], symbols: str) -> Iterator[Mark]:
        known = {symbol.upper(): symbol for symbol in WALL + FLOOR + symbols + ARROWS}
        for y, (text, line) in zip(reversed(range(self.height)), rows, strict=True):
            for x, written in enumerate(text):
                symbol = known.get(written.upper())
                if symbol is None:
                    cause = f"unknown map symbol {quote(written)} at {name((x, y))}"
                    raise self.error(line, cause, f"Use one of: {' '.join(known.values())}")
                if x in (0, self.width - 1) or y in (0, self.height - 1):
                    if symbol != WALL:
                        cause = f"the outer wall has a gap at {name((x, y))}"
                        raise self.error(line, cause, "Surround the map with '#'.")
                elif symbol != FLOOR:
                    yield Mark(symbol, (x, y), line)

    def _read_start(self, keys: MapKeys, usual: Pose | None) -> Pose:
        drawn = self.single(ARROWS, "agent")
        facing = ARROWS.index(drawn.symbol) if drawn else usual.facing if usual else 0
        if keys.facing:
            with self._document.blaming("facing"):
                facing = look_up("facing", keys.facing, {w: n for n, w in enumerate(COMPASS)})
        cell = keys.start or (drawn.cell if drawn else usual.cell if usual else None)
        if cell is None:
            remedy = "Draw it as ^, >, v or <, or add 'start: [x, y]'."
            raise self.error(self._document.line(("map",)), "the map has no agent", remedy)
        if drawn and (drawn.symbol, drawn.cell) != (ARROWS[facing], cell):
            cause = f"'start' or 'facing' disagrees with the agent drawn at {name(drawn.cell)}"
            raise self.error(drawn.line, cause, "Place the agent in one way only.")
        self.add("start", ARROWS[facing], cell)
        return Pose(cell, facing)


def draw_map(cave: Cave, layout: Layout) -> str:
    """Return the `map` of a scenario. Where things overlap, it shows only one of them."""
    symbols = {layout.gun: GUN} if layout.gun else {}
    symbols |= dict.fromkeys(layout.coins, COIN) | dict.fromkeys(layout.traps, cave.trap_symbol)
    if layout.wumpus:
        symbols[layout.wumpus] = WUMPUS
    symbols[layout.start.cell] = ARROWS[layout.start.facing]
    return "".join(
        "".join(symbols.get(cell, FLOOR) if layout.is_floor(cell) else WALL for cell in row) + "\n"
        for row in layout.rows()
    )
