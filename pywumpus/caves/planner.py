"""From knowledge to actions: exploring, shooting and going home, without any risk."""

from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence, Set
from typing import Generic, NamedTuple, TypeVar

from pywumpus.caves.grid import DIRECTIONS, ORIGIN, Cell, Pose, distance, neighbours
from pywumpus.caves.knowledge import TRAP, WUMPUS
from pywumpus.caves.reasoner import CaveReasoner
from pywumpus.caves.vocabulary import FORWARD, LEFT, RIGHT, SHOOT, STENCH, TURNS
from pywumpus.caves.world import CaveWorld
from pywumpus.core.agent import Agent, Beliefs, Percept, Rules
from pywumpus.core.wording import name, names
from pywumpus.logic.reasoner import Reasoner

# Plans, and agents that follow one plan after another.

R = TypeVar("R", bound=Reasoner)


class Plan(NamedTuple):
    """Some actions, and why."""

    actions: Sequence[str]  # None at all means stop. Only the last may bring news.
    reason: str
    subject: Cell | None = None  # The cell whose proof backs the reason.


class PlanFollower(Agent, Generic[R]):
    """Follows a plan to its end, and then asks `plan` for the next."""

    reasoner: R

    def __init__(self, make_reasoner: Callable[[Percept, Rules], R]) -> None:
        self._make_reasoner = make_reasoner
        self._pending: deque[str] = deque()

    @abstractmethod
    def plan(self) -> Plan:
        """Return what to do next."""

    @abstractmethod
    def evidence(self, cell: Cell) -> str:
        """Return a sentence that backs what is known about a cell."""

    def start(self, game: str, percept: Percept, rules: Rules, seed: int) -> None:
        self.reasoner = self._make_reasoner(percept, rules)
        self._pending.clear()
        self.reason = ""

    def decide(self) -> str | None:
        if not self._pending:
            actions, self.reason, subject = self.plan()
            if self.explaining and subject:
                self.reason += " " + self.evidence(subject)
            self._pending.extend(actions)
        return self._pending[0] if self._pending else None

    def observe(self, action: str, percept: Percept) -> None:
        self.reasoner.observe(action, percept)
        self.reason = ""
        if self._pending and self._pending.popleft() != action:
            self._pending.clear()

    def beliefs(self) -> Beliefs:
        return self.reasoner.beliefs()

    def full_beliefs(self) -> Beliefs:
        return self.reasoner.full_beliefs()


class PlanningAgent(PlanFollower[CaveReasoner]):
    """One in a built-in cave."""

    def evidence(self, cell: Cell) -> str:
        from pywumpus.caves.proofs import evidence_in_brief  # Slow to import.

        return evidence_in_brief(self.reasoner.base, cell)


# Choosing the shot that is likeliest to open new ground.


def best_shot(reasoner: CaveReasoner) -> Plan | None:
    """Return the way to the nearest of the best shots, or None if no shot can open ground."""
    places = targets(reasoner)
    shots = shots_at(reasoner, places)
    worth = {hit: _worth(reasoner, poses[0], hit, places) for hit, poses in shots.items()}
    best = max(worth.values(), default=(0, 0))
    if best[0] == 0:
        return None
    stand, actions = go_and_shoot(
        reasoner, [p for h in shots if worth[h] == best for p in shots[h]]
    )
    if len(places) == 1:
        reason = f"The wumpus must be at {names(places)}: shooting it opens new ground."
        return Plan(actions, reason, min(places))
    target = names(place for place in places if reasoner.cave.hits(stand, place))
    reason = f"The wumpus is at {names(places, 'or')}: a shot at {target} may open new ground."
    return Plan(actions, reason)


def sure_kill(reasoner: CaveReasoner) -> Plan | None:
    """Return the way to a shot that cannot miss, if there is one."""
    places = targets(reasoner)
    poses = shots_at(reasoner, places).get(frozenset(places))
    if not poses:
        return None
    reason = f"The wumpus must be at {names(places, 'or')}: this shot cannot miss."
    return Plan(go_and_shoot(reasoner, poses)[1], reason, min(places) if len(places) == 1 else None)


def targets(reasoner: CaveReasoner) -> Set[Cell]:
    return reasoner.knowledge.possible(WUMPUS) if reasoner.history.has_arrow else set()


