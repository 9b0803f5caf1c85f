"""What follows from a history in the maze."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, NotRequired, Self, TypedDict

from pywumpus.core.agent import Percept, Rules, Steps
from pywumpus.core.caches import cached
from pywumpus.core.errors import Contradiction, InputError
from pywumpus.core.scene import Picture
from pywumpus.core.wording import Cells, listed, name
from pywumpus.logic.added_rules import ADDED_RULES, Scope, Vocabulary
from pywumpus.logic.encodings import Encodings, load
from pywumpus.logic.reasoner import Reasoner
from pywumpus.logic.solver import Atom, Program
from pywumpus.maze.drawing import draw_beliefs
from pywumpus.maze.rules import (
    AMOUNTS,
    BEAM,
    COSTS,
    DIRECTIONS,
    EXIT,
    MISS_CHANCE,
    MONEY_CHANCE,
    SENSE,
    Action,
    Cell,
    MazeRules,
    ahead,
    dollars,
    neighbours,
    parse_action,
)

# A history as facts for `asp/maze.lp`. This is bookkeeping, and deduces nothing.


class Standing(NamedTuple):
    """Where the agent is, and what it has, after a step."""

    step: int
    square: Cell
    balance: int

    @classmethod
    def of(cls, step: int, percept: Percept) -> "Standing":
        x, y = percept["square"]
        return cls(step, (x, y), percept["money"])


class MazeHistory:
    """One game, as its agent went through it."""

    def __init__(self, percept: Percept, rules: Rules) -> None:
        if "seen" in percept:
            raise InputError("the first percept has 'seen'", "Give it only after 'sense'.")
        self.told = MazeRules(**{key: value for key, value in rules.items() if key != ADDED_RULES})
        self.standing = Standing.of(0, percept)
        self.entrance = self.standing.square
        self.exited = False
        self.sensed_from: set[Cell] = set()
        self._facts: list[Atom] = []
        self._record([("entrance", self.entrance)], 0)

    @property
    def position(self) -> Cell:
        return self.standing.square

    def facts(self) -> list[Atom]:
        return list(self._facts)

    def observe(self, action: str, percept: Percept) -> None:
        step, done = self.standing.step + 1, parse_action(action)
        if self.exited:
            raise Contradiction(step, "the agent has left the maze")
        self._record(_facts_of_step(self.standing, done, percept, self.told), step)
        self.standing = Standing.of(step, percept)
        self.exited = done.verb == EXIT and self.position == self.entrance
        if done.verb == SENSE:
            self.sensed_from.add(self.position)

    def _record(self, facts: Sequence[Atom], step: int) -> None:
        self._facts += facts


def _facts_of_step(
    before: Standing, action: Action, percept: Percept, told: MazeRules
) -> list[Atom]:
    """Return the step's facts, or raise if the action cannot lead to this square and balance."""
    step, square, balance = Standing.of(before.step + 1, percept)
    verb, target = action
    if verb == SENSE and "seen" not in percept:
        raise InputError("the percept of 'sense' has no 'seen'", "For four walls, give it as {}.")
    if verb != SENSE and "seen" in percept:
        raise InputError(f"the percept of '{action}' has 'seen'", "Give it only after 'sense'.")
    in_reach = verb == BEAM or target in neighbours(before.square)
    arrived = in_reach and square == target
    if not arrived and square != before.square:
        why = f"'{action}' cannot lead from {name(before.square)} to {name(square)}"
        raise Contradiction(step, why)
    takes_money = arrived and (verb != BEAM or told.beam_takes_money)
    gain = balance - before.balance + COSTS[verb]
    if gain < 0 or (gain and not takes_money):
        change = f"{dollars(before.balance)} into {dollars(balance)}"
        why = f"'{action}' costs {dollars(COSTS[verb])}, and cannot turn {change}"
        raise Contradiction(step, why)
    if verb == SENSE:
        return list(_sightings(square, percept, step))
    if arrived:
        return [("entered", square, gain, step) if takes_money else ("landed", square, step)]
    return [("failed", target, step)] if in_reach else []


