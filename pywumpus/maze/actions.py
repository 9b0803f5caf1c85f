"""Actions, as text and as values."""

import re
from collections.abc import Container
from typing import NamedTuple

from pywumpus.core.errors import InputError, look_up, quote
from pywumpus.maze.grid import Cell, neighbours
from pywumpus.maze.rules import BEAM, COSTS, EXIT, MOVE, Told

_VERBS = {verb: verb for verb in COSTS}
_VERB = re.compile(r"\s*([A-Za-z_]+)(.*)", re.DOTALL)
_TARGET = re.compile(r"[\s(\[]*(-?[0-9]{1,9})[\s,]+(-?[0-9]{1,9})[\s)\]]*")


class Action(NamedTuple):
    verb: str
    target: Cell | None = None  # Of a move or a beam.

    def __str__(self) -> str:
        return f"{self.verb} {self.target[0]} {self.target[1]}" if self.target else self.verb


def parse_action(text: object) -> Action:
    """Read `sense`, `move X Y`, `beam X Y` or `exit`. Prolog's `move(X,Y)` will do too."""
    parts = _VERB.fullmatch(text) if isinstance(text, str) else None
    word, rest = parts.groups() if parts else (text, "")
    verb = look_up("action", word, _VERBS)
    if verb not in (MOVE, BEAM):
        if rest.strip():
            raise InputError(f"{quote(text)} is not an action", f"Write '{verb}' alone.")
        return Action(verb)
    target = _TARGET.fullmatch(rest)
    if target is None:
        remedy = f"Write '{verb} X Y' with two whole numbers and no comma, as in '{verb} 3 0'."
        raise InputError(f"{quote(text)} does not say where to {verb}", remedy)
    return Action(verb, (int(target[1]), int(target[2])))


def go(here: Cell, there: Cell) -> Action:
    """Return the cheapest single action that leads to `there`."""
    return Action(MOVE if there in neighbours(here) else BEAM, there)


def fetch(here: Cell, square: Cell, squares: Container[Cell], told: Told) -> list[Action]:
    """Return the cheapest way over `squares` to take one square's money, if there is any."""
    if told.beam_takes_money or square in neighbours(here):
        return [go(here, square)]
    doors = [door for door in neighbours(square) if door in squares]
    if not doors:
        return []
    door = max(doors, key=lambda door: door in neighbours(here))
    return [go(here, door), Action(MOVE, square)]


def leave(here: Cell, entrance: Cell) -> list[Action]:
    return [Action(EXIT)] if here == entrance else [go(here, entrance), Action(EXIT)]
