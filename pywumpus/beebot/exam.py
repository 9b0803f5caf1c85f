"""From a solver to its marks."""

import math
import time
import warnings
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import cycle, islice
from math import floor
from typing import NamedTuple

from pywumpus.beebot.agents import ASTAR, BOTH, METHOD, UCS
from pywumpus.beebot.files import (
    BeeKeys,
    BeeRecipe,
    generate,
    hidden_targets,
    read_levels,
    write_course_level,
    write_level,
    write_map,
)
from pywumpus.beebot.reasoner import PlanResult, follow
from pywumpus.beebot.rules import (
    ACTIONS,
    DIRECTIONS,
    BeeState,
    HexBoard,
    Level,
    Marking,
    attempt,
    decimal,
    name_cells,
    why_invalid,
    write_state,
)
from pywumpus.beebot.search import a_star
from pywumpus.beebot.space import Budget, Exhausted
from pywumpus.beebot.world import BeeWorld
from pywumpus.core.agent import Agent, AgentHandle, agent_seed, make_handle, stream
from pywumpus.core.documents import Document, validate
from pywumpus.core.errors import InputError
from pywumpus.core.limits import ENDLESS, LOAD, TIMEOUT, AgentFailure
from pywumpus.core.yaml import format_yaml
from pywumpus.engine.marks import Area, Assessment, Entry, Exam, Mark, Rubric, Terms

# Targets for a level that states none, set as the course's own levels have theirs.

MOST_STATES = 200_000  # Counting them takes some seconds.

# For uniform-cost search and A*: the course's targets over our count, on its first two levels.
_NODES_PER_STATE = 1.1, 0.95
_SECONDS_PER_NODE = 1e-4  # The course allows from half of that to four fifths.
_LEAST_SECONDS = 0.5  # Less would mark the noise in the measurement.


def count_states(board: HexBoard, start: BeeState, most: int) -> tuple[int, int] | None:
    """Return the least cost, and how many states cost no more to reach; None if over `most`.

    This is the textbook's uniform-cost search. However it breaks ties, it expands no other states.
    """
    costs, frontier = {start: 0}, [(0, start)]
    least, states = None, 0
    while frontier and (least is None or frontier[0][0] == least):
        cost, state = heappop(frontier)
        if cost > costs[state]:
            continue
        if (states := states + 1) > most:
            return None
        if board.is_solved(state):
            least = cost
        for move in (attempt(board, state, action) for action in ACTIONS):
            if move.state and cost + move.cost < costs.get(move.state, math.inf):
                costs[move.state] = cost + move.cost
                heappush(frontier, (cost + move.cost, move.state))
    return None if least is None else (least, states)


def targets_for(least: int, states: int) -> Marking:
    ucs, astar = (math.ceil(states * share) for share in _NODES_PER_STATE)
    seconds = max(_LEAST_SECONDS, round(ucs * _SECONDS_PER_NODE, 1))
    return Marking(
        target_cost=decimal(least), target_seconds=(seconds, seconds), target_nodes=(ucs, astar)
    )


def with_targets(level: Level) -> Level:
    """Add the targets that a level lacks, unless it is too large to count. A 0 is no target."""
    stated = {
        key: value
        for key, value in level.marking_keys().items()
        if (all(value) if isinstance(value, list) else value)
    }
    if len(stated) < len(Marking.model_fields) and (
        counted := count_states(level.board, level.start, MOST_STATES)
    ):
        stated = targets_for(*counted).model_dump() | stated
    return level._replace(marking=Marking.model_validate(stated))


def write_for_tester(level: Level) -> str:
    """Return a level file, and warn of what the course's own program would make of it."""
    level = with_targets(level)
    if level.marking.target_nodes is None:
        warnings.warn("the level is too large to derive targets, so they are 0", stacklevel=2)
    if hidden := hidden_targets(level.board, level.start):
        cause = f"the course's program will miss the target under a piece at {name_cells(hidden)}"
        warnings.warn(cause, stacklevel=2)
    return write_course_level(level)


# The levels of an exam, and one run of an agent through one of them.

GAME = "beebot"

_RECIPES = BeeRecipe(width=8, height=6, widgets=1), BeeRecipe(width=6, height=5, widgets=2)
_FEWEST_STATES, _MOST_STATES = 4_000, 25_000  # From above the course's first level to its second.
_MEGABYTES = 2000  # For our own search.