def _sightings(origin: Cell, percept: Percept, step: int) -> Iterator[Atom]:
    for word, direction in DIRECTIONS.items():
        square = origin
        for x, y, status in percept["seen"].get(word, ()):
            square = ahead(square, direction)
            if (x, y) != square:
                why = f"looking {word}, the next square is {name(square)}, not {name((x, y))}"
                raise Contradiction(step, why)
            yield "saw", square, status, step
        yield "view_ends", square, direction, step


# clingo's verdict on each cell of the maze: from the whole history, or from a slice of it.
#
# Under the shipped rules a cell's own facts settle it. Moved to a standard place and time, these
# slices recur so often that clingo answers each only once.

ENCODINGS = ("maze.lp",)

_HISTORY = frozenset(
    {"entrance/1", "saw/3", "view_ends/3", "entered/3", "landed/2", "failed/2", "visited/1"}
)
# What a user's added rules can say of the maze, and how much of it the reasoner sees.
_ADDED_TERMS = Vocabulary(
    complete=_HISTORY | {"direction/1", "found/1", "blocked/1", "emptied/2"},
    local={f"{term}/1": term for term in ("cell", "square", "wall", "dealt", "money")},
    partial=frozenset({"amount/2", "on_grid/1", "broken/1"}),
    derivable=_HISTORY | {"cell/1", "amount/2", "broken/1"},
    only_in_view=frozenset({"cell/1", "square/1", "wall/1"}),
    remedy="A maze has no known size, so state only what cannot be, as in ':- 40 { square(C) }.'",
    never_negative={"amount/2": 1},
)

_ON_GRID, _OFF_GRID = (1, 1), (-1, -1)
_BEFORE, _AT, _AFTER = range(3)  # Of a step, only its order to the first entry matters.


class Slice(NamedTuple):
    """The facts about one cell, as if it lay at `place`."""

    place: Cell
    facts: frozenset[Atom] = frozenset()
    entered: bool = False

    @classmethod
    def empty(cls, cell: Cell) -> "Slice":
        return cls(_ON_GRID if min(cell) >= 0 else _OFF_GRID)

    def whole(self) -> list[Atom]:
        return [("cell", self.place), *sorted(self.facts, key=str)]

    def plus(self, fact: Atom) -> "Slice":
        """Return the slice with one more fact, whose `subject` is this cell."""
        predicate, _, *details = fact
        place = ahead(self.place, details[0], -1) if predicate == "view_ends" else self.place
        entering = predicate == "entered"
        if details:
            details[-1] = _AFTER if self.entered else _AT if entering else _BEFORE
        moved = (predicate, place, *details)
        return Slice(self.place, self.facts | {moved}, self.entered or entering)


class Verdict(NamedTuple):
    """What is known of one cell."""

    square: bool = False  # Known to be one.
    wall: bool = False  # Known to be one.
    visited: bool = False
    may_hold_money: bool = False
    worth: int | None = None  # The money that is known to lie there.


def load_encodings(rules: Rules) -> Encodings:
    return load(ENCODINGS, rules, scope=Scope(_ADDED_TERMS))


def subject(fact: Atom) -> Cell:
    """Return the one cell that a fact bears on."""
    cell: Cell = ahead(fact[1], fact[2]) if fact[0] == "view_ends" else fact[1]
    return cell


def solve(encodings: Encodings, facts: Sequence[Atom]) -> dict[Cell, Verdict] | None:
    """Return the verdict on every cell in question, or None if no maze fits the facts."""
    found = Program(encodings.sources, facts).consequences()
    if found is None:
        return None
    fields: dict[Cell, dict[str, Any]] = defaultdict(dict)
    for atom in found.brave:
        match atom:
            case ("square" | "wall" | "visited" as term, int(x), int(y)):
                fields[x, y][term] = atom in found.cautious
            case ("money", int(x), int(y)):
                fields[x, y]["may_hold_money"] = True
            case ("worth", int(x), int(y), int(dollars)) if atom in found.cautious:
                fields[x, y]["worth"] = dollars
    return {cell: Verdict()._replace(**fields[cell]) for cell in sorted(fields)}


