"""Judging what an agent does, in any cave."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import cached_property

from pywumpus.caves.game import CaveGame
from pywumpus.caves.grid import Cell
from pywumpus.caves.planning.exploration import explore
from pywumpus.caves.planning.routes import route
from pywumpus.caves.reach import safe_tour
from pywumpus.caves.reasoner import TRAP, WUMPUS, CaveReasoner
from pywumpus.caves.vocabulary import CLIMB, GLITTER
from pywumpus.caves.world import CaveWorld
from pywumpus.caves.wumpus2.plan_check import risk
from pywumpus.core.cells import name
from pywumpus.games import LAB_GAME
from pywumpus.grading import rubric
from pywumpus.grading.findings import Fault
from pywumpus.grading.truth import contents, holds_hazard, plain_ground


class Outset:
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
    game: CaveGame, world: CaveWorld, reasoner: CaveReasoner, outset: Outset, last_action: str
) -> Iterator[Fault]:
    """Judge where things stand for an agent that has ended its game alive."""
    ends = f"It ends at {name(reasoner.pose.cell)}."
    yield from gold_faults(world, outset, ends)
    if CLIMB in game.cave.actions:
        if world.pose.cell != outset.home or last_action != CLIMB:
            yield Fault(rubric.AWAY, ends, "It has not climbed out.")
    elif game.name == LAB_GAME and world.pose.cell != outset.home:
        yield Fault(rubric.AWAY, ends, "Home is (0,0).")


def gold_faults(world: CaveWorld, outset: Outset, deed: str) -> Iterator[Fault]:
    if world.things[GLITTER]:
        for place, cell in outset.reachable_gold().items():
            if place in world.things[GLITTER]:
                truth = f"Gold still lies at {name(cell)}, which provably safe moves reach."
                is_plain = place in outset.plain_ground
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