class Trial(NamedTuple):
    """A level with its targets, and the least that solves it."""

    name: str
    level: Level
    plan: list[str]
    least: int


class Run(NamedTuple):
    """What an agent did with a level."""

    actions: list[str]  # Up to the first that is invalid, with that one.
    seconds: float  # Of CPU time.
    nodes: int | None  # By its own count.
    reason: str  # Why it stopped.
    breakdown: AgentFailure | None = None


def least_plan(board: HexBoard, start: BeeState) -> list[str] | None:
    return [] if board.is_solved(start) else a_star(board, start, Budget(megabytes=_MEGABYTES))


def make_trial(name: str, level: Level) -> Trial:
    try:
        plan = least_plan(level.board, level.start)
    except Exhausted as limit:
        raise InputError("is too hard to find its least cost", str(limit), source=name) from None
    if not plan:
        cause = "is unsolvable" if plan is None else "is solved from the start"
        raise InputError(cause, "Grade on a level that needs a plan.", source=name)
    least = follow(level.board, level.start, plan).cost
    marking = with_targets(level).marking
    # A stated cost can be out of reach, as under the handout's rules.
    cost = max(marking.target_cost or 0, decimal(least))
    marking = marking.model_copy(update={"target_cost": cost})
    return Trial(name, level._replace(marking=marking), plan, least)


def fresh_levels(seed: int, count: int, recipe: BeeRecipe | None) -> Iterator[Level]:
    """Yield levels by an instructor's recipe as they come, or else ours that are of a fair size."""
    chance = stream(seed, "grading")
    for each in islice(cycle([recipe] if recipe else _RECIPES), count):
        while True:
            board, start = generate(each, chance.getrandbits(32))
            if recipe:
                yield Level(board, start, Marking())
                break
            if hidden_targets(board, start):  # No level of the course's has one.
                continue
            counted = count_states(board, start, _MOST_STATES)
            if counted and counted[1] >= _FEWEST_STATES:
                yield Level(board, start, targets_for(*counted))
                break


def play(agent: AgentHandle, level: Level, seconds: float) -> Run:
    """Play a level, with `seconds` of CPU time for the whole of it."""
    world = BeeWorld(level)
    actions: list[str] = []
    clock = agent.cpu_seconds
    agent.seconds = seconds
    if agent.searcher:
        agent.searcher.limit(seconds)
    late = AgentFailure(TIMEOUT, f"the agent did not finish in {seconds:g} s of CPU time")
    began, deadline = clock(), time.monotonic() + seconds
    try:
        agent.start(GAME, dict(world.percept), dict(world.rules), agent_seed(None))
        while (action := agent.decide()) is not None:
            if len(actions) == world.step_limit:
                cause = f"the agent is still going after {len(actions):,} actions"
                raise AgentFailure(ENDLESS, cause)
            if time.monotonic() > deadline and clock() - began > seconds:  # Metering is slow.
                raise late
            actions.append(action)
            try:
                world.step(action)
            except InputError:
                break
            agent.observe(action, dict(world.percept))
    except AgentFailure as failure:
        return Run(actions, 0, None, "", late if failure.kind == TIMEOUT else failure)
    used, nodes = clock() - began, agent.nodes
    if agent.searcher:
        if agent.searcher.failure:
            return Run(actions, used, None, "", AgentFailure(TIMEOUT, agent.reason))
        nodes = agent.searcher.figures().get("nodes")
    return Run(actions, used, nodes, agent.reason)


# What a run earns in each of the four parts, and the faults that explain any loss.

SOLVED = Area("solved", "Levels solved", 25)
COST = Area("cost", "Cost of the plan", 25)
TIME = Area("time", "CPU time", 25)
NODES = Area("nodes", "Nodes expanded", 25)
AREAS = SOLVED, COST, TIME, NODES

_METER_ERROR = 0.05  # Seconds that are not charged: CPU time comes in ticks, and messages cost.
_LOW_SHARE = 0.05  # Of the target. Our own uniform-cost search, with its longer steps, is above it.
_SCALE = "Marks are full up to the target, and fall evenly to none at twice the target."


class Method(NamedTuple):
    """One of the two searches that the course asks for."""

    title: str
    column: int  # In a level's pairs of targets.
    points: int  # What the course gives for a level.
    nodes_per_cost: float  # The course's tester believes only a count above this.


METHODS = {UCS: Method("UCS", 0, 6, 0.8), ASTAR: Method("A*", 1, 5, 0.2)}


