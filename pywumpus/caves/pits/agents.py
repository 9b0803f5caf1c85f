"""The agents of a cave with pits: their base class, the cautious agent, and the best play."""

import time
from abc import abstractmethod
from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import count
from math import inf
from typing import NamedTuple

from pywumpus.caves.grid import Pose
from pywumpus.caves.pits.world import PitWorld, Stakes
from pywumpus.caves.planner import (
    PlanningAgent,
    best_shot,
    explore,
    retrace,
    route,
    sure_kill,
    why_stuck,
)
from pywumpus.caves.reasoner import CaveReasoner
from pywumpus.caves.vocabulary import CLIMB, FORWARD, GLITTER, PICKUP, PICKUP_GUN, SHOOT, TURNS
from pywumpus.core.agent import Percept, Plan, Rules
from pywumpus.core.wording import name
from pywumpus.engine.game import Best

_TURNING_BACK = 3  # The actions that it takes to pick up the gold and face about.


class PitAgent(PlanningAgent):
    """An agent that picks up what it finds and leaves in time. A subclass says how to search."""

    def __init__(
        self,
        make_reasoner: Callable[[Percept, Rules], CaveReasoner],
        stakes: Callable[[Rules], Stakes],
    ) -> None:
        super().__init__(make_reasoner)
        self._stakes_under = stakes

    def start(self, game: str, percept: Percept, rules: Rules, seed: int) -> None:
        super().start(game, percept, rules, seed)
        self.stakes = self._stakes_under(rules)

    @abstractmethod
    def search(self) -> Plan:
        """Return what to do while there is still something to win."""

    @property
    def wants_gold(self) -> bool:
        return not self.reasoner.history.coins_taken

    @property
    def wants_kill(self) -> bool:
        """Whether killing the wumpus earns points and is still possible."""
        reasoner = self.reasoner
        return self.stakes.kill > 0 and not reasoner.history.has_fired

    def plan(self) -> Plan:
        reasoner = self.reasoner
        if reasoner.history.has_left:
            return Plan([], "It has climbed out.")
        for action, thing in reasoner.cave.pickups.items():
            if places := reasoner.trail.lying[thing]:
                cell, actions = route(reasoner.pose, reasoner.trail.visited, places)
                noun = "gold" if thing == GLITTER else "gun"
                return Plan([*actions, action], f"The {noun} is at {name(cell)}.")
        if not (self.wants_gold or self.wants_kill):
            return self.finish("There is nothing more to win.")
        plan = self.search()
        if self._is_too_long(plan):
            return self.finish("The game would end before it could search on and get home.")
        return plan

    def finish(self, why: str) -> Plan:
        """Return the way to end the game: on the spot, or by climbing out."""
        reasoner = self.reasoner
        if CLIMB not in reasoner.cave.actions:
            return Plan([], why)
        # A safe room within the box of the trail cannot be a wall, so the route may cross it.
        box = reasoner.trail.box
        floor = {cell for cell in reasoner.knowledge.safe if box.contains(cell)}
        _, actions = route(
            reasoner.pose, floor | reasoner.trail.visited, {reasoner.cave.start.cell}
        )
        return Plan([*actions, CLIMB], f"{why} {'Going home' if actions else 'Climbing out'}.")

    def _is_too_long(self, plan: Plan) -> bool:
        """Tell whether a plan might leave too few actions to retrace it, go home and climb out."""
        reasoner = self.reasoner
        allowed = self.stakes.actions_allowed(reasoner.history.has_fired or SHOOT in plan.actions)
        spare = allowed - reasoner.history.step - 2 * (len(plan.actions) + _TURNING_BACK)
        # The way home is no longer than the way here, so most games never look for it.
        is_late = spare <= reasoner.history.step and spare < len(self.finish("").actions)
        return is_late and CLIMB not in plan.actions


class CautiousPitAgent(PitAgent):
    """Explores all that is provably safe, shoots if that pays or may open more, and stops."""

    def search(self) -> Plan:
        reasoner = self.reasoner
        if self.wants_kill and (kill := sure_kill(reasoner)):
            return kill
        if reasoner.knowledge.unexplored:
            return explore(reasoner)
        return best_shot(reasoner) or self.finish(why_stuck(reasoner))


# The best play for someone who sees the whole map. No agent can score more.


class _PlayState(NamedTuple):
    """A state of the search for the best play."""

    pose: Pose
    has_gold: bool
    is_armed: bool
    has_killed: bool

    def winnings(self, stakes: Stakes) -> int:
        return (stakes.gold if self.has_gold else 0) + (stakes.kill if self.has_killed else 0)


def best_play(world: PitWorld, stakes: Stakes, seconds: float) -> Best:
    """Find the best actions in a fresh world, and play them there to get their score."""
    actions, proved = _best_actions(world, stakes, seconds)
    for action in actions:
        world.step(action)
    return Best(world.score, proved, actions)


def _best_actions(world: PitWorld, stakes: Stakes, seconds: float) -> tuple[list[str], bool]:
    """Return the best actions, and whether the search finished in time to prove them best.

    The prizes depend only on the final state, so this is a uniform-cost search for the cheapest
    path to each state.
    """
    deadline = time.monotonic() + seconds
    must_climb = CLIMB in world.cave.actions
    ending = [CLIMB] if must_climb else []
    start = _PlayState(world.pose, False, world.has_arrow, False)
    came_by: dict[_PlayState, tuple[_PlayState, str] | None] = {}
    order = count()
    queue: list[tuple[int, int, _PlayState, tuple[_PlayState, str] | None]] = [(0, -1, start, None)]
    best_score, best = 0, start
    while queue:
        cost, _, state, link = heappop(queue)
        if cost >= stakes.gold + stakes.kill - best_score:
            break
        if time.monotonic() > deadline:
            return retrace(best, came_by) + ending, False
        if state in came_by:
            continue
        came_by[state] = link
        # The shot was one action, whatever it cost.
        actions_taken = cost - stakes.shot + 1 if state.has_killed else cost
        if actions_taken >= (stakes.max_actions or inf):
            continue  # No action is left for the climb.
        score = state.winnings(stakes) - cost
        if score > best_score and (state.pose.cell == world.home or not must_climb):
            best_score, best = score, state
        for action, price, reached in _moves(world, stakes, state):
            if reached not in came_by:
                heappush(queue, (cost + price, next(order), reached, (state, action)))
    return retrace(best, came_by) + ending, True


def _moves(
    world: PitWorld, stakes: Stakes, state: _PlayState
) -> Iterator[tuple[str, int, _PlayState]]:
    """Yield each useful action, with its cost before any prize, and the state after it."""
    layout, pose = world.layout, state.pose
    ahead = pose.ahead()
    is_deadly = ahead in layout.traps or (ahead == layout.wumpus and not state.has_killed)
    if layout.is_floor(ahead) and not is_deadly:
        yield FORWARD, 1, state._replace(pose=pose.forward())
    for action, turn in TURNS.items():
        yield action, 1, state._replace(pose=pose.turned(turn))
    if pose.cell in layout.coins and not state.has_gold:
        yield PICKUP, stakes.pickup, state._replace(has_gold=True)
    if pose.cell == layout.gun and not (state.is_armed or state.has_killed):
        yield PICKUP_GUN, 1, state._replace(is_armed=True)
    if state.is_armed and layout.wumpus and world.cave.hits(pose, layout.wumpus):
        price = 0 if stakes.kill else stakes.shot  # The bounty takes the place of the cost.
        yield SHOOT, price, state._replace(is_armed=False, has_killed=True)
