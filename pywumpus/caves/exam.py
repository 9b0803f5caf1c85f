"""From an agent to its marks.

An area earns its weight times the share of its trials that the agent passes, rounded down to a
tenth. The trials and the total are the same for every agent.

- A game earns marks only if there is gold that plain deductions reach, so an agent that does
  nothing earns none. Every other random world is drawn until it has some. The other games, and the
  plans that a Prolog `explore` is given to test, can only show failures.
- The standard trials leave out games that only a subtle deduction can finish.
- A failure that shows only in trials that were not made for its area costs one trial of that area.
- An unsafe or unfinished game earns nothing in `home` either, and a reset trial earns nothing if
  the agent loses track of its pose anyway.
- After two timeouts, further trials of that kind are lost without being run.
"""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from math import inf
from random import Random
from typing import Any, NamedTuple, cast

from pywumpus.caves.checks import (
    Episode,
    InitialState,
    Policy,
    breakdown_fault,
    holds_hazard,
    plain_ground,
)
from pywumpus.caves.grid import ARROWS, Cell, Pose, neighbours
from pywumpus.caves.planner import RouteSearch
from pywumpus.caves.proofs import explain_cell
from pywumpus.caves.reasoner import CaveReasoner
from pywumpus.caves.trials import (
    AREAS,
    BASELESS_HAZARD,
    BELIEFS,
    CHECKS,
    HABITS,
    HOME,
    INFERENCE,
    MAPPING,
    NO_BELIEFS,
    PATHS,
    PORTAL,
    REBIRTH,
    RESETS,
    SUBTLE_HAZARD,
    Fault,
    Finding,
    Habits,
    Keys,
    Topic,
    Trial,
    departures,
    drawn_out,
    facing_north,
    painted,
    scenario_of,
    starting_at,
    symbols,
    without_lines,
    world_of,
)
from pywumpus.caves.vocabulary import (
    CONFOUNDED,
    FORWARD,
    GLITTER,
    LEFT,
    PICKUP,
    RIGHT,
    SHOOT,
    STENCH,
    Cave,
)
from pywumpus.caves.world import FLOOR, WALL, CaveWorld
from pywumpus.core.agent import Agent, AgentHandle, make_handle, stream
from pywumpus.core.errors import InputError
from pywumpus.core.limits import TIMEOUT, AgentFailure
from pywumpus.core.text import SCENARIOS
from pywumpus.core.wording import names
from pywumpus.core.yaml import format_yaml
from pywumpus.engine.marks import Area, Assessment, Entry, Exam, Mark, Rubric, Terms, smallest
from pywumpus.engine.referee import Match
from pywumpus.engine.scenario import Scenario
from pywumpus.logic.solver import OutOfTime
from pywumpus.outside.agent import one_line
from pywumpus.outside.host import TRACEBACK

# The trials of one grading: designed, seeded at random, or from the user's own scenarios.

_ACTIONS = {"f": FORWARD, "l": LEFT, "r": RIGHT, "p": PICKUP, "s": SHOOT}  # As scripts spell them.

# The inner rows of each world, north first.
_ROOM = "..... ..#.. ..... .^..."
_COINS = "..G.. ..... G.... >G..."
_LAIR = "..... ..W.. ..... .^..."
_PORTALS = "..O.. O.... ..... .^..O"
_BOTH = ".O... ..W.. ..... .^.G."
_SCREENED = ".W... .#... .O... .^..."
_CORRIDORS = "G.#.. .##.# ...#G ^#..."
_CORNERED = "G.... ..... O.... ^W..."
_BYPASS = "G.... ..... ..W.. >...O"
_ISLAND = "G...G ..O.. ..... ..^.."
_TRAPDOOR = "G..... ...... ...... ...... .^..G. .O...."

_RECIPES = (
    {"reachable": True},
    {"width": 8, "height": 7, "walls": 4, "portals": 2, "coins": 2, "reachable": True},
    {"walls": 2, "coins": 2},
)
_WALK = 40
_MOST_DRAWS = 1000

# The designed trials in which each habit shows. No other shows while the opening is wrong.
_ALL_ROUND = ("two stenches and a kill", "tingles", "death after a miss", "past both hazards")
_PROBES = {
    "opening": _ALL_ROUND,
    "solutions": _ALL_ROUND,
    "portal": ("a portal after a bump", "a portal after a kill", "play after a portal"),
    "pickup": ("coins", "past both hazards"),
    "bump": ("tingles", "past both hazards"),
}