class Check(NamedTuple):
    """One thing that is asked of a solver."""

    name: str
    area: Area
    rule: str
    is_advice: bool = False  # Advice costs no marks.


INVALID = Check("invalid-plan", SOLVED, "Every action of a plan must be valid.")
UNSOLVED = Check("unsolved", SOLVED, "A plan must end with every target under a widget.")
NOT_LEAST = Check(
    "not-least",
    COST,
    "A search finds the least cost if it tests for the goal on expanding a node, keeps the cheaper "
    f"way to a state, and has no heuristic that overestimates. {_SCALE}",
)
SLOW = Check("slow", TIME, _SCALE)
MANY_NODES = Check("many-nodes", NODES, _SCALE)
NO_COUNT = Check(
    "implausible-count",
    NODES,
    "A solver calls loop_counter.inc() once for each node that it expands. Any other agent "
    "reports its count as 'nodes'.",
)
LOW_COUNT = Check(
    "low-count", NODES, "Check that every node is counted, and that no heuristic is used.", True
)

# What an instructor may count as a failure or as advice. The others always fail.
CHECKS = NOT_LEAST, SLOW, MANY_NODES, LOW_COUNT


class Fault(NamedTuple):
    """One breach of a check."""

    check: Check
    said: str  # What the agent did.
    truth: str
    share: float = 0  # Of its area's marks, that the run still earns.


def share(actual: float, target: float) -> float:
    return min(max(2 - actual / target, 0), 1)


def unsolved(trial: Trial, run: Run, verdict: PlanResult) -> Fault | None:
    """Return why a run earns nothing at all, if that is so."""
    if failure := run.breakdown:
        check = Check(failure.kind, SOLVED, "The agent answers properly, and within the limits.")
        truth = f"A plan of cost {decimal(trial.least)} solves the level."
        return Fault(check, failure.sentences(), truth)
    board, (bee, facing, _) = trial.level.board, verdict.state
    if verdict.fault:
        place = f"at {name_cells([bee])}, facing {DIRECTIONS[facing]}"
        said = f"It chooses {run.actions[verdict.steps]}, with the bee {place}."
        return Fault(INVALID, said, f"That is invalid: {why_invalid(verdict.fault)}.")
    if not verdict.solved:
        truth = f"No widget covers {name_cells(board.targets - verdict.state.covered)}."
        return Fault(UNSOLVED, f"It stops. {run.reason}".strip(), truth)
    return None


def shortfalls(trial: Trial, method: Method, run: Run, cost: int) -> Iterator[Fault]:
    """Yield the faults of a run that solved its level."""
    marking, least = trial.level.marking, decimal(trial.least)
    if cost > trial.least:
        target = marking.target_cost or least
        truth = f"The least cost is {least}{f', and the target {target}' * (target > least)}."
        said = f"Its plan costs {decimal(cost)}."
        yield Fault(NOT_LEAST, said, truth, share(decimal(cost), target))
    if marking.target_seconds:
        target = marking.target_seconds[method.column]
        if (earned := share(run.seconds - _METER_ERROR, target)) < 1:
            said = f"It takes {run.seconds:.2f} s of CPU time."
            yield Fault(SLOW, said, f"The target is {target:g} s.", earned)
    if marking.target_nodes:
        target = marking.target_nodes[method.column]
        fewest = int(method.nodes_per_cost * least) + 1
        said, truth = f"It counts {run.nodes or 0:,} nodes.", f"The target is {target:,}."
        if not run.nodes or run.nodes < fewest:
            truth = f"The course believes no count under {fewest} for this level."
            yield Fault(NO_COUNT, said, truth)
        elif run.nodes > target:
            yield Fault(MANY_NODES, said, truth, share(run.nodes, target))
        elif method is METHODS[UCS] and run.nodes < _LOW_SHARE * target:
            yield Fault(LOW_COUNT, said, truth)


def first_waste(trial: Trial, actions: Sequence[str]) -> tuple[int, list[str]]:
    """Return the first step that no least plan takes, and a least plan that agrees up to it."""
    board, start, _ = trial.level

    def finished(steps: int) -> list[str]:
        state = follow(board, start, actions[:steps]).state
        return [*actions[:steps], *(least_plan(board, state) or ())]

    def is_wasteful(steps: int) -> bool:
        return follow(board, start, finished(steps)).cost > trial.least

    # Every step costs something, so a least plan has no more steps than tenths.
    step = bisect_left(range(min(len(actions), trial.least + 1)), True, key=is_wasteful)
    return step, finished(step - 1)


