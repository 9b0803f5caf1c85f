"""The form of a cave's beliefs, and checking that of an outside agent's."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NotRequired, TypedDict

from pywumpus.agents.limits import BAD_REPLY, AgentFailure
from pywumpus.caves.grid import COMPASS
from pywumpus.caves.vocabulary import Cave
from pywumpus.core.agent import Beliefs
from pywumpus.core.errors import quote
from pywumpus.core.limits import MAX_SIDE
from pywumpus.core.wording import Cells


class CellRisks(TypedDict):
    """The chances of one cell's hazards. The trap goes under the cave's own term."""

    cell: list[int]
    pit: NotRequired[float]
    confundus: NotRequired[float]
    wumpus: float
    risk: float
    exact: dict[str, str | None] | None


class Probabilities(TypedDict):
    """What `reason --json` has under `probabilities`."""

    prior: dict[str, int | str]
    cells: list[CellRisks]
    uncounted: Cells
    note: str


class CaveBeliefs(TypedDict, total=False):
    """What `reason --json` prints in a cave. Each cave has only the terms of its own senses."""

    position: list[int]
    facing: str
    has_arrow: bool
    wumpus_alive: bool
    has_gold: bool
    coins_remain: bool
    visited: Cells
    safe: Cells
    wall: Cells
    wumpus: Cells
    pit: Cells
    confundus: Cells
    stench: Cells
    breeze: Cells
    tingle: Cells
    glitter: Cells
    see_gun: Cells
    certain_wumpus: Cells
    certain_pit: Cells
    certain_confundus: Cells
    probabilities: Probabilities


def map_terms(cave: Cave) -> tuple[str, ...]:
    """Return the beliefs that list cells, as the protocol names them."""
    return ("visited", "wall", "safe", "wumpus", cave.trap_term, *cave.lasting)


Forms = Mapping[str, tuple[Callable[[Any], bool], str]]  # For each belief, a test and its words.


def read_beliefs(cave: Cave, reply: Mapping[str, Any]) -> Beliefs:
    """Return the beliefs that the cave knows of. Any of them may be left out."""
    lists = (*map_terms(cave), "certain_wumpus", f"certain_{cave.trap_term}")
    has_arrow = (lambda value: isinstance(value, bool)), "true or false"
    return _checked(reply, cave.facings, {"has_arrow": has_arrow}, lists)


def read_custom_beliefs(reply: Mapping[str, Any]) -> Beliefs:
    forms: Forms = {
        "arrows": (lambda value: type(value) is int, "a number"),
        **dict.fromkeys(("possible", "certain"), (_is_by_kind, "a list of [x, y] for each kind")),
    }
    return _checked(reply, COMPASS, forms, ("visited", "safe"))


def _checked(
    reply: Mapping[str, Any], facings: Sequence[str], own: Forms, lists: Sequence[str]
) -> Beliefs:
    forms = {
        "position": (_is_cell, "[x, y]"),
        "facing": (facings.__contains__, f"one of {', '.join(facings)}"),
        **own,
        **dict.fromkeys(lists, (_is_list_of_cells, "a list of [x, y]")),
    }
    beliefs = {key: reply[key] for key in forms if reply.get(key) is not None}
    for key, value in beliefs.items():
        is_right, form = forms[key]
        if not is_right(value):
            if key in lists and isinstance(value, list):
                value = next(item for item in value if not _is_cell(item))
            cause = f"the agent's '{key}' holds {quote(value)}"
            raise AgentFailure(BAD_REPLY, cause, f"It should be {form}.")
    return beliefs


def _is_by_kind(value: object) -> bool:
    return isinstance(value, dict) and all(map(_is_list_of_cells, value.values()))


def _is_cell(value: object) -> bool:
    if not isinstance(value, list) or len(value) != 2:
        return False
    return all(type(number) is int and abs(number) <= MAX_SIDE for number in value)


def _is_list_of_cells(value: object) -> bool:
    return isinstance(value, list) and all(map(_is_cell, value))