def shots_at(reasoner: CaveReasoner, places: Set[Cell]) -> dict[frozenset[Cell], list[Pose]]:
    """Group poses by the places that they aim at, so that clingo is asked about one of each."""
    columns, rows = {x for x, _ in places}, {y for _, y in places}
    stands = sorted((x, y) for x, y in reasoner.trail.visited if x in columns or y in rows)
    shots: dict[frozenset[Cell], list[Pose]] = {}
    for pose in (Pose(cell, facing) for cell in stands for facing in range(4)):
        if covered := frozenset(place for place in places if reasoner.cave.hits(pose, place)):
            shots.setdefault(covered, []).append(pose)
    return shots


def go_and_shoot(reasoner: CaveReasoner, poses: Iterable[Pose]) -> tuple[Pose, list[str]]:
    search = RouteSearch(reasoner.pose, reasoner.trail.visited)
    stand = search.nearest(set(poses).__contains__)
    return stand, [*search.actions_to(stand), SHOOT]


def _worth(
    reasoner: CaveReasoner, pose: Pose, covered: Set[Cell], places: Set[Cell]
) -> tuple[int, int]:
    """Count the wumpus's places for which the shot opens ground, and then the cells opened."""
    chances = cells = 0
    for hit, count in ((True, len(covered)), (False, len(places) - len(covered))):
        opened = (count and reasoner.ground_opened_by(pose, hit)) or ()
        chances += count * bool(opened)
        cells += count * len(opened)
    return chances, cells


# Which safe cell to explore next.
#
# Always taking the nearest leaves stray cells behind, and each costs a walk back later. So every
# cell that is almost as near gets a handicap, in actions, and the lowest total wins. The handicaps
# were fitted on generated 12 x 12 worlds.

_DETOUR = 2  # How many actions further than the nearest cell a choice may be.
# A likely wall is best tested in passing, since the bump leaves the agent where it is.
_WALL_IN_PASSING = -3.5
_WALL_ELSEWHERE = -2.0
# A cell with much still open around it will be passed again anyway; one in a corner will not.
_BESIDE_UNEXPLORED = 0.8
_BESIDE_UNSEEN = 0.2
_BESIDE_LIKELY_WALL = -0.6
# Far cells first, so that the exploring ends near home.
_PER_CELL_FROM_HOME = -0.15


def explore(reasoner: CaveReasoner) -> Plan:
    """Return the way to a safe unvisited cell, of which there must be one."""
    unexplored = reasoner.knowledge.unexplored
    search = RouteSearch(reasoner.pose, reasoner.trail.visited, unexplored)
    totals: dict[Cell, tuple[float, Pose]] = {}
    longest = None
    for length, layer in enumerate(search):
        for cell, facing in layer:
            if cell in unexplored and cell not in totals:
                totals[cell] = length + _handicap(reasoner, cell), Pose(cell, facing)
        if totals and longest is None:
            longest = length + _DETOUR
        if length == longest or len(totals) == len(unexplored):
            break
    _, end = min(totals.values())
    reason = f"Exploring {name(end.cell)}, which is provably safe."
    return Plan(search.actions_to(end), reason, end.cell)


def _handicap(reasoner: CaveReasoner, cell: Cell) -> float:
    trail, knowledge = reasoner.trail, reasoner.knowledge
    handicap = _PER_CELL_FROM_HOME * distance(cell, ORIGIN)
    if trail.box.walls_in_line(cell):
        in_passing = distance(cell, reasoner.pose.cell) == 1
        return handicap + (_WALL_IN_PASSING if in_passing else _WALL_ELSEWHERE)
    for near in neighbours(cell):
        if near in trail.visited or near in knowledge.wall:
            continue
        if trail.box.walls_in_line(near):
            handicap += _BESIDE_LIKELY_WALL
        elif near in knowledge.unexplored:
            handicap += _BESIDE_UNEXPLORED
        elif near not in knowledge.suspects:
            handicap += _BESIDE_UNSEEN
    return handicap


# Testing a plan that is given to `explore`.


def risk(reasoner: CaveReasoner, actions: Sequence[str]) -> str | None:
    """Return how `actions` might lead into a hazard, or None if they cannot."""
    knowledge = reasoner.knowledge
    poses = {reasoner.pose}
    for number, action in enumerate(actions, 1):
        for pose in sorted(poses) if action == FORWARD else ():
            if pose.ahead() not in knowledge.safe and pose.ahead() not in knowledge.wall:
                return f"action {number} may enter {name(pose.ahead())}, which is not provably safe"
        # An unvisited cell may be a wall, so the rest must also be safe after a bump there.
        blocked = {p for p in poses if action == FORWARD and p.ahead() in knowledge.unexplored}
        poses = blocked | {pose_after(reasoner, pose, action) for pose in poses}
    return None