# From a solver to its marks.

FRESH_LEVELS = 6

_TARGETS_ALLOWED = 5  # A run has so many times its target time, on top of the time limit.
_MOST_TIMEOUTS = 2  # For each method. Its larger levels are then lost without the wait.
# Played first, so that loading is not timed. A built-in solver shows by it which targets are its.
_WARM_UP = Level(HexBoard(1, 1), BeeState((0, 0), 0, ()), Marking(target_nodes=(0, 1)))


class Outcome(NamedTuple):
    """One run, as it was judged."""

    trial: Trial
    method: Method
    run: Run
    cost: int | None  # None unless it solved the level.
    faults: Sequence[Fault]


class BeeExam(Exam):
    """Each level is solved once by each method, from the smallest level up."""

    def __init__(self, terms: Terms) -> None:
        if terms.gambles is not None:
            raise InputError(f"{GAME} has no gambles, since nothing is hidden", "Leave that out.")
        self._terms = terms
        self._weights = {area: terms.weights.get(area.name, area.weight) for area in AREAS}
        trials = [
            make_trial(
                name,
                read_levels(Document(dict(keys)).only(list(BeeKeys.model_fields)))(
                    None if keys.get("seed") is None else int(keys["seed"])
                ),
            )
            for name, keys in terms.scenarios
        ]
        count = FRESH_LEVELS * (not trials) if terms.worlds is None else terms.worlds
        recipe = validate(BeeRecipe, Document(dict(terms.recipe))) if terms.recipe else None
        fresh = enumerate(fresh_levels(terms.seed, count, recipe), 1)
        trials += [make_trial(f"fresh-{number}", level) for number, level in fresh]
        if not trials:
            raise InputError("there is no level to grade on", "Ask for one, or give a scenario.")
        self.trials = sorted(trials, key=lambda t: t.level.marking.target_nodes or (MOST_STATES,))

    def printout(self, name: str, agent: Agent) -> Iterator[str]:
        raise InputError(f"--printout does not apply to {GAME}", "The report lists every run.")

    def grade(self, make: Callable[[], Agent]) -> Assessment:
        agent = make_handle(make)
        try:
            outcomes = [o for method in self._methods(agent) for o in self._sit(agent, method)]
        finally:
            agent.close()
        topics: dict[Check, list[tuple[Outcome, Fault]]] = {}
        for outcome in outcomes:
            for fault in outcome.faults:
                topics.setdefault(fault.check, []).append((outcome, fault))
        marks = [_mark(area, weight, outcomes) for area, weight in self._weights.items()]
        found: Assessment = {
            "areas": [mark for mark in marks if mark["trials"] and mark["max_score"]],
            "failures": [],
            "advice": [],
            "notes": [_summary(outcome) for outcome in outcomes if outcome.cost is not None],
        }
        for check in sorted(topics, key=lambda check: AREAS.index(check.area)):
            example = min(topics[check], key=lambda each: self.trials.index(each[0].trial))
            entries = found["advice"] if check.is_advice else found["failures"]
            entries.append(_entry(*example, len(topics[check])))
        found["notes"] += [
            f"{name} is too large to derive its targets. State them, to mark time and nodes on it."
            for name, level, *_ in self.trials
            if not (level.marking.target_seconds and level.marking.target_nodes)
        ]
        return found

    def _methods(self, agent: AgentHandle) -> list[str]:
        """Return those that an agent is run by, or whose targets it is held to."""
        method = self._terms.habits.get(METHOD, BOTH)
        if agent.searcher and agent.is_outside:
            if _warm_up(agent) is None:  # Only once loaded does it say what it was named for.
                method = agent.habits[METHOD]
            return list(METHODS) if method == BOTH else [method]
        if agent.searcher:
            _warm_up(agent)
            return [list(METHODS)[agent.searcher.figures().get("target_nodes", 1)]]
        return [ASTAR if method == BOTH else method]

    def _sit(self, agent: AgentHandle, name: str) -> Iterator[Outcome]:
        method, timeouts = METHODS[name], 0
        lost: AgentFailure | None = None  # What costs all the levels that are left.
        for trial in self.trials:
            if agent.is_outside and not lost:
                agent.close()  # So that no run gains from what another one found.
                agent.habits[METHOD] = name
                lost = _warm_up(agent)
            target = (trial.level.marking.target_seconds or (0, 0))[method.column]
            seconds = self._terms.seconds + _TARGETS_ALLOWED * target
            run = Run([], 0, None, "", lost) if lost else play(agent, trial.level, seconds)
            timeouts += bool(run.breakdown and run.breakdown.kind == TIMEOUT)
            if timeouts == _MOST_TIMEOUTS and not lost:
                lost = AgentFailure(TIMEOUT, "the agent was not run, after two earlier timeouts")
            yield self._judge(trial, method, run)

    def _judge(self, trial: Trial, method: Method, run: Run) -> Outcome:
        verdict = follow(trial.level.board, trial.level.start, () if run.breakdown else run.actions)
        if fault := unsolved(trial, run, verdict):
            return Outcome(trial, method, run, None, [fault])
        faults = []
        for fault in shortfalls(trial, method, run, verdict.cost):
            check = fault.check
            is_advice = self._terms.is_advice.get(check.name, check.is_advice) or fault.share == 1
            if self._weights[check.area]:
                faults.append(fault._replace(check=check._replace(is_advice=is_advice)))
        return Outcome(trial, method, run, verdict.cost, faults)


