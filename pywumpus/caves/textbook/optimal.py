"""The agent that plays best, and the regret of any other play."""

import hashlib
import logging
import os
import pickle
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from functools import cache, partial
from pathlib import Path

from platformdirs import user_cache_dir

from pywumpus.caves.grid import COMPASS
from pywumpus.caves.odds import Prior
from pywumpus.caves.planner import Plan, PlanningAgent
from pywumpus.caves.textbook.expectimax import (
    FIRST_POSE,
    HIDDEN,
    START,
    BeliefState,
    Expectimax,
    Model,
    Option,
    Problem,
)
from pywumpus.caves.textbook.world import CAVE, EXHAUSTED, TextbookWorld, stakes
from pywumpus.caves.vocabulary import CLIMB, FORWARD, LEFT, PICKUP, RIGHT, SHOOT, read_span
from pywumpus.caves.world import Layout
from pywumpus.core.agent import TRIES, Percept, Rules
from pywumpus.core.caches import cached
from pywumpus.core.errors import InputError
from pywumpus.core.text import write_bytes
from pywumpus.core.wording import name
from pywumpus.engine.priors import Critic, Mistake, Review, points, regret_assumes

# Solved caves, kept in the user's cache folder so that each is solved only once.

CACHE_VARIABLE = "PYWUMPUS_CACHE"

_QUICK = 12  # So many rooms take a second at most.
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_PICKLE_PROTOCOL = 5  # Several versions of Python may share the folder.


@cached(4)
def solved(problem: Problem) -> Expectimax:
    """Return a search that has been through the best play. A cache that fails costs only time."""
    from filelock import FileLock  # Slow to import.

    search, file = Expectimax(Model(problem)), _file(problem)
    with ExitStack() as stack:
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(f"{file}.lock"))  # Other workers wait, and then read.
        if tables := _read_if_sound(file):
            search.table, search.bounds.table = pickle.loads(tables)
            return search
        if problem.width * problem.height > _QUICK:
            logging.getLogger(__name__).warning("solving this cave for the best play, just once")
        search.opening_value()
        tables = pickle.dumps((search.table, search.bounds.table), _PICKLE_PROTOCOL)
        with suppress(InputError):
            write_bytes(file, _checksum(file, tables) + tables)
    return search


def _read_if_sound(file: Path) -> bytes | None:
    """A damaged pickle may still load, with wrong values, so the file starts with a checksum."""
    try:
        data = file.read_bytes()
    except OSError:
        return None
    checksum, tables = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
    return tables if checksum == _checksum(file, tables) else None


def _checksum(file: Path, tables: bytes) -> bytes:
    """The name counts too, so that one cave's file cannot pass for another's."""
    return hashlib.sha256(file.name.encode() + tables).digest()


def _file(problem: Problem) -> Path:
    """The name depends on the code too, so that no other version's tables are read."""
    code = Path(__file__).with_name("expectimax.py").read_bytes()
    digest = hashlib.sha256(repr((problem, code)).encode()).hexdigest()[:16]
    folder = os.environ.get(CACHE_VARIABLE) or user_cache_dir("pywumpus")
    return Path(folder, f"optimal-{problem.width}x{problem.height}-{digest}.pickle")


# Choices and their values, in words.

STOP = "stop"  # In place of an action.

_PLAIN = {LEFT: "turning left", RIGHT: "turning right", STOP: "ending without climbing out"}


