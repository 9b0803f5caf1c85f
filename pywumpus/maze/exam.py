"""From an agent to its marks in the maze."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cached_property
from math import floor, inf
from statistics import fmean
from typing import Any, NamedTuple, Self, cast

from pywumpus.core.agent import Agent, make_handle, stream
from pywumpus.core.documents import FORMAT_VERSION, Document
from pywumpus.core.errors import InputError
from pywumpus.core.limits import KINDS, LOAD, MEMORY, OUTPUT, TIMEOUT, AgentFailure
from pywumpus.core.text import SCENARIOS
from pywumpus.core.wording import join, name
from pywumpus.core.world import STEP_LIMIT
from pywumpus.core.yaml import format_yaml
from pywumpus.engine.game import find_game
from pywumpus.engine.marks import Area, Assessment, Entry, Exam, Mark, Rubric, Terms, smallest
from pywumpus.engine.referee import Match, Result
from pywumpus.engine.scenario import Scenario
from pywumpus.maze.agents import best_haul
from pywumpus.maze.reasoner import MazeReasoner
from pywumpus.maze.rules import (
    BEAM,
    COSTS,
    EXIT,
    EXITED,
    MOVE,
    NAME,
    SENSE,
    UNFINISHED,
    Action,
    Cell,
    MazeRules,
    dollars,
    fetch,
    leave,
    neighbours,
    parse_action,
)
from pywumpus.maze.world import ENTRANCE_MARK, WALL, MazeLayout, MazeWorld, format_map

# What is graded in the maze: three areas and their checks; a maze, and what it finds.

MONEY = Area("money", "Money", 80)
EXITING = Area("exit", "Leaving by the entrance", 10)
THRIFT = Area("thrift", "Paying for nothing useless", 10)

AREAS = (MONEY, EXITING, THRIFT)
KEY = (
    "On a map, E is the entrance, # a wall, and a digit a square with its money. (0,0) is the top "
    "left; x runs east and y south."
)


class Check(NamedTuple):
    """One thing that is asked of an agent."""

    name: str
    area: Area
    rule: str
    is_advice: bool = False  # Advice costs no marks.
    forfeits: bool = False  # Whether the game then earns nothing in any area.


KNOWN_WALL = Check(
    "known-wall",
    THRIFT,
    "A refused move or beam is still charged. Remember each wall that a reading or a refusal "
    "shows; nothing lies north or west of (0,0).",
)
NOT_ADJACENT = Check(
    "not-adjacent",
    THRIFT,
    "A move goes one square north, south, west or east. Any other is refused, and still charged.",
)
BLIND_MOVES = Check(
    "blind-moves", THRIFT, "One reading shows all four sides of a square.", is_advice=True
)
NEEDLESS_SENSE = Check(
    "needless-sense", THRIFT, "A reading pays only if it can show something new.", is_advice=True
)
NEEDLESS_BEAM = Check(
    "needless-beam", THRIFT, "A beam pays only if it goes further than a move.", is_advice=True
)
LONG_WALK = Check("long-walk", THRIFT, "A beam costs the same over any distance.", is_advice=True)
MONEY_LEFT = Check(
    "money-left", THRIFT, "Money that a reading has shown is certainly there.", is_advice=True
)
EXIT_AWAY = Check(
    "exit-away",
    EXITING,
    "The exit is the square where the game began, which may be anywhere.",
    is_advice=True,
)

# What an instructor may count as a failure or as advice. Those below always fail.
CHECKS = (
    *(KNOWN_WALL, NOT_ADJACENT, BLIND_MOVES, NEEDLESS_SENSE, NEEDLESS_BEAM, LONG_WALK),
    *(MONEY_LEFT, EXIT_AWAY),
)

NEVER_EXITS = Check(
    "never-exits",
    EXITING,
    "Money counts only once the agent has gone back to the entrance, and has exited there.",
    forfeits=True,
)
NEVER_STOPS = Check(
    "never-stops",
    EXITING,
    "With nowhere new to go, the agent goes back to the entrance, and exits.",
    forfeits=True,
)
IDLE = Check("idle", MONEY, "The agent looks for money before it leaves.", forfeits=True)


def breakdown(kind: str) -> Check:
    """Return the check that an `AgentFailure` of this kind fails."""
    rule = "The agent plays every maze to its end, properly and within the limits."
    return Check(kind, EXITING, rule, forfeits=True)


class Maze(NamedTuple):
    """One trial, with its money drawn out."""

    rows: tuple[str, ...]
    seed: int  # For the sensor, and the agent's own choices.
    told: MazeRules

    @classmethod
    def of(cls, scenario: Scenario) -> Self:
        world, seed = cast(MazeWorld, scenario.world()), scenario.seed
        return cls(tuple(format_map(world.layout, world.dealt).split()), seed or 0, world.told)

    def drawing(self) -> dict[str, Any]:
        """Return the keys that a reader of a report needs."""
        rules = self.told.model_dump(exclude_defaults=True)
        return ({"rules": rules} if rules else {}) | {"map": "".join(f"{r}\n" for r in self.rows)}

    def scenario(self) -> Scenario:
        keys = {"version": FORMAT_VERSION, "game": NAME, "seed": self.seed, "keep_money": True}
        return Scenario.read("trial", find_game(NAME), Document(keys | self.drawing()))


class Finding(NamedTuple):
    """The breach of a check, with the maze and the actions that led to it."""

    check: Check
    said: str  # What the agent did.
    truth: str
    maze: Maze
    actions: tuple[str, ...]
    position: Cell

    @property
    def size(self) -> tuple[int, int, int, int]:
        """Order examples from the simplest: few squares, a small map, little money, few actions."""
        cells = "".join(self.maze.rows)
        squares = len(cells) - cells.count(WALL)
        return squares, len(cells), squares - cells.count("0"), len(self.actions)


# One game in a maze, in which each action is judged by what the agent could know.

# How long an agent may go without entering a new square. Retracing every step, with a reading in
# each square, takes under 4 actions a square.
PATIENCE, PATIENCE_A_SQUARE = 100, 6

Fault = tuple[Check, str, str]  # With what the agent did, and the truth.


class Episode:
    """Plays the game, or as far as the check named `until`, and keeps the first finding of each."""

    def __init__(
        self, agent: Agent, maze: Maze, is_advice: Mapping[str, bool], until: str = ""
    ) -> None:
        scenario = maze.scenario()
        self.maze = maze
        self.world = world = cast(MazeWorld, scenario.world())
        self.findings: dict[str, Finding] = {}
        self.breakdown = ""  # The kind of an `AgentFailure`.
        self.actions: list[str] = []
        self.spent: Counter[str] = Counter()  # By verb, or on what was "refused".
        self._is_advice = is_advice
        self._known = MazeReasoner(world.percept, world.told.model_dump())
        self._came_from = world.position
        self._refusals: Counter[Cell] = Counter()  # Of blind moves, by where they were tried from.
        self._walked = 0  # Moves in a row over empty squares, with nothing learnt.
        try:
            match = Match(scenario, agent, "")
            self.world = cast(MazeWorld, match.world)
            self._play(match, until)
        except AgentFailure as failure:
            self.breakdown = failure.kind
            self._record(breakdown(failure.kind), failure.sentences(), self._standing())

    @property
    def money(self) -> float:
        """What the game counts for. A debt is nothing, so that one bad maze costs no other."""
        has_left = self.world.outcome == EXITED and not self.breakdown
        return max(0, self.world.score) if has_left else 0

    @property
    def taken(self) -> int:
        return int(self.world.figures()["money_taken"])

    def _play(self, match: Match, until: str) -> None:
        world, news_at = self.world, 0
        patience = PATIENCE + PATIENCE_A_SQUARE * len(world.layout.squares)
        while world.outcome is None and until not in self.findings:
            action = match.agent.decide()
            if action is None:
                said = f"It stops without an exit. {match.agent.reason}".strip()
                self._record(NEVER_EXITS, said, self._standing())
                return
            if len(self.actions) >= min(news_at + patience, world.step_limit):
                said = f"It is still going after {len(self.actions)} actions."
                truth = f"It has entered no new square since step {news_at}."
                self._record(NEVER_STOPS, said, truth)
                return
            entered = len(world.been_there)
            try:
                match.act(action)
            finally:  # An action stands, though the agent breaks down on its percept.
                self.actions = match.actions
            is_new = len(world.been_there) > entered
            news_at = len(self.actions) if is_new else news_at
            self._judge(parse_action(action), is_new)

    def _judge(self, action: Action, is_new: bool) -> None:
        """The world has taken the action, and the reasoner is still as the agent was before."""
        world, known, here = self.world, self._known, self._known.position
        self.spent["refused" if world.failed else action.verb] += COSTS[action.verb]
        if action.target:
            faults = list(self._travel_faults(action.verb, action.target, is_new))
        else:
            faults = list(self._exit_faults()) if action.verb == EXIT else []
        shows_nothing = action.verb == SENSE and not any(
            known.is_unknown((x, y)) or ((x, y) in known.unvisited and self._worth((x, y)) is None)
            for view in world.percept["seen"].values()
            for x, y, _ in view
        )
        known.observe(str(action), world.percept)
        if shows_nothing and not known.discovered:
            truth = "It knew every wall and every dollar in sight already."
            faults.append((NEEDLESS_SENSE, f"It senses at {name(here)}.", truth))
        self._walked = 0 if known.discovered else self._walked
        self._came_from = here if action.target and not world.failed else world.position
        for fault in faults:
            self._record(*fault)

    def _travel_faults(self, verb: str, target: Cell, is_new: bool) -> Iterator[Fault]:
        known, here = self._known, self._known.position
        is_adjacent = target in neighbours(here)
        said = f"It pays {dollars(COSTS[verb])} to {verb} from {name(here)} to {name(target)}."
        if verb == MOVE and not is_adjacent:
            yield NOT_ADJACENT, said, "The two are not side by side, so it is refused."
        elif target in known.walls:
            yield KNOWN_WALL, said, "By its percepts, no square can be there."
        elif verb == MOVE and self.world.failed:
            self._refusals[here] += 1
            if self._refusals[here] > 1:
                truth = (
                    f"That is its second refusal there. A reading costs {dollars(COSTS[SENSE])}."
                )
                yield BLIND_MOVES, said, truth
        elif verb == BEAM and target == here:
            yield NEEDLESS_BEAM, said, "It is there already."
        elif verb == BEAM and is_adjacent:
            yield NEEDLESS_BEAM, said, f"A move there costs {dollars(COSTS[MOVE])}."
        if not self.world.failed:
            is_empty = not is_new or target == known.history.entrance
            self._walked = self._walked + 1 if verb == MOVE and is_empty else 0
            if (fare := self._walked * COSTS[MOVE]) > COSTS[BEAM]:
                said = f"It pays {dollars(fare)} to walk to {name(target)} over emptied squares."
                yield LONG_WALK, said, f"A beam there costs {dollars(COSTS[BEAM])}."

    def _exit_faults(self) -> Iterator[Fault]:
        world, known = self.world, self._known
        if world.failed:
            said = f"It tries to exit at {name(known.position)}."
            yield EXIT_AWAY, said, f"The entrance is {name(known.history.entrance)}."
            return
        said = f"It exits with {dollars(world.score)}."
        if self.spent.keys() <= {SENSE, EXIT}:
            # One that has looked, and has been shown no money, may rightly leave.
            for square in neighbours(known.history.entrance):
                amount = self._worth(square) if SENSE in self.spent else world.dealt.get(square)
                if truth := self._detour(square, amount):
                    yield IDLE, f"{said} It has not tried to go anywhere.", truth
                    return
        for square in sorted(known.unvisited):
            if truth := self._detour(square, self._worth(square)):
                yield MONEY_LEFT, said, f"{truth} It had seen that money."

    def _detour(self, square: Cell, amount: int | None) -> str:
        """Say what the last way home would have gained by way of `square`, if anything."""
        known, start = self._known, self._came_from
        there = fetch(start, square, known.squares, known.history.told)
        fare = sum(COSTS[verb] for verb, _ in there + leave(square, known.history.entrance))
        fare -= sum(COSTS[verb] for verb, _ in leave(start, known.history.entrance))
        if not (there and amount and amount > fare):
            return ""
        return f"{name(square)} holds {dollars(amount)}, and a detour costs {dollars(fare)}."

    def _worth(self, square: Cell) -> int | None:
        return self._known.verdicts[square].worth if square in self._known.unvisited else None

    def _standing(self) -> str:
        world = self.world
        place = f"It is at {name(world.position)} with {dollars(world.score)}"
        return f"{place}, and the entrance is {name(world.layout.entrance)}."

    def _record(self, check: Check, said: str, truth: str) -> None:
        if check.name not in self.findings:
            check = check._replace(is_advice=self._is_advice.get(check.name, check.is_advice))
            self.findings[check.name] = Finding(
                check, said, truth, self.maze, tuple(self.actions), self.world.position
            )


# Putting an agent through mazes, so that no game depends on the one before.

RUNAWAYS = (TIMEOUT, MEMORY, OUTPUT)  # The breakdowns that must be waited for.

_MOST_RUNAWAYS = 3  # In a row. The other mazes are then lost without the wait.
_LAUNCH_EFFORT = 300  # A new process takes about as long as so many actions.
_RUNAWAY_EFFORT = 10**6


class Examiner:
    """Keeps one agent for game after game, until it is seen to carry something over."""

    def __init__(self, make: Callable[[], Agent], is_advice: Mapping[str, bool]) -> None:
        self.effort = 0  # Work so far, in actions: a clock would make reports differ.
        self.notes: list[str] = []
        self._is_advice = is_advice
        self._agent = make_handle(make)
        self._carries_over = False

    def examine(self, mazes: Sequence[Maze]) -> list[Episode]:
        """Return a game for each maze, or as far as the agent is worth waiting for."""
        episodes = self._play_all(mazes)
        # The last game, and one with each failure, must go the same way for a new agent.
        witnesses = {"": episodes[-1]} | {
            name: episode
            for episode in episodes
            for name, finding in episode.findings.items()
            if not finding.check.is_advice
        }
        if not all(map(self._repeats, dict.fromkeys(witnesses.values()))):
            self._carries_over = True
            self.notes.append(
                "The agent played one maze in two ways, so it was loaded anew for each. Either it "
                "remembers earlier games, or it uses a clock or unseeded chance, and then its "
                "marks may vary."
            )
            episodes = self._play_all(mazes)
        if len(episodes) < len(mazes) and episodes[-1].breakdown != LOAD:
            self.notes.append(
                f"After {_MOST_RUNAWAYS} games in a row that passed a limit, the other mazes were "
                "not played, and earn nothing."
            )
        self.notes += self._agent.remarks
        return episodes

    def play(self, maze: Maze, afresh: bool = False, until: str = "") -> Episode:
        agent, afresh = self._agent, afresh or self._carries_over
        if afresh:
            agent.renew()
            if agent.is_outside and not agent.is_prolog:
                self.effort += _LAUNCH_EFFORT
        episode = Episode(agent, maze, self._is_advice, until)
        self.effort += 10 + len(episode.actions)
        if episode.breakdown:
            self.effort += _RUNAWAY_EFFORT if episode.breakdown in RUNAWAYS else _LAUNCH_EFFORT
        return episode

    def close(self) -> None:
        self._agent.close()

    def _play_all(self, mazes: Sequence[Maze]) -> list[Episode]:
        episodes, runaways = [], 0
        for maze in mazes:
            episodes.append(episode := self.play(maze))
            runaways = runaways + 1 if episode.breakdown in RUNAWAYS else 0
            if runaways == _MOST_RUNAWAYS or episode.breakdown == LOAD:
                break
        return episodes

    def _repeats(self, episode: Episode) -> bool:
        if episode.breakdown in (LOAD, *RUNAWAYS):
            return True
        again = self.play(episode.maze, afresh=True)
        return (again.actions, again.breakdown) == (episode.actions, episode.breakdown)


# A counterexample: made small, and with a scenario that replays it.

EFFORT = 3000  # For one finding, in the examiner's units.

_NUMBER = re.compile(r"(?<!line )(?<![\w-])-?\d+")

Rows = Sequence[str]


def shrink(examiner: Examiner, finding: Finding) -> Finding:
    """Return the smallest finding of the same check that turns up within `EFFORT`."""
    check, limit = finding.check, examiner.effort + EFFORT

    def again(maze: Maze, afresh: bool = False) -> Finding | None:
        found = examiner.play(maze, afresh, until=check.name).findings.get(check.name)
        return found if found and _cause(found) == _cause(finding) else None

    if check.name == LOAD:  # No maze is to blame.
        return finding._replace(maze=finding.maze._replace(rows=(f"{ENTRANCE_MARK}0",)))
    best = smallest(finding, _simpler, again, lambda: examiner.effort < limit)
    if best is finding or check.is_advice or check.name in RUNAWAYS:
        return best
    return again(best.maze, afresh=True) or finding  # It must replay.


def _cause(finding: Finding) -> str:
    """Tell one crash from another, since a smaller maze may bring on a different one."""
    is_crash = finding.check.name in KINDS and finding.check.name not in RUNAWAYS
    return _NUMBER.sub("", finding.said) if is_crash else ""


def _simpler(finding: Finding) -> Iterator[Maze]:
    """Yield simpler mazes that are in one piece if this one is."""
    is_whole = not _cut_off(finding.maze.rows)
    for rows in _sketches(finding.maze.rows, finding.position):
        if "".join(rows).count(ENTRANCE_MARK) == 1:
            kept = _painted(rows, _cut_off(rows), WALL) if is_whole else rows
            if len(_squares(kept)) > 1 and tuple(kept) != finding.maze.rows:
                yield finding.maze._replace(rows=tuple(kept))


def _sketches(rows: Rows, position: Cell) -> Iterator[Rows]:
    """Yield the boldest first, since each that breaks the agent down is slow to try."""
    squares = _squares(rows)
    entrance = _entrance(rows)
    # A game can start where the fault was, and leave out what came before.
    moved = _painted(_painted(rows, [entrance], "0"), [position], ENTRANCE_MARK)
    for power in range(len(squares).bit_length()):
        for drawing, centre in ((rows, entrance), (moved, position)):
            far = sorted(squares, key=lambda c: abs(c[0] - centre[0]) + abs(c[1] - centre[1]))
            near = _painted(drawing, set(far[1 + 2**power :]), WALL)
            yield from _trimmed(_painted(near, _cut_off(near), WALL))
    yield from _trimmed(rows)
    yield from ([*rows[:y], *rows[y + 1 :]] for y in range(len(rows)))
    yield from ([row[:x] + row[x + 1 :] for row in rows] for x in range(len(rows[0])))
    others = [square for square in squares if square != entrance]
    yield _painted(rows, set(others), "0")
    for symbol in (WALL, "0"):
        yield from (_painted(rows, [square], symbol) for square in others)


def _trimmed(rows: Rows) -> Iterator[Rows]:
    """Yield the maze without the walls around it, and then with its coordinates as they were."""
    xs, ys = zip(*_squares(rows), strict=True)
    for left, top in ((min(xs), min(ys)), (0, 0)):
        yield [row[left : max(xs) + 1] for row in rows[top : max(ys) + 1]]


def _squares(rows: Iterable[str]) -> list[Cell]:
    return [(x, y) for y, row in enumerate(rows) for x, symbol in enumerate(row) if symbol != WALL]


def _entrance(rows: Rows) -> Cell:
    return next((row.index(ENTRANCE_MARK), y) for y, row in enumerate(rows) if ENTRANCE_MARK in row)


def _cut_off(rows: Rows) -> frozenset[Cell]:
    return MazeLayout(
        len(rows[0]), len(rows), _entrance(rows), frozenset(_squares(rows)), {}
    ).cut_off()


def _painted(rows: Rows, cells: Container[Cell], symbol: str) -> Rows:
    return [
        "".join(symbol if (x, y) in cells else old for x, old in enumerate(row))
        for y, row in enumerate(rows)
    ]


def describe(finding: Finding, trials: int) -> Entry:
    """Return one entry of a report. `trials` is how many showed the same."""
    check, actions = finding.check, list(finding.actions)
    when = f"after step {len(actions)}" if actions else "at the start"
    story = {"description": f"The agent shows '{check.name}' {when}."}
    script = {"actions": actions} if actions else {}
    return {
        "area": check.area.name,
        "check": check.name,
        "trials": trials,
        "when": when,
        "step": len(actions),
        "actions": actions,
        "said": finding.said,
        "truth": finding.truth,
        "explanation": check.rule,
        "world": format_yaml(finding.maze.drawing()),
        "scenario": format_yaml({**finding.maze.scenario().document.data, **story, **script}),
    }


# From an agent to its marks in the maze.

WORLDS = 30
DEALS = 10  # For a given maze that leaves its money to chance.

_WIDTHS, _HEIGHTS = (8, 18), (5, 11)  # They vary, since the agent is not told the size.
_CONFLICTS = 5000  # For the best haul: a clock would make reports differ.


def maze_rubric() -> Rubric:
    checks = {check.name: check.is_advice for check in CHECKS}
    starters = {"prolog": SCENARIOS / "starters" / "maze_agent.pl"}
    forfeits = UNFINISHED, STEP_LIMIT
    return Rubric(AREAS, KEY, MazeExam, checks, starters=starters, forfeits=forfeits)


class MazeExam(Exam):
    """Games of the agent's own, beside those of our agents in the same mazes."""

    def __init__(self, terms: Terms) -> None:
        if terms.gambles is not None:
            raise InputError(f"'gambles' does not apply to {NAME}", "Leave it out.")
        self._terms = terms
        self.mazes = list(_given_mazes(terms) if terms.scenarios else _random_mazes(terms))
        if not self.mazes:
            raise InputError(f"{NAME} has only random worlds", "Ask for at least one.")

    def printout(self, name: str, agent: Agent) -> Iterator[str]:
        for number, maze in enumerate(self.mazes, 1):
            lines = Match(maze.scenario(), agent, name).printout()
            yield from (f"=== Maze {number} ===", "", *lines, "")

    def grade(self, make: Callable[[], Agent]) -> Assessment:
        found: Assessment = {"areas": [], "failures": [], "advice": [], "notes": []}
        with closing(Examiner(make, self._terms.is_advice)) as examiner:
            episodes = examiner.examine(self.mazes)
            by_check: dict[str, list[Finding]] = {}
            for episode in episodes:
                for check, finding in episode.findings.items():
                    by_check.setdefault(check, []).append(finding)
            for alike in sorted(by_check.values(), key=len, reverse=True):
                example = shrink(examiner, min(alike, key=lambda finding: finding.size))
                entries = found["advice"] if example.check.is_advice else found["failures"]
                entries.append(describe(example, len(alike)))
        for area in AREAS:
            weight = self._terms.weights.get(area.name, area.weight)
            # Where none of our agents earns a dollar, there is no money to mark.
            if weight and (area is not MONEY or any(self._earnings.values())):
                found["areas"].append(self._mark(area._replace(weight=weight), episodes))
        if any(episode.actions for episode in episodes):
            found["notes"] += [self._comparison(episodes), _accounts(episodes)]
        found["notes"] += examiner.notes
        return found

    def _mark(self, area: Area, episodes: Sequence[Episode]) -> Mark:
        losses = [_loss(area, episode) for episode in episodes]
        losses += [f"{EXITING.name}:{episodes[-1].breakdown}"] * (len(self.mazes) - len(losses))
        lost = Counter(filter(None, losses))
        trials, passed = len(losses), len(losses) - lost.total()
        if area.name == MONEY.name:
            mean, full = self._mean(episodes), max(self._earnings.values())
            share = min(1, mean / full)
            summary = f"{dollars(mean)} a maze; full marks from {dollars(full)}"
        else:
            # It is easy to do nothing wrong by doing next to nothing.
            taken = sum(episode.taken for episode in episodes) / trials
            ours = ([each.figures["money_taken"] for each in r] for r in self._results.values())
            least = min(map(fmean, ours)) / 2
            share, summary = passed / trials, f"{passed} of {trials} trials passed"
            if passed and taken < least:
                share *= taken / least
                summary += f", but it takes {dollars(taken)} a maze, under {dollars(least)}"
        return {
            "area": area.name,
            "title": area.title,
            "score": floor(round(10 * area.weight * share, 6)) / 10,
            "max_score": area.weight,
            "trials": trials,
            "trials_passed": passed,
            "lost": dict(lost.most_common()),
            "summary": summary,
        }

    def _mean(self, episodes: Sequence[Episode]) -> float:
        return sum(episode.money for episode in episodes) / len(self.mazes)

    def _comparison(self, episodes: Sequence[Episode]) -> str:
        ours = [f"{name} with {dollars(mean)}" for name, mean in self._earnings.items()]
        most, is_proved = self._best
        return (
            f"On average the agent leaves with {dollars(self._mean(episodes))}. In the same mazes "
            f"our agents leave: {join(ours)}. With each maze in hand, the best possible is "
            f"{'' if is_proved else 'at least '}{dollars(most)}. A game that ends in debt, or "
            "without an exit, counts as $0."
        )

    @cached_property
    def _results(self) -> Mapping[str, list[Result]]:
        scenarios = [maze.scenario() for maze in self.mazes]
        return {
            name: [Match(scenario, make(), name).result() for scenario in scenarios]
            for name, make in find_game(NAME).agents.items()
        }

    @cached_property
    def _earnings(self) -> Mapping[str, float]:
        return {
            name: sum(max(0, result.score) for result in results) / len(results)
            for name, results in self._results.items()
        }

    @cached_property
    def _best(self) -> tuple[float, bool]:
        worlds = (cast(MazeWorld, maze.scenario().world()) for maze in self.mazes)
        hauls = [best_haul(world, inf, _CONFLICTS) for world in worlds]
        return fmean(haul.score for haul in hauls), all(haul.proved for haul in hauls)


