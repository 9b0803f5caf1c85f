"""Judging what an agent does in any cave, by what the true world holds."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import cached_property
from itertools import product

from pywumpus.caves.grading import rubric
from pywumpus.caves.grading.rubric import Fault
from pywumpus.caves.grid import Cell, neighbours
from pywumpus.caves.planning.exploration import explore
from pywumpus.caves.planning.plan_check import risk
from pywumpus.caves.planning.routes import route
from pywumpus.caves.reach import safe_tour
from pywumpus.caves.reasoner import TRAP, WUMPUS, CaveReasoner
from pywumpus.caves.vocabulary import CLIMB, GLITTER, STENCH
from pywumpus.caves.world import CaveWorld
from pywumpus.core.wording import name


def holds_hazard(world: CaveWorld, place: Cell) -> bool:
    return place == world.wumpus or place in world.layout.traps


def contents(world: CaveWorld, place: Cell) -> str:
    """Say what a cell of the world holds, as the end of a sentence."""
    if place == world.wumpus:
        return "holds the wumpus"
    if place in world.layout.traps:
        return f"holds a {world.cave.trap}"
    return "happens to be harmless" if world.layout.is_floor(place) else "happens to be a wall"


def plain_ground(world: CaveWorld, start: Cell) -> set[Cell]:
    """Return the cells that an agent reaches from `start`, with only plain deductions."""
    if not world.cave.load_encodings(world.rules).is_verified:
        return {start}  # Under other rules, no deduction can be called plain.
    signs = STENCH, world.cave.trap_sign
    cleared: dict[str, set[Cell]] = {sign: set() for sign in signs}
    ground: set[Cell] = set()
    news = {start}
    while news:
        ground |= news
        for cell, sign in product(news, signs):
            if not world.signs_at(cell)[sign]:
                cleared[sign].update(neighbours(cell))
        news = set(filter(world.layout.is_floor, set.intersection(*cleared.values()))) - ground
    return ground


class InitialState:
    """The world as it was when the agent's present map began."""

    def __init__(self, world: CaveWorld) -> None:
        self.home = world.pose.cell
        self._world = deepcopy(world, {id(part): part for part in (world.cave, world.layout)})

    @cached_property
    def plain_ground(self) -> set[Cell]:
        return plain_ground(self._world, self.home)

    def reachable_gold(self) -> dict[Cell, Cell]:
        """Return the gold that provably safe moves reach, with the agent's name for each cell."""
        gold, names = self._world.things[GLITTER], {}
        for place, cell in safe_tour(self._world):
            names[place] = cell
            if gold <= names.keys():
                break
        return {place: names[place] for place in sorted(gold & names.keys())}


def step_fault(world: CaveWorld, reasoner: CaveReasoner, allows_gambles: bool) -> Fault | None:
    """Judge a step forward that the agent has chosen."""
    cell, knowledge = reasoner.pose.ahead(), reasoner.knowledge
    if cell in knowledge.safe or cell in knowledge.wall:
        return None
    is_hopeless = cell in knowledge.certain(TRAP) | knowledge.certain(WUMPUS)
    is_gamble = allows_gambles and not is_hopeless and not knowledge.unexplored
    truth = f"That cell is not provably safe. It {contents(world, world.pose.ahead())}."
    failed = rubric.FATAL_STEP if holds_hazard(world, world.pose.ahead()) else rubric.UNSAFE_STEP
    check = rubric.GAMBLE if is_gamble else failed
    return Fault(check, f"It steps into {name(cell)}.", truth, cell)


def ending_faults(
    world: CaveWorld, reasoner: CaveReasoner, initial: InitialState, last_action: str
) -> Iterator[Fault]:
    """Judge where things stand for an agent that has ended its game alive."""
    ends = f"It ends at {name(reasoner.pose.cell)}."
    yield from gold_faults(world, initial, ends)
    if CLIMB in world.cave.actions:
        if world.pose.cell != initial.home or last_action != CLIMB:
            yield Fault(rubric.AWAY, ends, "It has not climbed out.")
    elif world.cave.has_portals and world.pose.cell != initial.home:
        yield Fault(rubric.AWAY, ends, "Home is (0,0).")


def gold_faults(world: CaveWorld, initial: InitialState, deed: str) -> Iterator[Fault]:
    if world.things[GLITTER]:
        for place, cell in initial.reachable_gold().items():
            if place in world.things[GLITTER]:
                truth = f"Gold still lies at {name(cell)}, which provably safe moves reach."
                is_plain = place in initial.plain_ground
                yield Fault(rubric.UNFINISHED if is_plain else rubric.MISSED_GOLD, deed, truth)


def plan_faults(
    reasoner: CaveReasoner, accepts: Callable[[Sequence[str]], bool]
) -> Iterator[Fault]:
    """Offer `explore` a plan into a possible hazard, and a right one."""
    knowledge = reasoner.knowledge
    if suspects := knowledge.possible(WUMPUS) | knowledge.possible(TRAP):
        cell, plan = route(reasoner.pose, reasoner.trail.visited, suspects)
        if accepts(plan):
            said = f"explore([{', '.join(plan)}]) holds."
            yield Fault(rubric.UNSAFE_PLAN, said, f"Its {risk(reasoner, plan)}.", cell)
    if knowledge.unexplored:
        right = explore(reasoner)
        if not accepts(right.actions):
            said = f"explore([{', '.join(right.actions)}]) does not hold."
            truth = "That plan is safe, and leads to a safe unvisited cell."
            yield Fault(rubric.REFUSED_PLAN, said, truth, right.subject)
