"""What a cave's exam marks, and the form of a trial."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

from pywumpus.caves.grid import ARROWS, COMPASS, NORTH, Cell, Pose
from pywumpus.caves.vocabulary import GLITTER
from pywumpus.caves.world import FLOOR, CaveWorld
from pywumpus.core.documents import Document
from pywumpus.core.wording import listed
from pywumpus.engine.game import find_game
from pywumpus.engine.marks import Area
from pywumpus.engine.scenario import Scenario, standalone_keys

# What is graded: the lab's six areas and the checks in each; a trial, and what it finds.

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


# Changing a world through its scenario's map, which works alike in every cave.


def scenario_of(keys: Mapping[str, Any], name: str = "trial") -> Scenario:
    return Scenario.read(name, find_game(keys["game"]), Document(dict(keys)))


def world_of(scenario: Scenario) -> CaveWorld:
    return cast(CaveWorld, scenario.world())


def drawn_out(scenario: Scenario) -> Keys:
    """Return the keys of a scenario's world, with nothing left to generate."""
    return standalone_keys(scenario.game, scenario.world(), scenario.seed)


def symbols(keys: Keys) -> Iterator[tuple[Cell, str]]:
    """Yield each cell inside the outer wall, and how it is drawn."""
    for y, row in enumerate(keys["map"].split()[-2:0:-1], 1):
        yield from (((x, y), symbol) for x, symbol in enumerate(row[1:-1], 1))


def painted(keys: Keys, cells: Iterable[Cell], symbol: str = FLOOR) -> Keys:
    rows = [list(row) for row in keys["map"].split()]
    for x, y in cells:
        rows[-1 - y][x] = symbol
    return _with_rows(keys, map("".join, rows))


def without_lines(keys: Keys) -> Iterator[Keys]:
    """Yield the world with each inner row left out, and then each inner column."""
    rows = keys["map"].split()
    for y in range(1, len(rows) - 1):
        yield _with_rows(keys, rows[:y] + rows[y + 1 :])
    for x in range(1, len(rows[0]) - 1):
        yield _with_rows(keys, (row[:x] + row[x + 1 :] for row in rows))


def facing_north(keys: Keys, facing: int) -> Keys:
    """Turn the world so that the agent's own coordinates run as on the page."""
    rows = keys["map"].replace(ARROWS[facing], ARROWS[NORTH]).split()
    for _ in range(facing):
        rows = ["".join(column) for column in zip(*rows, strict=True)][::-1]
    return _with_rows(keys, rows)


def starting_at(keys: Keys, pose: Pose) -> Keys:
    erased = painted(keys, [cell for cell, symbol in symbols(keys) if symbol in ARROWS])
    return erased | {"start": list(pose.cell), "facing": COMPASS[pose.facing]}


def as_it_stands(keys: Keys, world: CaveWorld) -> Keys:
    """Return a game of Wumpus World II that starts where `world` has got to."""
    layout, coins = world.layout, world.things[GLITTER]
    slain = [layout.wumpus] if layout.wumpus and not world.wumpus else []
    bare = painted(starting_at(keys, world.pose), [*layout.coins, *slain])
    return bare | {"coins": listed(coins), "rules": None}


def _with_rows(keys: Keys, rows: Iterable[str]) -> Keys:
    return keys | {"map": "".join(f"{row}\n" for row in rows)}


# How a driver calls a Prolog agent, where the lab leaves that open.

Habits = Mapping[str, str]

# Each habit's choices, and how a report words them. The first is the usual one.
# An opening or a portal lists its calls in order.
HABITS = {
    "solutions": {"all": "", "first": "only the first solution of each call is taken"},
    "opening": {
        "reborn-reposition": "",
        "reposition": "the first game begins without reborn",
        "reborn": "a game begins without reposition",
        "none": "the first game begins with no call, and later ones with reborn alone",
    },
    "portal": {
        "move-reposition": "",
        "reposition": "a portal is reposition alone",
        "move": "a portal is move alone",
        "reposition-move": "a portal is reposition and then move",
    },
    "pickup": {"glitter-off": "", "glitter-on": "Glitter is still on in the percept after pickup"},
    "bump": {"indicators": "", "alone": "a bump comes with every other indicator off"},
}
USUAL: Habits = {habit: next(iter(choices)) for habit, choices in HABITS.items()}


def departures(habits: Habits, why: str = "To suit the agent") -> list[str]:
    """Return a sentence for each habit that is not the usual one."""
    return [f"{why}, {words}." for h, choice in habits.items() if (words := HABITS[h][choice])]