def _random_mazes(terms: Terms) -> Iterator[Maze]:
    random = stream(terms.seed, "mazes")
    for _ in range(WORLDS if terms.worlds is None else terms.worlds):
        size = {"width": random.randint(*_WIDTHS), "height": random.randint(*_HEIGHTS)}
        recipe = size if terms.recipe is None else dict(terms.recipe)
        keys = {"game": NAME, "seed": random.randrange(10**9), "generate": recipe}
        yield Maze.of(_scenario("generated", keys))


def _given_mazes(terms: Terms) -> Iterator[Maze]:
    random = stream(terms.seed, "deals")
    for title, keys in terms.scenarios:
        scenario = _scenario(title, keys)
        layout = cast(MazeWorld, scenario.world()).layout
        if scenario.seed is None and layout.squares - {layout.entrance, *layout.drawn_money}:
            kept = {"keep_money": True} if layout.drawn_money else {}
            for seed in random.sample(range(10**9), DEALS):
                yield Maze.of(_scenario(title, {**keys, **kept, "seed": seed}))
        else:
            yield Maze.of(scenario)


def _scenario(name: str, keys: Mapping[str, Any]) -> Scenario:
    return Scenario.read(name, find_game(NAME), Document(dict(keys)))


def _loss(area: Area, episode: Episode) -> str:
    """Return the first failure that costs a game its marks in an area, if any does."""
    for check in (finding.check for finding in episode.findings.values()):
        if not check.is_advice and (check.forfeits or check.area.name == area.name):
            return f"{check.area.name}:{check.name}"
    return ""


def _accounts(episodes: Sequence[Episode]) -> str:
    """Say where the money went, which shows a student what to work on."""
    purposes = {SENSE: "readings", MOVE: "moves", BEAM: "beams", "refused": "refusals"}
    paid = [
        f"{dollars(fmean(episode.spent[key] for episode in episodes))} for {purpose}"
        for key, purpose in purposes.items()
    ]
    taken = fmean(episode.taken for episode in episodes)
    dealt = fmean(sum(episode.world.dealt.values()) for episode in episodes)
    return f"On average it takes {dollars(taken)} of {dollars(dealt)}, and pays {join(paid)}."