def designed_trials() -> Iterator[Trial]:
    beliefs, play = (MAPPING, INFERENCE), (PATHS, HOME)
    yield _trial("turns", _ROOM, (MAPPING,), "llllrrrrlrrl")
    for name, rows, script in (
        ("round a wall", _ROOM, "ffrflffrffrfffrfffffrf"),
        ("coins", _COINS, "pfpplflfrfrfflfpllf"),
        ("two stenches and a kill", _LAIR, "ffllflflsfflf"),
        ("a miss", _LAIR, "ffsrsrflfl"),
        ("tingles", _PORTALS, "ffrffrffrff"),
        ("both hazards", _BOTH, "ffrsfrflf"),
        ("a shot through a wall", _SCREENED, "srflffflf"),
    ):
        yield _trial(name, rows, beliefs, script)
    for name, rows in (
        ("coins in the open", _COINS),
        ("corridors", _CORRIDORS),
        ("no safe step", _CORNERED),
        ("past both hazards", _BYPASS),
        ("round a portal", _ISLAND),
    ):
        yield _credited(_trial(name, rows, play, plays=True))
    # Only Prolog can be offered a plan, and refusing every one passes, so these earn nothing.
    yield _trial("plans beside the wumpus", _LAIR, (), "ffr", offers_plans=True)
    yield _trial("plans beside a portal", _PORTALS, (), "ff", offers_plans=True)

    yield _trial("a portal after a bump", _BOTH, (PORTAL,), "lffrrflfffrl")
    yield _trial("a portal after a kill", _BOTH, (PORTAL,), "ffrslfrl")
    yield _trial("a portal after a glitter", _TRAPDOOR, (PORTAL,), "rfffllffflfrl")
    yield _trial("play after a portal", _TRAPDOOR, (PORTAL,), "fffrfrfffrflf", plays=True)

    yield _trial("death after a miss", _BOTH, (REBIRTH,), "rffsfflfflff", twice=True)
    yield _trial("a new game after a kill", _BOTH, (REBIRTH,), "rffplfflsf", twice=True)
    yield _trial("play in a second game", _BYPASS, (REBIRTH,), plays=True, twice=True)


def probe_trials() -> dict[str, list[Trial]]:
    """Return the trials that decide each habit of a Prolog agent, whatever it is graded on."""
    designed = {trial.name: trial for trial in designed_trials()}
    return {habit: [designed[name] for name in names] for habit, names in _PROBES.items()}


def _trial(name: str, rows: str, areas: tuple[Area, ...], script: str = "", **parts: bool) -> Trial:
    inner = [f"#{row}#\n" for row in rows.split()]
    edge = "#" * len(inner[0].strip()) + "\n"
    keys = {"version": 1, "game": "wumpus2", "map": "".join([edge, *inner, edge])}
    return Trial(name, keys, areas, tuple(_ACTIONS[letter] for letter in script), **parts)


def standard_trials(
    cave: Cave, seed: int, worlds: int, recipe: Mapping[str, Any] | None = None
) -> list[Trial]:
    chance = stream(seed, "grading")
    if not cave.has_portals:
        return [_random_game(cave, number, recipe or {}, chance) for number in range(1, 1 + worlds)]
    trials = list(designed_trials())
    for index in range(worlds):
        play = _random_game(cave, index + 1, recipe or _RECIPES[index % len(_RECIPES)], chance)
        trials += [play, *_random_walks(play.name, play.keys, chance, index)]
    return [trial for trial in trials if is_fair(trial)]


def is_fair(trial: Trial) -> bool:
    """Tell whether the agent can finish a trial without subtle deductions, which are advice."""
    if not trial.plays:
        return True
    world = _after_script(trial)
    beyond = world.things[GLITTER] - plain_ground(world, world.pose.cell)
    return not beyond or beyond.isdisjoint(InitialState(world).reachable_gold())


def _after_script(trial: Trial) -> CaveWorld:
    world = world_of(scenario_of(trial.keys))
    for action in trial.script:
        world.step(action)
    return world


def _has_work(world: CaveWorld) -> bool:
    """Tell whether an agent that did nothing from here on would leave its game unfinished."""
    return not world.things[GLITTER].isdisjoint(plain_ground(world, world.pose.cell))


def _credited(trial: Trial) -> Trial:
    """A game with nothing to do can show a failure, but earns no marks."""
    return trial if _has_work(_after_script(trial)) else replace(trial, areas=())


