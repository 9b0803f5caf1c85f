"""What a user's added rules can say of a built-in cave, and how much of it the reasoner sees."""

from pywumpus.caves.told import read_span
from pywumpus.core.agent import Rules
from pywumpus.core.whole_map import Scope, Vocabulary

_HISTORY = frozenset(
    {
        *("stood/2", "on/3", "off/3", "bumped/3", "shot/3", "picked/3", "slain/1", "teleported/2"),
        *("min_width/1", "max_width/1", "min_height/1", "max_height/1"),
        *("trap_count/1", "coin_count/1", "visited/1"),
    }
)
_FROM_HISTORY = frozenset(
    {
        *("direction/1", "step/1", "asked/3", "sense/1", "thing/1", "sensed/3", "taken/3"),
        *("struck/1", "killed/1", "dead/1"),
    }
)
_SIGNS = frozenset({"smelly/1", "breezy/1", "tingly/1"})
_LOCAL = {
    "cell/1": "_room",
    "beside/2": "_beside",
    "wall/1": "_wall",
    "lair/1": "_lair",
    "safe/1": "_safe",
    "wumpus/1": "wumpus",
    "trap/1": "trap",
}
_PARTIAL = frozenset(
    {
        *("held/2", "lying/2", "broken/1", "in_line/2"),
        *("column/1", "row/1", "spot/1", "line/2", "closed/2", "fenced/1"),
    }
)


def _vocabulary(trap: str, glue: tuple[str, ...], remedy: str) -> Vocabulary:
    local = _LOCAL | {f"{trap}/1": trap}
    return Vocabulary(
        complete=_HISTORY | _FROM_HISTORY,
        local=local,
        partial=_PARTIAL | _SIGNS,
        derivable=_HISTORY | {"cell/1", "held/2", "broken/1"},
        only_in_view=frozenset(local) - {"wall/1"},
        remedy=remedy,
        glue=glue,
        optional=frozenset({"trap/1", f"{trap}/1"}),
        complete_on_board=_SIGNS,
        has_portals=trap == "portal",
    )


_WITH_PORTALS = _vocabulary(
    "portal",
    ("added.lp", "added_walls.lp"),
    "This cave has no known size, so state only what cannot be, as in ':- 4 { portal(C) }.'",
)
_WITH_PITS = _vocabulary(
    "pit",
    ("added.lp",),
    "Give the cave's size, as in 'rules: {size: 4}', "
    "or state only what cannot be, as in ':- 4 { pit(C) }.'",
)


def scope_with_portals() -> Scope:
    return Scope(_WITH_PORTALS)


def scope_with_pits(rules: Rules, starts_in_corner: bool) -> Scope:
    (_, width), (_, height) = read_span(rules.get("width")), read_span(rules.get("height"))
    if width is None or height is None:
        return Scope(_WITH_PITS)
    if starts_in_corner:
        return Scope(_WITH_PITS, (range(width + 2), range(height + 2)))
    # The agent calls its start (0,0), which may be any room.
    return Scope(_WITH_PITS, (range(-width, width + 1), range(-height, height + 1)))