def broken_rule(encodings: Encodings, facts: Sequence[Atom]) -> str:
    """Return the name of a rule that every maze breaks, given the facts; empty if none does."""
    excused = Program(encodings.sources, [*facts, ("lenient",)]).consequences()
    atoms = excused.cautious if excused else ()
    return min((str(atom[-1]) for atom in atoms if atom[0] == "broken"), default="")


@cached()
def solve_slice(encodings: Encodings, part: Slice) -> Verdict | None:
    verdicts = solve(encodings, part.whole())
    return None if verdicts is None else verdicts[part.place]


# What follows from a history in the maze.

_MEAN_AMOUNT = sum(AMOUNTS) / len(AMOUNTS)

UNREAD = MONEY_CHANCE * _MEAN_AMOUNT  # The money to expect in a square that was never shown.

_BROKEN = {
    "top_left": "{} cannot be a square, since (0,0) is the top left",
    "solid_walls": "{} would be both a square and a wall",
    "one_entrance": "the entrance, and no other square, shows as 'entrance', but {} does otherwise",
    "been_there": "{} shows as 'been_there' exactly when the agent has entered it",
    "one_amount": "{} would hold two different amounts of money",
    "taken_once": "the money at {} has been taken already",
}


class MazeBeliefs(TypedDict):
    """What `reason --json` prints in the maze. Money is listed as [x, y, dollars]."""

    position: list[int]
    money: int
    entrance: list[int]
    visited: Cells
    squares: Cells
    walls: Cells
    possible_squares: Cells
    money_seen: list[list[int]]
    money_possible: Cells
    expected_money: list[list[float]]
    note: NotRequired[str]


