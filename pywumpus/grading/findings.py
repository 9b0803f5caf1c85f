"""A trial, and what it finds."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from pywumpus.caves.grid import ARROWS, NORTH, Cell
from pywumpus.caves.maps import FLOOR
from pywumpus.grading.rubric import RESETS, Area, Check

Keys = dict[str, Any]  # Those of a scenario, with its world drawn out.


@dataclass(frozen=True)
class Trial:
    """One world, and what the agent is put through in it."""

    name: str
    keys: Keys
    areas: tuple[Area, ...]  # Those in which passing it earns marks.
    script: tuple[str, ...] = ()  # The agent is led along these actions first.
    plays: bool = False  # Then it chooses its own.
    offers_plans: bool = False  # Or it is given plans to test.
    twice: bool = False  # And all that again, as a second game.


class Fault(NamedTuple):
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
    def topic(self) -> tuple[str, str]:
        """What a report gives one example of. A failed reset is one, however it shows."""
        return self.area.name, "" if self.area in RESETS else self.fault.check.name

    @property
    def size(self) -> tuple[int, int, int, bool]:
        """Order examples from the simplest: few actions, a small map, few things, facing north."""
        cells = "".join(self.trial.keys["map"].split())
        things = len(cells) - cells.count(FLOOR)
        return len(self.actions), len(cells), things, ARROWS[NORTH] not in cells
