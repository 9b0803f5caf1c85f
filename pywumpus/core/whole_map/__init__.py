"""An added rule speaks of the whole map, but clingo is given only the cells that are in view.

`analysis.py` decides whether a rule can be applied to those cells without proving anything false.
`rewriting.py` makes the changes that this needs, or gives clingo the whole board if its size is
known. Each game describes its predicates in a `Vocabulary`.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from pywumpus.core.errors import InputError


class OutOfSight(InputError):
    """An added rule cannot be checked without seeing more of the map than the reasoner can."""


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """How much of each of a game's predicates the reasoner has. Each is written as "pit/1"."""

    # Known in full, such as the history's facts.
    complete: frozenset[str]
    # Right for a cell in view, which is the first argument, and false for any other. Each has the
    # name under which an added rule reads it.
    local: Mapping[str, str]
    # Right where they hold, but they also hold in places that the reasoner does not know of.
    partial: frozenset[str]
    # Those that an added rule may add to. It may require a local one. Any other name is its own.
    derivable: frozenset[str]
    # The local ones that can hold only for a cell in view.
    only_in_view: frozenset[str]
    remedy: str  # What to write in place of a rule that is refused.
    glue: tuple[str, ...] = ()  # The files of `asp/` that define the names in `local`.
    # The local ones that no world needs out of view, so that forbidding them has no effect there.
    optional: frozenset[str] = frozenset()
    # The partial ones that are known in full once the whole board is in view.
    complete_on_board: frozenset[str] = frozenset()
    never_negative: Mapping[str, int] = field(default_factory=dict)  # By the argument's index.
    has_portals: bool = False  # Whether the agent's coordinates can start again.


class Scope(NamedTuple):
    """What the rules of one game are about."""

    vocabulary: Vocabulary
    # If the map has known bounds, the columns and rows that surely hold it and a wall around it.
    board: tuple[range, range] | None = None