class MazeReasoner(MazeHistory, Reasoner):
    """Keeps clingo's verdict on every cell in question. Agents read its sets, and change none."""

    def __init__(self, percept: Percept, rules: Rules, is_eager: bool = True) -> None:
        self.encodings = load_encodings(rules)
        self.verdicts: dict[Cell, Verdict] = {}
        self.squares: set[Cell] = set()
        self.walls: set[Cell] = set()
        self.unvisited: dict[Cell, float] = {}  # Squares, with the money to expect in each.
        self.news: list[Cell] = []  # The cells that the latest step proved squares or walls.
        self._is_eager = is_eager
        self._slices: dict[Cell, Slice] | None = None
        if is_eager and self.encodings.is_verified:
            self._slices = {}
        self._zero_readings: Counter[Cell] = Counter()
        super().__init__(percept, rules)

    @classmethod
    def after(cls, percept: Percept, rules: Rules, steps: Steps) -> Self | None:
        """Solve a finished history at once, or return None if no maze fits it."""
        reasoner = cls(percept, rules, is_eager=False)
        try:
            for action, sensed in steps:
                reasoner.observe(action, sensed)
            reasoner._is_eager = True
            reasoner._record([], reasoner.standing.step)
        except Contradiction:
            return None
        return reasoner

    def is_unknown(self, cell: Cell) -> bool:
        return cell not in self.squares and cell not in self.walls

    def beliefs(self) -> MazeBeliefs:
        verdicts, unvisited = self.verdicts, sorted(self.unvisited)
        beliefs: MazeBeliefs = {
            "position": list(self.position),
            "money": self.standing.balance,
            "entrance": list(self.entrance),
            "visited": listed(self.squares - self.unvisited.keys()),
            "squares": listed(self.squares),
            "walls": listed(wall for wall in self.walls if min(wall) >= 0),
            "possible_squares": listed(filter(self.is_unknown, verdicts)),
            "money_seen": [[*c, worth] for c in unvisited if (worth := verdicts[c].worth)],
            "money_possible": listed(
                c for c in unvisited if verdicts[c].may_hold_money and not verdicts[c].worth
            ),
            "expected_money": [[*c, round(self.unvisited[c], 2)] for c in unvisited],
        }
        if self.encodings.is_verified:
            return beliefs
        return {**beliefs, "expected_money": [], "note": self.encodings.why_no_odds}

    def draw(self) -> Sequence[Picture]:
        return [draw_beliefs(self.beliefs())]

    def _record(self, facts: Sequence[Atom], step: int) -> None:
        verdicts: Mapping[Cell, Verdict] = {}
        if self._slices is not None:
            verdicts = self._ask_slices(self._slices, facts, step)
        elif self._is_eager:
            verdicts = self._ask_whole(facts, step)
        super()._record(facts, step)
        self._zero_readings.update(f[1] for f in facts if f[0] == "saw" and f[2] == 0)
        self.news = [c for c, v in verdicts.items() if (v.square or v.wall) and self.is_unknown(c)]
        if self._slices is None:  # Under other rules, what was known may be so no longer.
            for known in (self.verdicts, self.squares, self.walls, self.unvisited):
                known.clear()
        for cell, verdict in verdicts.items():
            self._learn(cell, verdict)

    def _ask_whole(self, facts: Sequence[Atom], step: int) -> Mapping[Cell, Verdict]:
        verdicts = solve(self.encodings, [*self._facts, *facts])
        if verdicts is None:
            raise self._contradiction([*self._facts, *facts], step, "a cell")
        return {subject(fact): Verdict() for fact in facts} | verdicts

    def _ask_slices(
        self, slices: dict[Cell, Slice], facts: Sequence[Atom], step: int
    ) -> Mapping[Cell, Verdict]:
        # A step has at most one fact about a cell. All are judged before any is kept.
        parts, verdicts = {}, {}
        for fact in facts:
            cell = subject(fact)
            part = parts[cell] = (slices.get(cell) or Slice.empty(cell)).plus(fact)
            if (verdict := solve_slice(self.encodings, part)) is None:
                raise self._contradiction(part.whole(), step, name(cell))
            verdicts[cell] = verdict
        slices |= parts
        for square in {c for c in parts if verdicts[c].square and c not in self.squares}:
            for cell in neighbours(square):
                if cell not in self.verdicts and cell not in verdicts:
                    verdicts[cell] = solve_slice(self.encodings, Slice.empty(cell)) or Verdict()
        return verdicts

    def _contradiction(self, facts: Sequence[Atom], step: int, place: str) -> Contradiction:
        rule = broken_rule(self.encodings, facts)
        if self.encodings.is_verified and rule in _BROKEN:
            return Contradiction(step, _BROKEN[rule].format(place))
        why = f"no maze fits it and {', '.join(self.encodings.changes)}"
        return Contradiction(step, f"{why}: each breaks the rule {rule}" if rule else why)

    def _learn(self, cell: Cell, verdict: Verdict) -> None:
        self.verdicts[cell] = verdict
        if verdict.square or verdict.wall:
            (self.squares if verdict.square else self.walls).add(cell)
        if verdict.visited:
            self.unvisited.pop(cell, None)
        elif verdict.square:
            self.unvisited[cell] = _expected_money(verdict, self._zero_readings[cell])


def _expected_money(verdict: Verdict, zero_readings: int) -> float:
    """By Bayes' rule: $4.67 before any reading, then $3.50, $2.33, $1.40... as zeros add up."""
    if verdict.worth is not None:
        return verdict.worth
    if not verdict.may_hold_money:
        return 0
    always_missed = MONEY_CHANCE * MISS_CHANCE**zero_readings
    return _MEAN_AMOUNT * always_missed / (always_missed + 1 - MONEY_CHANCE)
