"""A user's own rules for the reasoner: where they come from, and what they can speak of.

An added rule speaks of the whole map, but clingo is given only the cells that are in view.
`soundness.py` decides whether a rule can be applied to those cells without proving anything false.
`rewriting.py` makes the changes that this needs, or gives clingo the whole board if its size is
known. Each game describes its predicates in a `Vocabulary`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypedDict

from pywumpus.core.documents import Document
from pywumpus.core.errors import InputError, quote
from pywumpus.core.limits import MAX_ADDED_CHARACTERS
from pywumpus.core.text import read_text

# A user's own rules for the reasoner, as files, arguments and a game's `rules` give them.

ADDED_RULES = "added_rules"  # The key of `rules` that carries them.

Added = str | Path | Sequence[str | Path]  # Each the path of a `.lp` file, or the rules themselves.


class RuleFile(TypedDict):
    """Rules with the name that messages and proofs give them. The text travels, never a path."""

    name: str
    text: str


def open_added(added: Added | None) -> list[RuleFile]:
    """Return the rules that arguments name or state."""
    files = []
    for each in added if isinstance(added, list | tuple) else [added] if added else []:
        if not isinstance(each, str | Path):
            raise InputError(f"{quote(each)} is not ASP", "Give rules as text, or a .lp file.")
        if isinstance(each, Path) or each.lower().endswith(".lp"):
            files.append(RuleFile(name=str(each), text=read_text(Path(each))))
        else:
            files.append(RuleFile(name=ADDED_RULES, text=each))
    return files


def read_added(rules: Document) -> list[RuleFile]:
    """Return those that a `rules` section holds."""
    value, files = rules.data.get(ADDED_RULES) or [], []
    for each in value if isinstance(value, list | tuple) else [value]:
        match {"name": ADDED_RULES, "text": each} if isinstance(each, str) else each:
            case {"name": str(name), "text": str(text), **others} if not others:
                files.append(RuleFile(name=str(name), text=str(text)))
            case _:
                cause = f"'{ADDED_RULES}' cannot be {quote(each)}"
                raise rules.error(
                    (ADDED_RULES,), cause, "Give ASP as text, in quotes or under '|'."
                )
    if sum(len(file["text"]) for file in files) > MAX_ADDED_CHARACTERS:
        cause = f"the added rules have over {MAX_ADDED_CHARACTERS:,} characters"
        raise rules.error((ADDED_RULES,), cause, "Use variables in place of long lists of facts.")
    return files


# An added rule speaks of the whole map, but clingo is given only the cells that are in view.
#
# `analysis.py` decides whether a rule can be applied to those cells without proving anything false.
# `rewriting.py` makes the changes that this needs, or gives clingo the whole board if its size is
# known. Each game describes its predicates in a `Vocabulary`.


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