def scenario_trials(scenario: Scenario) -> Iterator[Trial]:
    """Yield every trial that a scenario allows, so that a counterexample's file replays it."""
    name, keys, is_lab = scenario.name, drawn_out(scenario), world_of(scenario).cave.has_portals
    yield _credited(Trial(name, keys, (PATHS, HOME, *[REBIRTH] * is_lab), plays=True, twice=is_lab))
    if not is_lab:
        return
    script = tuple(action for sequence in scenario.script or () for action in sequence)
    landings = list(_landings(world_of(scenario), script))
    yield Trial(name, keys, (MAPPING, INFERENCE, REBIRTH), script, twice=True)
    yield Trial(name, keys, (), script, offers_plans=True)
    if landings:
        yield _credited(Trial(name, keys, (PORTAL,), script[: landings[0]], plays=True))


def _landings(world: CaveWorld, script: tuple[str, ...]) -> Iterator[int]:
    for step, action in enumerate(script, 1):
        if world.outcome is None:
            world.step(action)
            if world.percept[CONFOUNDED]:
                yield step


def _random_game(cave: Cave, number: int, recipe: Mapping[str, Any], chance: Random) -> Trial:
    for _ in range(_MOST_DRAWS):
        seed = chance.randrange(10**6)
        keys = drawn_out(scenario_of({"game": cave.name, "seed": seed, "generate": dict(recipe)}))
        trial = _credited(Trial(f"random world {number}", keys, (PATHS, HOME), plays=True))
        # Every other world must earn marks. The rest show what the agent does when it is stuck.
        if (trial.areas or number % 2 == 0) and is_fair(trial):
            return trial
    cause = f"none of {_MOST_DRAWS:,} random worlds has gold that plain deductions reach"
    raise InputError(cause, "Give 'generate' more gold, or fewer hazards.")


