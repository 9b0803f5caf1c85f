"""Percepts from files and requests, and in words."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from pywumpus.core.agent import Percept
from pywumpus.core.cells import name
from pywumpus.core.document import Document
from pywumpus.core.errors import InputError, quote
from pywumpus.core.limits import MAX_SIDE
from pywumpus.core.schema import Section, refusal, validate
from pywumpus.maze.grid import DIRECTIONS
from pywumpus.maze.rules import BEEN_THERE, ENTRANCE, MAX_NUMBER, dollars

Number = Annotated[int, Field(ge=-MAX_NUMBER, le=MAX_NUMBER)]
Coordinate = Annotated[
    int, Field(ge=-MAX_NUMBER, lt=MAX_SIDE)
]  # The reasoner refutes a negative one.


def _read_status(value: object) -> int | str:
    word = str(value).strip().lower()
    if word in (ENTRANCE, BEEN_THERE):
        return word
    if word.isdecimal() and len(word) <= len(str(MAX_NUMBER)):
        return int(word)
    remedy = f"Use {ENTRANCE}, {BEEN_THERE} or the money seen."
    raise refusal(f"{quote(value)} is not the status of a square", remedy)


View = tuple[tuple[Coordinate, Coordinate, Annotated[Any, BeforeValidator(_read_status)]], ...]


class _Seen(Section):
    north: View = ()
    south: View = ()
    west: View = ()
    east: View = ()


class _Percept(Section):
    square: tuple[Coordinate, Coordinate]
    money: Number
    seen: _Seen | None = None


def read_percept(value: object) -> Percept:
    """Return a percept in the protocol's form. A direction that is left out shows nothing."""
    if not isinstance(value, dict):
        cause = "the percept is missing" if value is None else f"{quote(value)} is not a percept"
        raise InputError(cause, "Write it as {square: [0, 1], money: -2}.")
    return validate(_Percept, Document(value)).model_dump(mode="json", exclude_none=True)


def describe_percept(percept: Percept) -> str:
    parts = [f"{name(percept['square'])} and {dollars(percept['money'])}"]
    for word in DIRECTIONS if "seen" in percept else ():
        statuses = [str(status) for _, _, status in percept["seen"][word]]
        parts.append(f"{word} {' '.join(statuses) or 'wall'}")
    return "; ".join(parts)