def pose_after(reasoner: CaveReasoner, pose: Pose, action: str) -> Pose:
    if action == FORWARD and pose.ahead() not in reasoner.knowledge.wall:
        return pose.forward()
    return pose.turned(TURNS.get(action, 0))


# Play that never takes a risk.


def why_stuck(reasoner: CaveReasoner) -> str:
    """Say what stands in the way, once no safe cell is left to explore."""
    knowledge, cave = reasoner.knowledge, reasoner.cave
    clauses = []
    for hazard, noun, sign, signs in (
        (WUMPUS, "the wumpus", STENCH, knowledge.stench),
        (TRAP, f"a {cave.trap}", cave.trap_sign, knowledge.trap_sign),
    ):
        certain = knowledge.certain(hazard)
        if certain:
            clauses.append(f"{noun} is at {names(certain)}")
        if doubtful := set(filter(reasoner.is_beside_trail, knowledge.possible(hazard) - certain)):
            beside = {near for cell in doubtful for near in neighbours(cell)}
            evidence = beside & signs & reasoner.trail.visited
            source = f" ({sign} at {names(evidence)})" if evidence else ""
            clauses.append(f"{noun} may be at {names(doubtful, 'or')}{source}")
    if not clauses:
        return "Every cell within reach is explored."
    if knowledge.possible(WUMPUS):
        unarmed = "there is no loaded gun in hand" if cave.weapon_sign else "the arrow is spent"
        clauses.append("no shot would help" if reasoner.history.has_arrow else unarmed)
    return f"No unvisited cell is provably safe: {'; '.join(clauses)}."


# What a cave has to offer to an agent, worked out with the map in hand.


def safe_tour(world: CaveWorld) -> Iterator[tuple[Cell, Cell]]:
    """Make every provably safe move, and no shot. Yield each cell, and the agent's name for it."""
    reasoner = CaveReasoner.start(world.cave, world.percept, world.rules)
    yield world.pose.cell, reasoner.pose.cell
    while reasoner.knowledge.unexplored:
        for action in explore(reasoner).actions:
            world.score = 0  # Some games end at a low score.
            world.step(action)
            reasoner.observe(action, world.percept)
        yield world.pose.cell, reasoner.pose.cell


# Shortest routes.

S = TypeVar("S")
State = tuple[Cell, int]  # A pose as a bare tuple, which is much quicker to make.


class RouteSearch:
    """A breadth-first search over poses, which goes no further than it is asked to.

    It walks on `floor`. It may step onto one of the `ends`, but not beyond: a cell that nobody
    has stood in may turn out to be a wall.
    """

    def __init__(self, start: Pose, floor: Container[Cell], ends: Container[Cell] = ()) -> None:
        self._start = start
        self._floor = floor
        self._ends = ends
        self._came_by: dict[State, tuple[State, str] | None] = {start: None}

    def __iter__(self) -> Iterator[list[State]]:
        """Yield the poses that take no action to reach, then one action, then two..."""
        floor, ends, came_by = self._floor, self._ends, self._came_by
        layer: list[State] = [self._start]
        while layer:
            yield layer
            following = []
            for state in layer:
                cell, facing = state
                if cell not in floor:
                    continue
                dx, dy = DIRECTIONS[facing]
                ahead = cell[0] + dx, cell[1] + dy
                moves = [((cell, (facing - 1) % 4), LEFT), ((cell, (facing + 1) % 4), RIGHT)]
                if ahead in floor or ahead in ends:
                    moves.insert(0, ((ahead, facing), FORWARD))
                for reached, action in moves:
                    if reached not in came_by:
                        came_by[reached] = state, action
                        following.append(reached)
            layer = following

    def nearest(self, is_goal: Callable[[State], bool]) -> Pose:
        for layer in self:
            for state in filter(is_goal, layer):
                return Pose(*state)
        raise ValueError("no goal can be reached")

    def actions_to(self, state: State) -> list[str]:
        return retrace(state, self._came_by)


def retrace(state: S, came_by: Mapping[S, tuple[S, str] | None]) -> list[str]:
    """Return the actions by which a search came to `state`."""
    actions = []
    while link := came_by.get(state):
        state, action = link
        actions.append(action)
    return actions[::-1]


def route(start: Pose, floor: Container[Cell], goals: Container[Cell]) -> tuple[Cell, list[str]]:
    """Return the nearest of `goals`, which must be on or beside the floor, and the way there."""
    search = RouteSearch(start, floor, goals)
    end = search.nearest(lambda state: state[0] in goals)
    return end.cell, search.actions_to(end)
