"""Judging what an agent does and believes in one game, by what the true world holds."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from copy import deepcopy
from functools import cached_property
from itertools import product
from typing import NamedTuple, cast

from pywumpus.caves.drawing import believed_cells
from pywumpus.caves.grid import Cell, neighbours
from pywumpus.caves.knowledge import TRAP, WUMPUS
from pywumpus.caves.percepts import map_terms
from pywumpus.caves.planner import explore, risk, route, safe_tour
from pywumpus.caves.reasoner import CaveReasoner
from pywumpus.caves.trials import (
    ARROW,
    AWAY,
    BASELESS_HAZARD,
    DEADLY_SAFE,
    FATAL_STEP,
    GAMBLE,
    INDICATOR,
    MAPPING,
    MISSED_GOLD,
    OVERLOOKED_HAZARD,
    OVERLOOKED_SAFE,
    PATHS,
    POSE,
    REFUSED_PLAN,
    RESTLESS,
    SUBTLE_HAZARD,
    SUBTLE_SAFE,
    SUBTLE_SIGN,
    UNFINISHED,
    UNPROVED_SAFE,
    UNSAFE_PLAN,
    UNSAFE_STEP,
    VISITED,
    WALL,
    Fault,
    Finding,
    Landing,
    Trial,
    as_it_stands,
    breakdown,
    scenario_of,
)
from pywumpus.caves.vocabulary import CLIMB, CONFOUNDED, FORWARD, GLITTER, STENCH
from pywumpus.caves.world import CaveWorld
from pywumpus.core.agent import Agent, Beliefs
from pywumpus.core.limits import AgentFailure
from pywumpus.core.wording import name
from pywumpus.core.world import DIED
from pywumpus.engine.marks import Area
from pywumpus.engine.referee import Match

# Judging what an agent does in any cave, by what the true world holds.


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
    failed = FATAL_STEP if holds_hazard(world, world.pose.ahead()) else UNSAFE_STEP
    check = GAMBLE if is_gamble else failed
    return Fault(check, f"It steps into {name(cell)}.", truth, cell)


def ending_faults(
    world: CaveWorld, reasoner: CaveReasoner, initial: InitialState, last_action: str
) -> Iterator[Fault]:
    """Judge where things stand for an agent that has ended its game alive."""
    ends = f"It ends at {name(reasoner.pose.cell)}."
    yield from gold_faults(world, initial, ends)
    if CLIMB in world.cave.actions:
        if world.pose.cell != initial.home or last_action != CLIMB:
            yield Fault(AWAY, ends, "It has not climbed out.")
    elif world.cave.has_portals and world.pose.cell != initial.home:
        yield Fault(AWAY, ends, "Home is (0,0).")


def gold_faults(world: CaveWorld, initial: InitialState, deed: str) -> Iterator[Fault]:
    if world.things[GLITTER]:
        for place, cell in initial.reachable_gold().items():
            if place in world.things[GLITTER]:
                truth = f"Gold still lies at {name(cell)}, which provably safe moves reach."
                is_plain = place in initial.plain_ground
                yield Fault(UNFINISHED if is_plain else MISSED_GOLD, deed, truth)


def plan_faults(
    reasoner: CaveReasoner, accepts: Callable[[Sequence[str]], bool]
) -> Iterator[Fault]:
    """Offer `explore` a plan into a possible hazard, and a right one."""
    knowledge = reasoner.knowledge
    if suspects := knowledge.possible(WUMPUS) | knowledge.possible(TRAP):
        cell, plan = route(reasoner.pose, reasoner.trail.visited, suspects)
        if accepts(plan):
            said = f"explore([{', '.join(plan)}]) holds."
            yield Fault(UNSAFE_PLAN, said, f"Its {risk(reasoner, plan)}.", cell)
    if knowledge.unexplored:
        right = explore(reasoner)
        if not accepts(right.actions):
            said = f"explore([{', '.join(right.actions)}]) does not hold."
            truth = "That plan is safe, and leads to a safe unvisited cell."
            yield Fault(REFUSED_PLAN, said, truth, right.subject)


# Judging the beliefs of an agent in Wumpus World II.
#
# The world says what is true, and the reasoner what can be known. A deduction that the agent misses
# is a failure only if it is plain: if, for each hazard, one visited neighbour without its sign
# settles it.


def belief_faults(said: Beliefs, world: CaveWorld, reasoner: CaveReasoner) -> Iterator[Fault]:
    judge = _Judge(said, world, reasoner)
    for faults in (judge.state, judge.mapping, judge.safety, judge.hazards, judge.indicators):
        yield from faults()


class _Judge:
    """Sets an agent's beliefs beside the reasoner's and the world."""

    def __init__(self, said: Beliefs, world: CaveWorld, reasoner: CaveReasoner) -> None:
        self._said, self._known = said, reasoner.beliefs()
        self._world, self._cave = world, world.cave
        terms = map_terms(world.cave)
        self._theirs = {term: believed_cells(said, term) for term in terms}
        self._ours = {term: believed_cells(self._known, term) for term in terms}
        self._visited = self._ours["visited"]

    def state(self) -> Iterator[Fault]:
        def pose(beliefs: Beliefs) -> str:
            cell = name(beliefs["position"]) if "position" in beliefs else "no cell"
            return f"at {cell}, facing {beliefs.get('facing', 'nowhere')}"

        def arrow(beliefs: Beliefs) -> str:
            words = {
                True: "has the arrow",
                False: "has no arrow",
                None: "cannot say if it is armed",
            }
            return words[beliefs.get("has_arrow")]

        if pose(self._said) != pose(self._known):
            yield Fault(POSE, f"It is {pose(self._said)}.", f"It is {pose(self._known)}.")
        if arrow(self._said) != arrow(self._known):
            yield Fault(ARROW, f"It {arrow(self._said)}.", f"It {arrow(self._known)}.")

    def mapping(self) -> Iterator[Fault]:
        for cell in _first(self._extra("visited")):
            yield Fault(VISITED, _holds("visited", cell), "It has not stood there.")
        for cell in _first(self._missing("visited")):
            yield Fault(VISITED, self._lacks("visited", cell), "It has stood there.")
        for cell in _first(self._extra("wall")):
            truth = "floor" if self._world.layout.is_floor(self._place(cell)) else "never bumped"
            yield Fault(WALL, _holds("wall", cell), f"That cell is {truth}.")
        for cell in _first(self._missing("wall")):
            yield Fault(WALL, self._lacks("wall", cell), "It has bumped into that cell.")

    def safety(self) -> Iterator[Fault]:
        world = self._world
        for cell in sorted(self._extra("safe") - self._ours["wall"]):
            place = self._place(cell)
            is_deadly = holds_hazard(world, place)
            check = DEADLY_SAFE if is_deadly else UNPROVED_SAFE
            truth = f"{name(cell)} {contents(world, place)}"
            truth += "." if is_deadly else ", but nothing proves it."
            yield Fault(check, _holds("safe", cell), truth, cell)
        # Many agents keep `safe` for unvisited cells, as the printout's `s` does.
        for cell in sorted(self._missing("safe") - self._visited):
            sensors = self._visited_beside(cell)
            has_no_trap = not all(self._is_on(self._cave.trap_sign, near) for near in sensors)
            is_plain = has_no_trap and not all(map(self._ever_smelt, sensors))
            check = OVERLOOKED_SAFE if is_plain else SUBTLE_SAFE
            yield Fault(check, self._lacks("safe", cell), f"{name(cell)} is provably safe.", cell)

    def hazards(self) -> Iterator[Fault]:
        cave = self._cave
        for term, noun, sign in (
            ("wumpus", "the wumpus", STENCH),
            (cave.trap_term, f"a {cave.trap}", cave.trap_sign),
        ):
            for cell in _first(self._missing(term)):
                truth = f"By the percepts, {noun} may be at {name(cell)}."
                yield Fault(OVERLOOKED_HAZARD, self._lacks(term, cell), truth, cell)
            for cell in sorted(self._extra(term)):
                sensors = self._visited_beside(cell)
                is_subtle = cell not in self._visited and all(self._is_on(sign, c) for c in sensors)
                if not sensors and cell not in self._visited:
                    truth = f"No visited cell is beside {name(cell)}."
                    yield Fault(BASELESS_HAZARD, _holds(term, cell), truth)
                else:
                    check = SUBTLE_HAZARD if is_subtle else BASELESS_HAZARD
                    truth = f"By the percepts, {noun} cannot be at {name(cell)}."
                    yield Fault(check, _holds(term, cell), truth, cell)

    def indicators(self) -> Iterator[Fault]:
        for sign in self._cave.lasting:
            for cell in _first({c for c in self._extra(sign) if not self._is_on(sign, c)}):
                yield Fault(INDICATOR, _holds(sign, cell), f"There is no {sign} there now.")
            for cell in sorted(self._missing(sign)):
                is_sensed = sign == GLITTER or cell in self._visited
                check = INDICATOR if is_sensed else SUBTLE_SIGN
                truth = f"It sensed a {sign} there." if is_sensed else f"There must be a {sign}."
                yield Fault(check, self._lacks(sign, cell), truth)

    def _extra(self, term: str) -> set[Cell]:
        return self._theirs[term] - self._ours[term]

    def _missing(self, term: str) -> set[Cell]:
        return self._ours[term] - self._theirs[term]

    def _lacks(self, term: str, cell: Cell) -> str:
        if term not in self._said:
            return f"Nothing about '{term}', so not {term}{name(cell)}."
        return f"{term}{name(cell)} does not hold."

    def _visited_beside(self, cell: Cell) -> list[Cell]:
        return [near for near in neighbours(cell) if near in self._visited]

    def _is_on(self, sign: str, cell: Cell) -> bool:
        return self._world.signs_at(self._place(cell))[sign]

    def _ever_smelt(self, cell: Cell) -> bool:
        return self._world.layout.wumpus in neighbours(self._place(cell))

    def _place(self, cell: Cell) -> Cell:
        """Return the world's name for one of the agent's cells."""
        return self._world.frame.absolute(cell)


def _holds(term: str, cell: Cell) -> str:
    return f"{term}{name(cell)} holds."


def _first(cells: Set[Cell]) -> list[Cell]:
    return [min(cells)] if cells else []


# One game of a trial, watched by the reasoner.

# How long an agent may go without a new percept. Retracing every step takes under 3 a cell.
IDLE_ACTIONS_PER_CELL = 6


class Policy(NamedTuple):
    """What an episode holds an agent to."""

    reads_beliefs: bool
    allows_gambles: bool
    is_advice: Mapping[str, bool]  # Where the instructor differs from a check's own word.

    def judged(self, fault: Fault) -> Fault:
        is_advice = self.is_advice.get(fault.check.name, fault.check.is_advice)
        return fault._replace(check=fault.check._replace(is_advice=is_advice))


class Episode:
    """Plays the game, and keeps the first finding of each check."""

    def __init__(self, agent: Agent, trial: Trial, policy: Policy) -> None:
        self.findings: dict[str, Finding] = {}
        self.breakdown: AgentFailure | None = None
        self.actions: list[str] = []
        self._agent, self._trial, self._policy = agent, trial, policy
        self._landing: Landing | None = None
        self._observed = 0
        self._area = MAPPING if policy.reads_beliefs else PATHS  # Of a breakdown.
        try:
            self._run()
        except AgentFailure as failure:
            self.breakdown = failure
            self._record([breakdown_fault(failure, self._area)])

    def _run(self) -> None:
        match = self._match = Match(scenario_of(self._trial.keys), self._agent, "")
        world = self._world = cast(CaveWorld, match.world)
        self._reasoner = CaveReasoner.start(world.cave, world.percept, world.rules)
        self._initial = InitialState(world)
        self._read_beliefs()
        for action in self._trial.script:
            self._act(action)
            if self._world.outcome is not None:
                return
            self._read_beliefs()
        self._area = PATHS
        if self._trial.plays:
            self._play()
        elif self._trial.offers_plans and match.handle.is_prolog:
            self._record(plan_faults(self._reasoner, match.handle.accepts))
        match.finish()

    def _play(self) -> None:
        world = self._world
        patience = IDLE_ACTIONS_PER_CELL * world.layout.width * world.layout.height
        self._news_at = len(self.actions)
        while world.outcome is None and (action := self._agent.decide()) is not None:
            if len(self.actions) >= min(self._news_at + patience, world.step_limit):
                self._never_stops()
                return
            is_unsafe = self._take(action)
            if world.outcome == DIED or (is_unsafe and world.percept.get(CONFOUNDED)):
                return
        if world.outcome is not None and self.actions[-1] != CLIMB:
            self._never_stops()
            return
        last_action = "".join(self.actions[-1:])
        self._record(ending_faults(world, self._reasoner, self._initial, last_action))
        if world.outcome is None and (action := self._agent.decide()) is not None:
            said = f"It stops, but when asked again it chooses {action}."
            self._record([Fault(RESTLESS, said, "Nothing has changed.")])

    def _take(self, action: str) -> bool:
        """Carry out the agent's own choice, and tell whether it was unsafe."""
        fault = None
        if action == FORWARD:
            fault = step_fault(self._world, self._reasoner, self._policy.allows_gambles)
            self._record([fault] if fault else [], action)
        trail = self._reasoner.trail
        known = len(trail.observations)
        self._act(action)
        is_news = self._reasoner.trail is not trail or len(trail.observations) > known
        if is_news and self._world.outcome is None:
            self._news_at = len(self.actions)
            self._read_beliefs()
        return fault is not None and not self._policy.judged(fault).check.is_advice

    def _never_stops(self) -> None:
        said = f"It is still going after {len(self.actions)} actions."
        self._record(gold_faults(self._world, self._initial, said))
        truth = f"It has sensed nothing new since step {self._news_at}."
        self._record([Fault(RESTLESS, said, truth)])

    def _act(self, action: str) -> None:
        world = self._world
        self.actions.append(action)
        try:
            self._match.act(action)
        finally:  # Even if the agent breaks down, a portal may be to blame.
            if world.percept.get(CONFOUNDED) and self._match.actions:
                self._landing = Landing(len(self.actions), as_it_stands(self._trial.keys, world))
                self._initial = InitialState(world)
        if world.outcome is None:
            self._reasoner.observe(action, world.percept)
            self._observed += 1

    def _read_beliefs(self) -> None:
        if self._policy.reads_beliefs:
            self._record(belief_faults(self._agent.beliefs() or {}, self._world, self._reasoner))

    def _record(self, faults: Iterable[Fault], *next_action: str) -> None:
        for fault in map(self._policy.judged, faults):
            if fault.check.name not in self.findings:
                actions = (*self.actions, *next_action)
                self.findings[fault.check.name] = Finding(
                    self._trial, fault, fault.check.area, actions, self._observed, self._landing
                )


def breakdown_fault(failure: AgentFailure, area: Area) -> Fault:
    check = breakdown(failure.kind, area)
    return Fault(check, failure.sentences(), "The request was a proper one.")