def _warm_up(agent: AgentHandle) -> AgentFailure | None:
    """Return why an agent cannot be loaded. Any other trouble is left for a real level to show."""
    try:
        agent.start(GAME, write_state(_WARM_UP.start), _WARM_UP.rules(), 0)
    except AgentFailure as failure:
        return failure if failure.kind == LOAD or agent.searcher else None
    return None


def _mark(area: Area, weight: int, outcomes: Sequence[Outcome]) -> Mark:
    lost: Counter[str] = Counter()
    trials, points, earned = 0, 0, 0.0
    for trial, method, _, _, faults in outcomes:
        marking = trial.level.marking
        if not {TIME: marking.target_seconds, NODES: marking.target_nodes}.get(area, True):
            continue
        costly = [f for f in faults if f.check.area in (SOLVED, area) and not f.check.is_advice]
        lost.update(f"{fault.check.area.name}:{fault.check.name}" for fault in costly)
        trials, points = trials + 1, points + method.points
        earned += method.points * min((fault.share for fault in costly), default=1)
    return {
        "area": area.name,
        "title": area.title,
        # Rounded down, so that a plan that is all but least does not get full marks.
        "score": floor(round(10 * weight * earned / max(1, points), 6)) / 10,
        "max_score": weight,
        "trials": trials,
        "trials_passed": trials - lost.total(),
        "lost": dict(lost.most_common()),
    }


def _summary(outcome: Outcome) -> str:
    (name, (_, _, marking), *_), method, run, cost, _ = outcome

    def target(pair: tuple[float, float] | None) -> str:
        return f" ({pair[method.column]:,})" if pair else ""

    return (
        f"{name} by {method.title}: cost {decimal(cost or 0)} ({marking.target_cost}), "
        f"{run.seconds:.2f} s{target(marking.target_seconds)}, "
        f"{run.nodes or 0:,} nodes{target(marking.target_nodes)}."
    ).replace(" (", " (target ", 1)


def _entry(outcome: Outcome, fault: Fault, trials: int) -> Entry:
    trial, actions, check = outcome.trial, outcome.run.actions, fault.check
    step, valid = len(actions), actions[: -1 if check == INVALID else None]
    when = f"in {trial.name}, by {outcome.method.title}"
    keys = {"game": GAME, **write_level(trial.level), **({"actions": valid} if valid else {})}
    entry = Entry(
        area=check.area.name,
        check=check.name,
        trials=trials,
        when=f"{when}, at step {step}" if check.area == SOLVED and step else when,
        step=step,
        actions=actions,
        said=fault.said,
        truth=fault.truth,
        explanation=check.rule,
        world=write_map(trial.level.board, trial.level.start),
        scenario=format_yaml(keys),
    )
    if check.name == NOT_LEAST.name:
        entry["step"], entry["best"] = first_waste(trial, actions)
        entry["when"] += f", at step {entry['step']}: the first that no least plan takes"
    return entry


RUBRIC = Rubric(
    AREAS,
    "A map is drawn as in the course's level files. Cells are (row,column), from (0,0) at the top "
    "left, and steps count from 1.",
    BeeExam,
    {check.name: check.is_advice for check in CHECKS},
    {METHOD: (BOTH, UCS, ASTAR)},
    adds_worlds=True,
)