class Narrator:
    """Speaks of one moment in a game."""

    def __init__(self, search: Expectimax, known: BeliefState, pose: int) -> None:
        self._search, self._known, self._pose = search, known, pose
        self._rooms, self._weight = search.model.rooms, search.model.weight(known)

    def reason(self, best: Option) -> str:
        if not self._search.model.pits(self._known.visited, self._known.breezy):
            return "The percepts contradict the rule 'pitted_rooms'. Going home."
        if not self._weight:
            return "The cave has no gold. Going home."
        doing = self._doing(best)
        return f"{doing[0].upper()}{doing[1:]} is best. {self._why([best], 'is')}"

    def mistake(self, action: str, cost: float) -> str:
        chosen, best = (self._pose, action), self._search.best(self._known, self._pose)
        did, better = self._doing(chosen), self._doing(best)
        if did == better:
            better += f" from {self._name(best[0])}"
        why = self._why([chosen, best], "was")
        return f"{did} gave away {points(cost)}; {better} was best. {why}"

    def _doing(self, option: Option) -> str:
        (pose, action), known = option, self._known
        ahead = self._rooms.ahead[pose]
        if action == FORWARD and ahead == pose:
            return "walking into the wall"
        if action == FORWARD:
            return f"{'entering' if self._is_new(ahead) else 'going back to'} {self._name(ahead)}"
        if action == SHOOT and known.is_armed:
            return f"shooting {COMPASS[pose % 4]} from {self._name(pose)}"
        if action == PICKUP and known.gold == pose // 4:
            return "picking up the gold"
        if action == CLIMB and pose // 4 == START:
            return "climbing out" if self._pose // 4 == START else "going home to climb out"
        return _PLAIN.get(action, f"{action}, which does nothing here,")

    def _why(self, options: list[Option], verb: str) -> str:
        """Return the odds of each option, and what the best play is worth."""
        model, known, facts = self._search.model, self._known, []
        for pose, action in options:
            if action == FORWARD and self._is_new(ahead := self._rooms.ahead[pose]):
                risk = 1 - model.survival(known, ahead // 4) / self._weight
                danger = f"deadly with a chance of {_percent(risk)}" if risk else "safe"
                facts.append(f"{self._name(ahead)} {verb} {danger}")
            elif action == SHOOT and known.is_armed:
                hit = (known.wumpus & self._rooms.line[pose]).bit_count() / known.wumpus.bit_count()
                facts.append(f"the chance of a hit {verb} {_percent(hit)}")
        if known.gold == HIDDEN and options[-1][1] != CLIMB:
            facts.append(f"the gold {verb} in 1 of {model.gold_places(known)} new rooms")
        value = self._search.value(known, self._pose) / self._weight
        facts.append(f"the best play {verb} worth {points(value)} from there on")
        sentence = "; ".join(dict.fromkeys(facts))
        return f"{sentence[0].upper()}{sentence[1:]}."

    def _is_new(self, pose: int) -> bool:
        return not self._known.visited >> pose // 4 & 1

    def _name(self, pose: int) -> str:
        return name(self._rooms.cells[pose // 4])


def _percent(chance: float) -> str:
    """Never round a slight chance to none, or a great one to all."""
    return f"{min(max(chance, 0.01), 0.99) if 0 < chance < 1 else chance:.0%}"


# The agent that plays best, and the rules under which it can.

MOST_ROOMS = 16


class OptimalAgent(PlanningAgent):
    """Has the best expected score of all agents that end by climbing out or dying."""

    def start(self, game: str, percept: Percept, rules: Rules, seed: int) -> None:
        problem = told_problem(rules)
        super().start(game, percept, rules, seed)
        self._search = solved(problem)
        self._known, self._pose = self._search.model.opening(percept), FIRST_POSE

    def observe(self, action: str, percept: Percept) -> None:
        super().observe(action, percept)
        follow = self._search.model.follow
        self._known, self._pose = follow(self._known, self._pose, action, percept)

    def plan(self) -> Plan:
        if self.reasoner.history.has_left:
            return Plan([], "It has climbed out.")
        search, known, pose = self._search, self._known, self._pose
        there, action = option = search.best(known, pose)
        route = search.model.rooms.route(known.visited, pose, there)
        return Plan([*route, action], Narrator(search, known, pose).reason(option))


def told_problem(rules: Rules) -> Problem:
    """Return what the agent is to solve, or raise `InputError` if it cannot."""
    remedy = "Use the agent 'rational'"
    (width, widest), (height, highest) = (read_span(rules.get(a)) for a in ("width", "height"))
    if not (width and height and (width, height) == (widest, highest)):
        cause = "the agent 'optimal' must be told the size of the cave"
        where = "in the scenario's or the rubric's rules, or as 'run --rule size=known'"
        raise InputError(cause, f"{remedy}, or give 'size: known' {where}.")
    if lack := why_unsolved(problem := problem_of(width, height, rules), rules):
        raise InputError(f"the agent 'optimal' {lack}", f"{remedy}.")
    return problem


def problem_of(width: int, height: int, rules: Rules) -> Problem:
    endless = stakes(rules)._replace(lowest_score=None, max_actions=None)
    return Problem(width, height, Prior.stated(CAVE, rules).trap, endless)


def why_unsolved(problem: Problem, rules: Rules) -> str:
    """Say what keeps the best play in `problem` from being that under the `rules`, if anything."""
    rooms, limits = problem.width * problem.height, stakes(rules)
    if rooms > MOST_ROOMS:
        size = f"{problem.width} x {problem.height}"
        return f"needs a cave of at most {MOST_ROOMS} rooms, such as 4 x 4, and this is {size}"
    if changes := CAVE.load_encodings(rules).changes:
        return f"needs the shipped rules, and does not model {', '.join(changes)}"
    if rules.get(TRIES, 1) > 1:
        return "does not model several tries at one world"
    # The model knows no limit. But a play that is best without one, and keeps to it, is still best.
    allowed = limits.actions_allowed
    if allowed(shoots=True) < (rooms + 2) * (2 * rooms + 2):  # So many walks, of so many actions.
        for shoots, length in _longest_plays(problem).items():
            if length > allowed(shoots):
                limit = "'max_actions'" if limits.max_actions else "the lowest score"
                return f"does not model {limit}, which would cut short a play of {length} actions"
    return ""


@cached()
def _longest_plays(problem: Problem) -> dict[bool, int]:
    """Return the most actions that the best play takes, by whether it shoots."""
    search: Expectimax = solved(problem)

    @cache
    def longest(known: BeliefState, pose: int) -> dict[bool, int]:
        there, action = option = search.best(known, pose)
        own = search.model.rooms.distances(known.visited, pose)[there] + 1
        lengths = {not known.is_armed or action == SHOOT: own}
        for after, next_pose in () if action == CLIMB else search.successors(known, option):
            for shoots, length in longest(after, next_pose).items():
                lengths[shoots] = max(lengths.get(shoots, 0), own + length)
        return lengths

    plays = [longest(known, FIRST_POSE) for known in search.model.openings()]
    return {shoots: max(play.get(shoots, 0) for play in plays) for shoots in set().union(*plays)}


# What each decision of a game gave away: the value before it, less the value of taking it.
#
# Luck has no part in that. In expectation the costs add up to the best score less the agent's.

_UNTOLD = "The best play is that of an agent that is told the size, and this one was not."


def critic(world: TextbookWorld) -> Critic:
    problem = problem_of(world.layout.width - 2, world.layout.height - 2, world.rules)
    if lack := why_unsolved(problem, world.rules):
        raise InputError(f"regret {lack}", "Compare agents by their scores.")
    return partial(_review, problem, world.layout, world.rules)


def _review(problem: Problem, layout: Layout, rules: Rules, actions: Sequence[str]) -> Review:
    search, world = solved(problem), TextbookWorld(layout, rules)
    model, mistakes = search.model, []
    known, pose = model.opening(world.percept), FIRST_POSE

    def judge(step: int, known: BeliefState, pose: int, action: str) -> None:
        weight = model.weight(known)
        if not weight:  # Every room is seen, and none had gold.
            return
        if action == STOP:  # Gold counts only if it was carried out.
            value = -weight * model.rooms.way_out(known.visited, pose)
        else:
            value = search.value_of(known, pose, action)
        if cost := (search.value(known, pose) - value) / weight:
            explain = partial(Narrator(search, known, pose).mistake, action, cost)
            mistakes.append(Mistake(step, cost, explain))

    for step, action in enumerate(actions, 1):
        judge(step, known, pose, action)
        world.step(action)
        known, pose = model.follow(known, pose, action, world.percept)
    if world.outcome in (None, EXHAUSTED):
        judge(len(actions) + 1, known, pose, STOP)
    is_told = (rules.get("width"), rules.get("height")) == problem[:2]
    return Review(mistakes, "" if is_told else _UNTOLD, regret_assumes(world.prior()))