def _random_walks(name: str, keys: Keys, chance: Random, index: int) -> Iterator[Trial]:
    scenario = scenario_of(keys)
    yield Trial(name, keys, (MAPPING, INFERENCE), _wander(world_of(scenario), chance, _WALK))

    world = world_of(scenario)
    script = _wander(world, chance, _WALK // 3)
    if index % 2:
        script += _walk_into(world, {world.wumpus} if world.wumpus else ())
        yield Trial(name, keys, (REBIRTH,), script, twice=True)
    elif fall := _walk_into(world, world.layout.traps):
        plays = index % 4 == 0 and _has_work(world)
        script += fall + (() if plays else _wander(world, chance, _WALK // 3))
        yield Trial(name, keys, (PORTAL,), script, plays=plays)


def _wander(world: CaveWorld, chance: Random, length: int) -> tuple[str, ...]:
    """Walk at random, into walls but not into hazards."""
    actions = []
    for _ in range(length):
        ahead = world.pose.ahead()
        weights = {
            FORWARD: 0 if holds_hazard(world, ahead) else 30 if world.layout.is_floor(ahead) else 6,
            LEFT: 6,
            RIGHT: 6,
            PICKUP: 15 if world.percept[GLITTER] else 0.5,
            SHOOT: 3 if world.percept[STENCH] else 0.2,
        }
        actions += chance.choices(list(weights), list(weights.values()))
        world.step(actions[-1])
    return tuple(actions)


def _walk_into(world: CaveWorld, goals: Container[Cell]) -> tuple[str, ...]:
    """Walk into the nearest of `goals`; or nowhere, if the way is barred."""
    cells = (cell for row in world.layout.rows() for cell in row)
    floor = {
        cell for cell in cells if world.layout.is_floor(cell) and not holds_hazard(world, cell)
    }
    search = RouteSearch(world.pose, floor, goals)
    try:
        actions = search.actions_to(search.nearest(lambda state: state[0] in goals))
    except ValueError:
        return ()
    for action in actions:
        world.step(action)
    return tuple(actions)


# Putting an agent through trials, and laying each fault at the right door.
#
# A fault after a portal, or in a second game, is blamed on that reset only if the agent does not
# also show it without the reset.

_LAUNCH_EFFORT = 400  # A new process takes about as long as so many actions.
_TIMEOUT_EFFORT = 10**6
_PROBE_TIME = (
    0.1  # Of the time limit, so that an agent that hangs is not waited for again and again.
)
_MOST_PROBE_TIMEOUTS = 4


class Outcome(NamedTuple):
    """What came of one trial."""

    findings: list[Finding]
    lost: dict[Area, Topic]  # Where the trial earns nothing, and for which failure.
    has_timed_out: bool = False

    @property
    def failed_topics(self) -> set[Topic]:
        return {finding.topic for finding in self.findings if not finding.is_advice}


class Examiner:
    """Keeps one agent for game after game, until it is seen to carry something over."""

    def __init__(self, make_agent: Callable[[], Agent], policy: Policy, forced: Habits) -> None:
        self.policy = policy
        self._forced = forced
        self.effort = 0  # Work so far, in actions: a clock would make reports differ.
        self.notes: dict[str, str] = {}
        self.carries_over = False
        self.takes_plans = False
        self._make_agent = make_agent
        self._agent: AgentHandle | None = None
        self._confirmed: set[Topic] = set()

    def meet(self, trial: Trial) -> None:
        """Start the agent, or raise `AgentFailure`, and see whether it reports beliefs."""
        scenario, agent = scenario_of(trial.keys), self._new_agent()
        world = world_of(scenario)
        agent.start(scenario.game.name, dict(world.percept), dict(world.rules), 0)
        guesses = {line for h in HABITS for c in HABITS[h] for line in departures({h: c})}
        self.notes |= {remark: remark for remark in agent.remarks if remark not in guesses}
        self.takes_plans = agent.is_prolog and bool(agent.habits)  # Only in the lab's terms.
        try:
            reads_beliefs = self.policy.reads_beliefs and bool(agent.beliefs())
        except AgentFailure:  # The trials will meet it again, and give an example.
            reads_beliefs = True
        self.policy = self.policy._replace(reads_beliefs=reads_beliefs)

    def choose_habits(
        self, probes: Mapping[str, Sequence[Trial]], weights: Mapping[Area, int]
    ) -> None:
        """Call a Prolog agent in the way that loses it the least in each habit's probes."""
        agent = cast(AgentHandle, self._agent)
        outcomes: dict[tuple[str, ...], Outcome] = {}

        def loss(habits: dict[str, str], trials: Sequence[Trial], bound: float = inf) -> float:
            counts = Counter(area for trial in trials for area in trial.areas)
            total = 0.0
            for trial in trials:
                key = trial.name, *habits.values()
                if key not in outcomes:
                    hangs = sum(outcome.has_timed_out for outcome in outcomes.values())
                    if total >= bound or hangs >= _MOST_PROBE_TIMEOUTS:
                        return inf
                    agent.habits = habits
                    outcomes[key] = self.attempt(trial, afresh=True)
                total += sum(weights[a] / counts[a] for a in trial.areas if a in outcomes[key].lost)
            return total

        limit, agent.seconds = agent.seconds, agent.seconds * _PROBE_TIME
        best = agent.habits
        for habit, every in probes.items():
            # Without beliefs, a led walk shows nothing however the agent is called.
            trials = [trial for trial in every if trial.plays or self.policy.reads_beliefs]
            for choice in () if habit in self._forced else HABITS[habit]:
                least, other = loss(best, trials), best | {habit: choice}
                if least and loss(other, trials, least) < least:
                    best = other
        agent.habits, agent.seconds = best, limit
        chosen = {habit: choice for habit, choice in best.items() if habit not in self._forced}
        for line in departures(chosen) + departures(self._forced, "As the instructor asks"):
            self.notes[line] = line

    def examine(self, trial: Trial) -> Outcome:
        """Return what a trial finds. A new kind of failure must also show in a new agent."""
        outcome = self.attempt(trial)
        is_new = not outcome.failed_topics <= self._confirmed
        if is_new and not (self.carries_over or outcome.has_timed_out):
            used, outcome = outcome, self.attempt(trial, afresh=True)
            self.carries_over = used.failed_topics != outcome.failed_topics
            self.carries_over |= any(f.area is REBIRTH for f in outcome.findings)
        self._confirmed |= outcome.failed_topics
        return outcome

    def attempt(self, trial: Trial, afresh: bool = False) -> Outcome:
        first = self._run(trial, afresh or self.carries_over)
        episodes = [first]
        second_thoughts: list[Finding] = []
        if trial.twice and not first.breakdown:
            # A driver may well reset an agent twice: after a death, and before its next test.
            self._run(replace(trial, script=(), plays=False), afresh=False)
            episodes.append(self._run(trial, afresh=False))
            second_thoughts = _new_failures(episodes[-1], first)[:1]
        findings = self._blame_portals(first, afresh or self.carries_over)
        findings += [replace(finding, area=REBIRTH) for finding in second_thoughts]

        kinds = [episode.breakdown.kind for episode in episodes if episode.breakdown]
        failures = [finding for finding in findings if not finding.is_advice]
        # A reset earns marks only where the agent has shown that it had something to forget.
        has_shown_a_map = self.policy.reads_beliefs and FORWARD in first.actions
        lost = {finding.area: finding.topic for finding in reversed(failures)}
        for finding in failures:
            check = finding.fault.check
            spoiled = () if finding.area in RESETS else check.spoils
            spoiled += () if has_shown_a_map else tuple(RESETS)
            for area in trial.areas:
                if area in spoiled or check.name in kinds:
                    lost.setdefault(area, finding.topic)
        return Outcome(findings, lost, TIMEOUT in kinds)

    def close(self) -> None:
        if self._agent is not None:
            self._agent.close()

    def _blame_portals(self, episode: Episode, afresh: bool) -> list[Finding]:
        findings: list[Finding] = []
        controls: dict[int, Episode] = {}
        for finding in episode.findings.values():
            if finding.landing and not finding.is_advice:
                step, keys = finding.landing
                if step not in controls:
                    trial = replace(finding.trial, keys=keys, script=finding.trial.script[step:])
                    controls[step] = self._run(trial, afresh)
                if not any(_is_alike(finding, f) for f in controls[step].findings.values()):
                    if all(earlier.area is not PORTAL for earlier in findings):
                        findings.append(replace(finding, area=PORTAL))
                    continue
            findings.append(finding)
        return findings

    def _run(self, trial: Trial, afresh: bool) -> Episode:
        agent = self._new_agent() if afresh or self._agent is None else self._agent
        episode = Episode(agent, trial, self.policy)
        self.effort += 10 + len(episode.actions)
        if episode.breakdown:
            self.effort += _TIMEOUT_EFFORT if episode.breakdown.kind == TIMEOUT else _LAUNCH_EFFORT
        return episode

    def _new_agent(self) -> AgentHandle:
        agent = self._agent
        if agent is not None:
            agent.renew()
            if agent.is_outside and not agent.is_prolog:
                self.effort += _LAUNCH_EFFORT
            return agent
        agent = self._agent = make_handle(self._make_agent)
        agent.listener = self._note_print
        agent.habits = dict(self._forced)
        return agent

    def _note_print(self, printed: bytes) -> None:
        if printed.strip() and not printed.startswith(TRACEBACK.encode()):
            words = one_line(printed.split()[0].decode(errors="replace"), longest=40)
            self.notes.setdefault("print", f"The agent prints, starting with {words!r}.")


def _is_alike(finding: Finding, other: Finding) -> bool:
    """Beliefs must repeat exactly. Play may rightly take another course after a portal."""
    if finding.area in BELIEFS:
        return finding.fault.check == other.fault.check
    return finding.area is other.area and not other.is_advice


def _new_failures(second: Episode, first: Episode) -> list[Finding]:
    return [
        finding
        for name, finding in second.findings.items()
        if not finding.is_advice
        and (name not in first.findings or finding.step < first.findings[name].step)
    ]


# A counterexample: made small, explained, and with a scenario that replays it.

EFFORT = 2500  # For one finding, in the examiner's units.

_NOT_DRAWN = ("version", "game", "seed")


def shrink(examiner: Examiner, finding: Finding) -> Finding:
    """Return the smallest finding on the same topic that turns up within `EFFORT`."""
    limit = examiner.effort + EFFORT
    best = smallest(
        finding,
        lambda found: filter(None, map(_tidied, _candidates(found))),
        lambda trial: _again(examiner, trial, finding),
        lambda: examiner.effort < limit,
    )
    if best is finding or examiner.carries_over:
        return best
    return _again(examiner, best.trial, finding, afresh=True) or finding  # It must replay.


def _again(examiner: Examiner, trial: Trial, like: Finding, afresh: bool = False) -> Finding | None:
    findings = examiner.attempt(trial, afresh).findings
    return next((finding for finding in findings if finding.topic == like.topic), None)


def _tidied(trial: Trial) -> Trial | None:
    """Return the trial with its world drawn plainly, or None if the course has no such world."""
    try:
        scenario = scenario_of(trial.keys)
        if scenario.game.remarks(scenario.world()):
            return None
    except InputError:
        return None
    return replace(trial, keys=drawn_out(scenario))


def _candidates(finding: Finding) -> Iterator[Trial]:
    """Yield simpler trials, the boldest first."""
    trial = replace(finding.trial, twice=finding.area is REBIRTH)
    if not trial.twice:
        trial = replace(trial, script=trial.script[: len(finding.actions)])
        if finding.fault.check.area in BELIEFS:
            trial = replace(trial, script=finding.actions, plays=False)
    poses = _poses(trial.keys, finding.actions if not trial.twice else trial.script)
    near = {cell for pose in poses for cell in (pose.cell, *neighbours(pose.cell))}
    things = [cell for cell, symbol in symbols(trial.keys) if symbol not in FLOOR + ARROWS]

    def within(worlds: Iterable[Keys]) -> Iterator[Trial]:
        return (replace(trial, keys=keys) for keys in worlds)

    if trial.plays:
        yield from within(_walled_up(trial.keys))
    # A game can start at most places along the way, and leave out what came before.
    for step in _halving(len(poses) - 1):
        keys = starting_at(trial.keys, poses[step])
        yield replace(trial, keys=keys, script=trial.script[step:])
    if not trial.plays:  # Play begins at the start or at a landing, so that a file replays it.
        yield from (replace(trial, script=script) for script in _shorter(trial.script))
        yield from within([painted(trial.keys, set(things) - near)])
    yield from within(without_lines(trial.keys))
    yield from within([facing_north(trial.keys, poses[0].facing)])
    yield from within(painted(trial.keys, [cell]) for cell in things)


def _poses(keys: Keys, actions: tuple[str, ...]) -> list[Pose]:
    """Return the pose before each action and after the last, as far as the first portal."""
    world = world_of(scenario_of(keys))
    poses = [world.pose]
    for action in actions:
        world.step(action)
        if world.outcome is not None or world.percept.get(CONFOUNDED):
            break
        poses.append(world.pose)
    return poses


def _halving(last: int) -> list[int]:
    """Return steps from `last` down to 1, with ever larger gaps."""
    steps = [last + 1 - 2**power for power in range(last.bit_length())]
    return list(dict.fromkeys([*steps, 1])) if last else []


def _shorter(script: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    lengths = {len(script) >> halvings for halvings in range(len(script).bit_length())}
    for length in sorted({*lengths, 2, 3}, reverse=True):
        for start in range(0, len(script) - length + 1, max(1, length // 2)):
            yield script[:start] + script[start + length :]


def _walled_up(keys: Keys) -> Iterator[Keys]:
    """Yield the world with ever smaller runs of floor filled in: less ground, a shorter game."""
    floor = [cell for cell, symbol in symbols(keys) if symbol == FLOOR]
    for halvings in range(min(3, len(floor).bit_length())):
        length = len(floor) >> halvings
        for start in range(0, len(floor), length):
            yield painted(keys, floor[start : start + length], WALL)


def describe(finding: Finding, trials: int) -> Entry:
    """Return one entry of a report. `trials` is how many showed the same."""
    fault, trial = finding.fault, finding.trial
    is_second_game = finding.area is REBIRTH
    # Both games of a trial are the same, and the first must be played to its end.
    actions = trial.script if is_second_game and not trial.plays else finding.actions
    when = f"after step {finding.step}" if finding.step else "at the start"
    when += " of a second game" * is_second_game
    reasons = [fault.check.rule, *_deduction(finding), RESETS.get(finding.area, "")]
    description = f"The agent fails '{fault.check.name}' {when}."
    script = {"actions": list(actions)} if actions else {}
    return {
        "area": finding.area.name,
        "check": fault.check.name,
        "trials": trials,
        "when": when,
        "step": finding.step,
        "actions": list(actions),
        "said": fault.said,
        "truth": fault.truth,
        "explanation": " ".join(filter(None, reasons)),
        "world": format_yaml({k: v for k, v in trial.keys.items() if k not in _NOT_DRAWN}),
        "scenario": format_yaml({**trial.keys, "description": description, **script}),
    }


def _deduction(finding: Finding) -> list[str]:
    """Return the reasoner's account of the cell in question."""
    if finding.fault.cell is None:
        return []
    reasoner = _reasoner_at(finding)
    with suppress(OutOfTime):
        account = explain_cell(reasoner.base, reasoner.history.step, finding.fault.cell)
        steps = sorted([*account["given"], *account["observations"]], key=lambda i: i["step"])
        evidence = "; ".join(f"{item['text']} (step {item['step']})" for item in steps)
        if not account["worlds"]:
            return [account["summary"], f"Evidence: {evidence}." if evidence else ""]
        if finding.fault.check.name in (SUBTLE_HAZARD.name, BASELESS_HAZARD.name):
            return []  # The cell is in doubt for the other hazard, which is beside the point.
        harmful, cave = account["worlds"][0], reasoner.cave
        hazards = [
            f"{noun} at {names((x, y) for x, y in harmful[term])}"
            for term, noun in (("wumpus", "the wumpus"), (cave.trap_term, f"a {cave.trap}"))
            if harmful[term]
        ]
        return [f"A world with {' and '.join(hazards)} fits every percept so far."]
    return []


def _reasoner_at(finding: Finding) -> CaveReasoner:
    world = world_of(scenario_of(finding.trial.keys))
    reasoner = CaveReasoner.start(world.cave, world.percept, world.rules)
    for action in finding.actions[: finding.step]:
        world.step(action)
        reasoner.observe(action, world.percept)
    return reasoner


# From an agent to its marks.

LAB_WORLDS = 12
PIT_WORLDS = 40  # Many have no safe first step, and are soon over.

_LONGEST_PRINTOUT = 600  # For an agent that never stops.
_MOST_TIMEOUTS = 2  # In led trials, and again in play; the rest are then lost without the wait.
_STARTERS = {
    "wumpus2": {"prolog": "Agent.pl", "python": "starter_agent.py"},
    "gun-cave": {"prolog": "gun_agent.pl"},
}

Results = Sequence[tuple[Trial, Outcome]]


def cave_rubric(cave: Cave) -> Rubric:
    key = "On a map, ^ > v < is the agent at its start, W the wumpus, G gold, and "
    key += f"{cave.trap_symbol} a {cave.trap}. Cells are given in the agent's own coordinates"
    origin = ": its start or landing is (0,0), y runs the way it faced there, and x to its right"
    is_lab = cave.has_portals
    areas = AREAS if is_lab else (PATHS, HOME)
    return Rubric(
        areas,
        f"{key}{origin * is_lab}.",
        partial(CaveExam, cave),
        {check.name: check.is_advice for check in CHECKS if check.area in areas},
        {habit: list(choices) for habit, choices in HABITS.items() if is_lab},
        {word: SCENARIOS / "starters" / f for word, f in _STARTERS.get(cave.name, {}).items()},
    )


class CaveExam(Exam):
    """Led walks and games of the agent's own, in designed worlds and in random ones."""

    def __init__(self, cave: Cave, terms: Terms) -> None:
        self._weights = {area: terms.weights.get(area.name, area.weight) for area in AREAS}
        self._habits = terms.habits
        self._policy = Policy(
            cave.has_portals and any(self._weights[area] for area in BELIEFS),
            # The scores of the caves with pits reward a good gamble, and the lab's marks do not.
            not cave.has_portals if terms.gambles is None else terms.gambles,
            terms.is_advice,
        )
        worlds = terms.worlds
        if worlds is None:
            worlds = LAB_WORLDS if cave.has_portals else PIT_WORLDS
        given = (scenario_of(keys, name) for name, keys in terms.scenarios)
        trials = [trial for scenario in given for trial in scenario_trials(scenario)]
        trials = trials or standard_trials(cave, terms.seed, worlds, terms.recipe)
        if not trials:
            raise InputError(f"{cave.name} has only random worlds", "Ask for at least one.")
        # Led walks show only beliefs.
        self.trials = [t for t in trials if self._policy.reads_beliefs or t.plays or t.offers_plans]

    def printout(self, name: str, agent: Agent) -> Iterator[str]:
        """Yield each led walk, and each game that is played from the start."""
        trials = [t for t in self.trials if bool(t.script) != t.plays and not t.offers_plans]
        for number, trial in enumerate(trials, 1):
            script, limit = (None, _LONGEST_PRINTOUT) if trial.plays else ([trial.script], None)
            match = Match(scenario_of(trial.keys), agent, name, script=script, max_steps=limit)
            first, *rest = match.printout()
            areas = ", ".join(area.title.lower() for area in trial.areas) or "no marks"
            yield from (f"=== Trial {number}: {trial.name} ({areas}) ===", "", first, *rest, "")

    def grade(self, make: Callable[[], Agent]) -> Assessment:
        with closing(Examiner(make, self._policy, self._habits)) as examiner:
            first = self.trials[0]
            try:
                examiner.meet(first)
            except AgentFailure as failure:
                fault = breakdown_fault(failure, (*first.areas, PATHS)[0])
                results = [(trial, _forfeited(trial, fault)) for trial in self.trials]
                return self._assess(examiner, results, shrinks=False)
            if examiner.takes_plans:
                examiner.choose_habits(probe_trials(), self._weights)
            return self._assess(examiner, self._examine(examiner), shrinks=True)

    def _examine(self, examiner: Examiner) -> Results:
        results = []
        timeouts: dict[tuple[bool, bool], list[Topic]] = {}
        terms = "current(X,Y,D), hasarrow or any map term"
        said = f"It does not define {terms}." if examiner.takes_plans else "It reports no beliefs."
        silence = Fault(NO_BELIEFS, said, "It is at (0,0), facing rnorth.")
        for trial in self.trials:
            hangs = timeouts.setdefault((trial.plays, trial.offers_plans), [])
            if trial.offers_plans and not examiner.takes_plans:
                continue
            if not (examiner.policy.reads_beliefs or trial.plays or trial.offers_plans):
                outcome = _forfeited(trial, silence)
            elif len(hangs) < _MOST_TIMEOUTS:
                outcome = examiner.examine(trial)
                if outcome.has_timed_out:
                    hangs.append([f for f in outcome.findings if not f.is_advice][-1].topic)
            else:
                outcome = Outcome([], dict.fromkeys(trial.areas, hangs[-1]))
                examiner.notes["timeouts"] = (
                    f"After {_MOST_TIMEOUTS} timeouts, other trials of that kind were not run, "
                    "and earn nothing."
                )
            results.append((trial, outcome))
        return results

    def _assess(self, examiner: Examiner, results: Results, shrinks: bool) -> Assessment:
        topics: dict[Topic, list[Finding]] = {}
        for _, outcome in results:
            for finding in outcome.findings:
                topics.setdefault(finding.topic, []).append(finding)
        failures: list[Entry] = []
        advice: list[Entry] = []
        labels: dict[Topic, str] = {}
        for findings in sorted(topics.values(), key=lambda f: AREAS.index(f[0].area)):
            example = min(findings, key=lambda finding: finding.size)
            if shrinks and not example.is_advice and example.fault.check != NO_BELIEFS:
                example = shrink(examiner, example)
            (advice if example.is_advice else failures).append(describe(example, len(findings)))
            labels[example.topic] = f"{example.area.name}:{example.fault.check.name}"
        marks = [_mark(area, weight, results, labels) for area, weight in self._weights.items()]
        if examiner.carries_over:
            examiner.notes["memory"] = (
                "The agent's answers depend on earlier games, so it was loaded anew for each trial."
            )
        return {
            "areas": [mark for mark in marks if mark["trials"] and mark["max_score"]],
            "failures": failures,
            "advice": advice,
            "notes": list(examiner.notes.values()),
        }


def _forfeited(trial: Trial, fault: Fault) -> Outcome:
    """Return the outcome of a trial that the agent cannot even begin."""
    finding = Finding(trial, fault, fault.check.area, (), 0)
    return Outcome([finding], dict.fromkeys(trial.areas, finding.topic))


def _mark(area: Area, weight: int, results: Results, labels: dict[Topic, str]) -> Mark:
    trials = sum(area in trial.areas for trial, _ in results)
    losses = [(trial, outcome.lost[area]) for trial, outcome in results if area in outcome.lost]
    own = [topic for trial, topic in losses if area in trial.areas]
    # A failure that shows only in other trials is not free, but must not add to the trials.
    paid = {topic for trial, o in results if area in trial.areas for topic in o.failed_topics}
    elsewhere = dict.fromkeys(topic for _, topic in losses if topic not in {*own, *paid})
    lost = Counter(labels[topic] for topic in [*own, *elsewhere][:trials])
    passed = trials - lost.total()
    return {
        "area": area.name,
        "title": area.title,
        # Rounded down, so that one lost trial in hundreds is not full marks.
        "score": 10 * weight * passed // max(1, trials) / 10,
        "max_score": weight,
        "trials": trials,
        "trials_passed": passed,
        "lost": dict(lost.most_common()),
    }
