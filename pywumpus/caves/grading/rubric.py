"""What is graded: the lab's six areas and the checks in each; a trial, and what it finds."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from pywumpus.caves.grid import ARROWS, NORTH, Cell
from pywumpus.caves.maps import FLOOR
from pywumpus.core.grading import Area

MAPPING = Area("mapping", "Localisation and mapping", 12)
INFERENCE = Area("inference", "Inference from percepts", 24)
PORTAL = Area("portal", "Reset after a portal", 9)
PATHS = Area("paths", "Safe paths to unvisited cells", 12)
HOME = Area("home", "Returning and stopping", 9)
REBIRTH = Area("rebirth", "Reset after death", 6)

AREAS = (MAPPING, INFERENCE, PORTAL, PATHS, HOME, REBIRTH)
BELIEFS = (MAPPING, INFERENCE)
RESETS = {
    PORTAL: "It is right when it starts a game where the portal dropped it. A portal erases the "
    "map, and leaves the arrow and the wumpus as they were.",
    REBIRTH: "It was right in the first game, which was the same. A new game must erase "
    "everything, and leave one arrow, however many were begun before it.",
}

Keys = dict[str, Any]  # Those of a scenario, with its world drawn out.
Topic = tuple[str, str]  # The names of an area and a check.


class Check(NamedTuple):
    """One thing that is asked of an agent."""

    name: str
    area: Area
    rule: str
    is_advice: bool = False  # Advice costs no marks.
    spoils: tuple[Area, ...] = ()  # Other areas, in which the trial can then show nothing.


POSE = Check(
    "pose",
    MAPPING,
    "The start is (0,0), facing rnorth. A step rnorth adds 1 to y, a step reast adds 1 to x, and "
    "a bump leaves the agent where it was.",
    spoils=(PORTAL, REBIRTH),
)
VISITED = Check("visited", MAPPING, "A cell is visited when, and only when, the agent stood in it.")
WALL = Check("wall", MAPPING, "A bump shows a wall in the cell ahead, and nowhere else.")

ARROW = Check("arrow", INFERENCE, "The agent has the arrow until it shoots, hit or miss.")
DEADLY_SAFE = Check("hazard-called-safe", INFERENCE, "A safe cell holds neither hazard.")
UNPROVED_SAFE = Check(
    "unproved-safe", INFERENCE, "A cell is safe only if no world that fits has a hazard in it."
)
OVERLOOKED_SAFE = Check(
    "overlooked-safe",
    INFERENCE,
    "A cell is safe if one visited neighbour has no stench, and one has no tingle.",
)
OVERLOOKED_HAZARD = Check(
    "overlooked-hazard", INFERENCE, "A hazard is reported wherever the percepts allow it."
)
BASELESS_HAZARD = Check(
    "baseless-hazard",
    INFERENCE,
    "A hazard may be only in an unvisited cell beside a visited one, and only if every visited "
    "cell beside it shows its sign. A kill ends the stench.",
)
INDICATOR = Check(
    "indicator",
    INFERENCE,
    "Stench, tingle and glitter are reported where they are on now: a kill ends the stench, and "
    "a pickup the glitter.",
)
SUBTLE_HAZARD = Check(
    "missed-deduction", INFERENCE, "Percepts can rule a hazard out together.", is_advice=True
)
SUBTLE_SAFE = Check(
    "missed-safe-cell", INFERENCE, "A cell is safe once both hazards are ruled out.", is_advice=True
)
SUBTLE_SIGN = Check(
    "missed-indicator",
    INFERENCE,
    "Where a hazard lies can settle an indicator in an unvisited cell.",
    is_advice=True,
)

UNSAFE_STEP = Check(
    "unsafe-step", PATHS, "The agent steps only into provably safe cells.", spoils=(HOME,)
)
FATAL_STEP = UNSAFE_STEP._replace(name="step-into-hazard")
GAMBLE = Check(
    "gamble", PATHS, "With no safe cell left, a risk is allowed, but may cost.", is_advice=True
)
UNFINISHED = Check(
    "unfinished",
    PATHS,
    "The agent collects all the gold that provably safe moves reach without a shot.",
    spoils=(HOME,),
)
MISSED_GOLD = Check(
    "missed-gold", PATHS, "Percepts taken together can open the way to gold.", is_advice=True
)
UNSAFE_PLAN = Check("accepts-unsafe-plan", PATHS, "Given a plan, explore(L) tests that it is safe.")
REFUSED_PLAN = Check(
    "refuses-right-plan",
    PATHS,
    "Given a plan, explore(L) holds of any that is right, not only of the agent's own.",
    is_advice=True,
)

AWAY = Check("not-home", HOME, "The agent ends at its origin, and climbs out where the game can.")
RESTLESS = Check("never-stops", HOME, "With nothing left to do, the agent stops, and stays so.")

# What an instructor may count as a failure or as advice. Those below always fail, and so does
# UNFINISHED, without which an agent could earn marks by doing nothing.
CHECKS = (
    *(POSE, VISITED, WALL, ARROW, DEADLY_SAFE, UNPROVED_SAFE, OVERLOOKED_SAFE, OVERLOOKED_HAZARD),
    *(BASELESS_HAZARD, INDICATOR, SUBTLE_HAZARD, SUBTLE_SAFE, SUBTLE_SIGN, UNSAFE_STEP, FATAL_STEP),
    *(GAMBLE, MISSED_GOLD, UNSAFE_PLAN, REFUSED_PLAN, AWAY, RESTLESS),
)

NO_BELIEFS = Check(
    "no-beliefs",
    MAPPING,
    "The agent reports where it is and what it knows. A led walk can show nothing else.",
)


def breakdown(kind: str, area: Area) -> Check:
    """Return the check that an `AgentFailure` of this kind fails."""
    return Check(kind, area, "The agent answers every request, properly and within the limits.")


@dataclass(frozen=True)
class Trial:
    """One world, and what the agent is put through in it."""

    name: str
    keys: Keys
    areas: tuple[Area, ...]  # Those in which passing it earns marks; none, if idling passes it.
    script: tuple[str, ...] = ()  # The agent is led along these actions first.
    plays: bool = False  # Then it chooses its own.
    offers_plans: bool = False  # Or it is given plans to test.
    twice: bool = False  # And all that again, as a second game.


class Fault(NamedTuple):
    """One breach of a check."""

    check: Check
    said: str  # What the agent said or did.
    truth: str
    cell: Cell | None = None  # One that the reasoner can explain, in the agent's coordinates.


class Landing(NamedTuple):
    """Where a portal dropped the agent."""

    step: int
    keys: Keys  # A game that starts there.


@dataclass(frozen=True)
class Finding:
    """A fault, with the trial and the actions that led to it."""

    trial: Trial
    fault: Fault
    area: Area  # The check's own, unless a reset is to blame.
    actions: tuple[str, ...]
    step: int  # How many of them the agent had observed.
    landing: Landing | None = None

    @property
    def is_advice(self) -> bool:
        return self.fault.check.is_advice

    @property
    def topic(self) -> Topic:
        """What a report gives one example of. A failed reset is one, however it shows."""
        return self.area.name, "" if self.area in RESETS else self.fault.check.name

    @property
    def size(self) -> tuple[int, int, int, bool]:
        """Order examples from the simplest: few actions, a small map, few things, facing north."""
        cells = "".join(self.trial.keys["map"].split())
        things = len(cells) - cells.count(FLOOR)
        return len(self.actions), len(cells), things, ARROWS[NORTH] not in cells
