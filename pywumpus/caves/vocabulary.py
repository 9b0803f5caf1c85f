"""The words of the caves, and the data in which one cave differs from another."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

from pywumpus.caves.added_terms import scope_with_pits, scope_with_portals
from pywumpus.caves.grid import NORTH, ORIGIN, Cell, Pose, distance
from pywumpus.core.agent import Rules
from pywumpus.core.encodings import Encodings, load

FORWARD = "moveforward"
LEFT = "turnleft"
RIGHT = "turnright"
PICKUP = "pickup"
PICKUP_GUN = "pickup_gun"
SHOOT = "shoot"
CLIMB = "climb"
NOOP = "noop"
TURNS = {LEFT: -1, RIGHT: 1}

CONFOUNDED = "confounded"
STENCH = "stench"
TINGLE = "tingle"
BREEZE = "breeze"
GLITTER = "glitter"
SEE_GUN = "see_gun"
BUMP = "bump"
SCREAM = "scream"

SIDES = "sides.lp"
_AT_ORIGIN = Pose(ORIGIN, NORTH)

# The rules of `asp/cave.lp`, as explanations cite them.
SHARED_LAWS = {
    "survival": "A cell where the agent stood unharmed held no hazard then.",
    "solid_walls": "Nobody stands in a wall.",
    "empty_walls": "A wall holds no hazard.",
    "one_wumpus": "There is no second wumpus, and the wumpus never moves.",
    SCREAM: "A scream is heard when, and only when, a shot hits the wumpus.",
    BUMP: "Only walking into a wall gives a bump.",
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
    trap_prior: Fraction  # The chance of a trap in a cell, unless the rules give another.
    start: Pose = _AT_ORIGIN  # In the agent's own coordinates.
    starts_in_corner: bool = False
    standard_side: int | None = None  # In rooms, if one square size is usual.
    weapon_sign: str | None = None  # What shows the weapon, if it has to be found first.
    shot_range: int | None = None  # In cells, if there is a limit.
    spellings: Mapping[str, str] = field(default_factory=dict)  # Other names for actions.
    has_noop: bool = False  # A step may be wasted. No key or action number offers that.

    @cached_property
    def legal_actions(self) -> tuple[str, ...]:
        return (*self.actions, *[NOOP] * self.has_noop)

    @cached_property
    def has_sides(self) -> bool:
        """Whether the cave is an open rectangle, so that one bump fixes a whole side."""
        return SIDES in self.encodings

    @cached_property
    def slice_encodings(self) -> tuple[str, ...]:
        """The encodings whose rules hold wherever a pattern is moved or turned."""
        return tuple(name for name in self.encodings if name != SIDES)

    @property
    def has_portals(self) -> bool:
        return CONFOUNDED in self.indicators

    def load_encodings(self, rules: Rules) -> Encodings:
        scope = scope_with_portals()
        if self.has_sides:
            scope = scope_with_pits(rules, self.starts_in_corner)
        return load(self.encodings, rules, ("slice.lp", "fewest.lp"), scope)

    def hits(self, pose: Pose, target: Cell) -> bool:
        """Tell whether a shot from `pose` reaches `target`."""
        in_range = self.shot_range is None or distance(pose.cell, target) <= self.shot_range
        return in_range and pose.aims_at(target)

    @cached_property
    def lasting(self) -> tuple[str, ...]:
        """The indicators that describe a cell, not an event."""
        return (STENCH, self.trap_sign, *self.pickups.values())

    @cached_property
    def deduced(self) -> tuple[str, ...]:
        """The terms that may be known of a cell that the agent has never tried."""
        return ("safe", "wall", STENCH, self.trap_sign)
