"""The words of the caves, and the data in which one cave differs from another."""

from collections.abc import Mapping
from dataclasses import dataclass

FORWARD = "moveforward"
LEFT = "turnleft"
RIGHT = "turnright"
PICKUP = "pickup"
SHOOT = "shoot"
TURNS = {LEFT: -1, RIGHT: 1}

CONFOUNDED = "confounded"
STENCH = "stench"
TINGLE = "tingle"
GLITTER = "glitter"
BUMP = "bump"
SCREAM = "scream"

# The rules of `asp/cave.lp`, as explanations cite them.
SHARED_LAWS = {
    "survival": "A cell where the agent stood unharmed held no hazard then.",
    "solid_walls": "Nobody stands in a wall.",
    "empty_walls": "A wall holds no hazard.",
    "one_wumpus": "There is no second wumpus, and the wumpus never moves.",
    SCREAM: "A scream is heard when, and only when, a shot hits the wumpus.",
    GLITTER: "Gold glitters in its cell from the start until it is picked up.",
}


@dataclass(frozen=True, eq=False)
class Cave:
    """The public rules of one cave game."""

    name: str
    encodings: tuple[str, ...]
    actions: tuple[str, ...]
    indicators: tuple[str, ...]  # In the order of the course.
    facings: tuple[str, ...]  # What its beliefs call north, east, south and west.
    trap: str  # The hazard besides the wumpus, in sentences.
    trap_term: str  # The same, in beliefs and in the encoding's output.
    trap_symbol: str  # The same, on maps.
    trap_sign: str  # The indicator that is on beside a trap.
    pickups: Mapping[str, str]  # For each action that takes a thing, the indicator that shows it.
    laws: Mapping[str, str]  # A sentence for each `broken(Rule)` of the encodings.

    @property
    def lasting(self) -> tuple[str, ...]:
        """The indicators that describe a cell, not an event."""
        return (STENCH, self.trap_sign, *self.pickups.values())
