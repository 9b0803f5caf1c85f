"""The public rules that both caves with pits have."""

from typing import NamedTuple

from pywumpus.caves.vocabulary import BREEZE, SHARED_LAWS, SIDES, STENCH

ENCODINGS = ("grid.lp", "cave.lp", "pits.lp", SIDES)
PIT = "P"

# The rules of `asp/pits.lp` and `asp/sides.lp`, as explanations cite them.
LAWS = {
    **SHARED_LAWS,
    STENCH: "There is a stench in the wumpus's room and its neighbours, and nowhere else. "
    "It lasts after the kill.",
    BREEZE: "There is a breeze when, and only when, a pit is in a neighbouring room.",
    "one_of_each": "Nothing that can be picked up lies in two rooms.",
    "straight_sides": "The cave is a rectangle, so one bump fixes a whole side.",
    "some_wumpus": "The wumpus is in some room of the cave.",
    "min_width": "The cave's width is at least {min_width}.",
    "max_width": "The cave's width is at most {max_width}.",
    "min_height": "The cave's height is at least {min_height}.",
    "max_height": "The cave's height is at most {max_height}.",
}


class Stakes(NamedTuple):
    """What an agent stands to win or lose, in points. Any other action costs one."""

    gold: int
    kill: int
    death: int
    shot: int
    pickup: int  # What taking the gold costs.
    lowest_score: int | None = None  # Below this, the game ends.
