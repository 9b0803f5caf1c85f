"""The maze's layout, with its written forms, and the simulator."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pywumpus.core.agent import stream
from pywumpus.core.errors import InputError, look_up, quote
from pywumpus.core.limits import MAX_SIDE
from pywumpus.core.wording import name
from pywumpus.core.world import World
from pywumpus.core.yaml import Row, common_width
from pywumpus.maze.rules import (
    AMOUNTS,
    BEAM,
    BEEN_THERE,
    COSTS,
    DIRECTIONS,
    ENTRANCE,
    EXIT,
    EXITED,
    MISS_CHANCE,
    MONEY_CHANCE,
    MOVE,
    SENSE,
    UNFINISHED,
    Cell,
    MazePercept,
    Told,
    ahead,
    dollars,
    neighbours,
    parse_action,
)

# A maze's layout, and its two written forms: a drawing, and the course's `square/3` facts.

WALL, ENTRANCE_MARK, UNDEALT, VISITED, AGENT = "#", "E", ".", "-", "*"
COURSE_WALL = "WW"

_SYMBOLS = {WALL, ENTRANCE_MARK, UNDEALT, VISITED, *"0123456789"}
_BORDER = re.compile(r"\s*+Y?\s*+\+(-+)\+\s*", re.IGNORECASE)
_FRAMED_ROW = re.compile(r"\s*+([0-9]{0,4})\s*+\|(.*)\|\s*+")
_SYMBOL = re.compile(rf"(\{AGENT}?)(.)")

_STATUSES = {"entrance": ENTRANCE_MARK, "unknown": UNDEALT}

_COMMENT = re.compile(r"%.*|/\*(?s:.*?)(?:\*/|\Z)")
_OPENING = re.compile(r"\bsquare\s*\(\s*-?[0-9]", re.IGNORECASE)
_CLAUSE = re.compile(r"[^.\s][^.]*\.?")
_FACT = re.compile(
    r"""square\s*\(\s*(-?[0-9]{1,9})\s*,\s*(-?[0-9]{1,9})\s*,\s*['"]?(\w+)['"]?\s*\)\s*\.""",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Layout:
    """A maze: its squares, its entrance and its money."""

    width: int
    height: int
    entrance: Cell
    squares: frozenset[Cell]  # The entrance among them. Every other cell is a wall.
    drawn_money: Mapping[Cell, int]  # For the squares whose money a map gives.

    def deal(self, seed: int | None) -> dict[Cell, int]:
        """Return fresh money for every square but the entrance."""
        random = stream(seed, "money")
        return {
            square: random.choice(AMOUNTS) if random.random() < MONEY_CHANCE else 0
            for square in sorted(self.squares - {self.entrance})
        }

    def cut_off(self) -> frozenset[Cell]:
        """Return the squares that no walk from the entrance reaches."""
        left, reached = set(self.squares - {self.entrance}), [self.entrance]
        for square in reached:
            beside = left.intersection(neighbours(square))
            left -= beside
            reached += beside
        return frozenset(left)


class Mark(NamedTuple):
    """One square, and the line that placed it."""

    cell: Cell
    symbol: str
    line: int | None


def is_map(lines: Sequence[Row]) -> bool:
    """Tell whether a file is a maze's drawing, and so not another game's file."""
    text = "".join(line.text for line in lines).upper()
    only_symbols = set("".join(text.replace(COURSE_WALL, WALL).split())) <= {*_SYMBOLS, AGENT}
    return _is_framed(lines) or (only_symbols and (ENTRANCE_MARK in text or COURSE_WALL in text))


def read_map(rows: Sequence[Row]) -> Layout:
    """Read rows of symbols, framed or not. Errors give a line, and leave the file to the caller."""
    width = None
    if _is_framed(rows):
        rows, width = _unframe(rows)
    _refuse_long_amounts(rows)
    texts = [row.text.upper().replace(COURSE_WALL, WALL) for row in rows]
    width = common_width(rows, [len("".join(t.replace(AGENT, "").split())) for t in texts], width)
    marks = [
        _read_mark((x, y), agent, symbol, row.line)
        for y, (row, text) in enumerate(zip(rows, texts, strict=True))
        for x, (agent, symbol) in enumerate(_SYMBOL.findall("".join(text.split())))
    ]
    squares = [mark for mark in marks if mark.symbol != WALL]
    return assemble(squares, width, len(rows), f"Mark one square as {ENTRANCE_MARK}.", rows[0].line)


def assemble(
    squares: Sequence[Mark], width: int, height: int, how_to_enter: str, line: int | None
) -> Layout:
    """Return the maze of `squares`, which begin on `line` and must include just one entrance."""
    entrances = [mark for mark in squares if mark.symbol == ENTRANCE_MARK]
    if not entrances:
        raise InputError("the maze has no entrance", how_to_enter, line=line)
    first, *others = entrances
    if others:
        cause = f"there is a second entrance, at {name(others[0].cell)}"
        raise InputError(cause, f"Keep it or the one at {name(first.cell)}.", line=others[0].line)
    money = {mark.cell: int(mark.symbol) for mark in squares if mark.symbol.isdigit()}
    return Layout(width, height, first.cell, frozenset(mark.cell for mark in squares), money)


def format_map(layout: Layout, money: Mapping[Cell, int]) -> str:
    """Return the `map` of a scenario."""
    symbols = {square: str(money.get(square, UNDEALT)) for square in layout.squares}
    symbols[layout.entrance] = ENTRANCE_MARK
    return "".join(
        "".join(symbols.get((x, y), WALL) for x in range(layout.width)) + "\n"
        for y in range(layout.height)
    )


def _refuse_long_amounts(rows: Sequence[Row]) -> None:
    """Where spaces part the cells, `10` is one amount, and must not pass for two squares."""
    if any(len(row.text.split()) > 1 for row in rows):
        for text, line in rows:
            if amount := re.search(r"[0-9]{2,}", text):
                remedy = "A square holds $0 to $9; put a space between two squares."
                raise InputError(f"{quote(amount[0])} has more than one digit", remedy, line=line)


def _is_framed(lines: Iterable[Row]) -> bool:
    """Tell whether the lines hold the course's frame, or what is left of one."""
    return any(_BORDER.fullmatch(text) or _is_numbered_row(text) for text, _ in lines)


def _is_numbered_row(text: str) -> bool:
    row = _FRAMED_ROW.fullmatch(text)
    return bool(row and row[1])


def _unframe(lines: Sequence[Row]) -> tuple[list[Row], int]:
    """Return the rows between the borders, and the cells that each should have."""
    borders = [index for index, line in enumerate(lines) if _BORDER.fullmatch(line.text)]
    if len(borders) > 2:
        number = lines[borders[2]].line
        raise InputError("a second drawing starts here", "Keep one maze a file.", line=number)
    if len(borders) < 2 or borders[1] == borders[0] + 1:
        remedy = "Its rows belong between two borders such as '+----+'."
        raise InputError("the drawing is cut off", remedy, line=lines[-1].line)
    top, bottom = borders
    for text, number in (*lines[:top], *lines[bottom:]):
        if _is_numbered_row(text):
            raise InputError("this row is outside the borders", "Move it inside.", line=number)
    rows = []
    for y, (text, number) in enumerate(lines[top + 1 : bottom]):
        row = _FRAMED_ROW.fullmatch(text)
        if row is None:
            remedy = f"Write its number, then its cells between bars: '{y % 10}| 5WW 0|'."
            raise InputError(f"{quote(text)} is not a row of the drawing", remedy, line=number)
        if row[1] and int(row[1]) not in (y, y % 10):
            remedy = "Look for a row that is missing, repeated or out of order."
            raise InputError(f"row {y} is numbered {row[1]}", remedy, line=number)
        rows.append(Row(row[2], number))
    return rows, lines[top].text.count("-") // 2


def _read_mark(cell: Cell, agent: str, symbol: str, line: int | None) -> Mark:
    if agent and symbol != ENTRANCE_MARK:
        cause = f"the agent is drawn at {name(cell)}, which is not marked as the entrance"
        raise InputError(cause, "Give the maze as it is before a game, with '*E'.", line=line)
    symbol = "0" if symbol == VISITED else symbol
    if symbol not in _SYMBOLS:
        remedy = "Use # or WW for a wall, E for the entrance, a digit for money, or . for a square."
        raise InputError(f"unknown map symbol {quote(symbol)} at {name(cell)}", remedy, line=line)
    return Mark(cell, symbol, line)


def is_square_facts(text: str) -> bool:
    return _OPENING.search(text) is not None


def read_square_facts(text: str) -> Layout:
    """Read the facts. Errors give a line, and leave the file to the caller."""
    marks: dict[Cell, Mark] = {}
    for clause, line in _clauses(text):
        mark = _read_fact(clause, line)
        earlier = marks.setdefault(mark.cell, mark)
        if earlier.symbol != mark.symbol:
            cause = f"square {name(mark.cell)} has another status on line {earlier.line}"
            raise InputError(cause, "Keep one of the two.", line=line)
    squares = list(marks.values())
    width, height = (1 + max((cell[axis] for cell in marks), default=0) for axis in (0, 1))
    first_line = squares[0].line if squares else 1
    return assemble(squares, width, height, "Give one square the status 'entrance'.", first_line)


def _clauses(text: str) -> Iterator[tuple[str, int]]:
    """Yield each clause and its line, without comments or directives such as `:- dynamic`."""
    code = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    line, counted = 1, 0
    for clause in _CLAUSE.finditer(code):
        line += code.count("\n", counted, clause.start())
        counted = clause.start()
        # A directive that lacks its full stop must not swallow the fact after it.
        if not clause[0].startswith(":-") or _OPENING.search(clause[0]):
            yield clause[0].rstrip(), line


def _read_fact(clause: str, line: int) -> Mark:
    fact = _FACT.fullmatch(clause)
    if fact is None:
        remedy = "Write each as 'square(3,0,unknown).', with its full stop; '%' starts a comment."
        raise InputError(f"{quote(clause)} is not a square/3 fact", remedy, line=line)
    cell = int(fact[1]), int(fact[2])
    if min(cell) < 0 or max(cell) >= MAX_SIDE:
        remedy = f"Use coordinates from 0 to {MAX_SIDE - 1}; (0,0) is the top left."
        raise InputError(f"square {name(cell)} is off the grid", remedy, line=line)
    try:
        return Mark(cell, look_up("status", fact[3], _STATUSES), line)
    except InputError as error:
        raise InputError(error.cause, error.remedy, line=line) from None


# The simulator.


class MazeWorld(World):
    """A game in a maze, in progress."""

    def __init__(self, layout: Layout, told: Told, seed: int | None, keep_money: bool) -> None:
        """A seed deals fresh money, unless `keep_money` keeps whatever the map gives."""
        self.layout = layout
        self.told = told
        self.rules = told.model_dump(exclude_defaults=True)
        self.step_limit = 1000 + 50 * len(layout.squares)
        self.dealt = layout.deal(seed)  # The money at the start.
        if seed is None or keep_money:
            self.dealt |= layout.drawn_money
        self.position = layout.entrance
        self.been_there: set[Cell] = set()  # The entrance joins it when the agent comes back.
        self.failed = False  # Whether the latest action did.
        self.score = 0
        self.percept = self._own_state()
        self._keep_money = keep_money
        self._sensor = stream(seed, "sensor")
        self._counts = dict.fromkeys(COSTS, 0)
        self._failures = 0
        self._taken = 0  # By the latest action.

    def step(self, action: str) -> None:
        verb, target = parse_action(action)
        if self.outcome is not None:
            raise InputError("the game is over", "Start a new one.")
        self.event, self.failed, self._taken = "", False, 0
        self._counts[verb] += 1
        if target is not None:
            self._travel(verb, target)
        elif verb == EXIT and self.position == self.layout.entrance:
            self.outcome = EXITED
            self.event = f"The agent leaves with {dollars(self.score)}."
        elif verb == EXIT:
            self._fail(f"{name(self.position)} is not the entrance: the exit fails.")
        self.score += self._taken - COSTS[verb]
        self.percept = self._own_state()
        if verb == SENSE:
            seen = {word: self._look(direction) for word, direction in DIRECTIONS.items()}
            self.percept = {**self.percept, "seen": seen}

    def stop(self) -> None:
        self.outcome = UNFINISHED

    def state(self) -> dict[str, Any]:
        return {
            **self._own_state(),
            "failed": self.failed,
            "taken": self._taken,
            "been_there": self.position in self.been_there,
        }

    def figures(self) -> dict[str, Any]:
        taken = sum(self.dealt.get(square, 0) for square in self.been_there)
        return {
            "money_taken": taken,
            "money_left": sum(self.dealt.values()) - taken,
            "senses": self._counts[SENSE],
            "moves": self._counts[MOVE],
            "beams": self._counts[BEAM],
            "failures": self._failures,
        }

    def scenario_keys(self) -> dict[str, Any]:
        # The same seed deals the same squares the same money, so the map stays true beside it.
        optional = {"rules": self.rules, "keep_money": self._keep_money}
        given = {key: value for key, value in optional.items() if value}
        return {**given, "map": format_map(self.layout, self.dealt)}

    def _own_state(self) -> MazePercept:
        return {"square": list(self.position), "money": int(self.score)}

    def _travel(self, verb: str, target: Cell) -> None:
        if verb == MOVE and target not in neighbours(self.position):
            self._fail(f"{name(target)} is not beside {name(self.position)}: the move fails.")
        elif target not in self.layout.squares:
            self._fail(f"There is no square at {name(target)}: the {verb} fails.")
        else:
            self.position = target
            if verb == MOVE or self.told.beam_takes_money or target == self.layout.entrance:
                self._taken = 0 if target in self.been_there else self.dealt.get(target, 0)
                self.been_there.add(target)
            if verb == BEAM:
                haul = f" and takes {dollars(self._taken)}" if self._taken else ""
                self.event = f"The agent beams to {name(target)}{haul}."

    def _fail(self, event: str) -> None:
        self._failures += 1
        self.event, self.failed = event, True

    def _look(self, direction: Cell) -> list[list[int | str]]:
        seen: list[list[int | str]] = []
        square = self.position
        while (square := ahead(square, direction)) in self.layout.squares:
            seen.append([*square, self._status(square)])
        return seen

    def _status(self, square: Cell) -> int | str:
        if square == self.layout.entrance:
            return ENTRANCE
        if square in self.been_there:
            return BEEN_THERE
        return 0 if self._sensor.random() < MISS_CHANCE else self.dealt[square]
