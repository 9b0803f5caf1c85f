"""From percepts to beliefs in the maze. `MazeReasoner.observe` shows the whole step."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, NotRequired, TypedDict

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
    Cell,
    MazeRules,
    ahead,
    dollars,
    neighbours,
    parse_action,
)

ENCODINGS = ("maze.lp",)

_HISTORY = frozenset(
    {"entrance/1", "saw/3", "view_ends/3", "entered/3", "landed/2", "failed/2", "visited/1"}
)
# What a user's added rules can say of the maze, and how much of it the reasoner sees.
_ADDED_TERMS = Vocabulary(
    complete=_HISTORY | {"direction/1", "found/1", "blocked/1", "emptied/2"},
    local={f"{term}/1": term for term in ("cell", "square", "wall", "dealt", "money")},
    partial=frozenset({"amount/2", "on_grid/1", "broken/1"}),
    derivable=frozenset({"broken/1"}),
    facts_only=_HISTORY | {"amount/2"},
    progress=(_HISTORY - {"entrance/1"}) | {"found/1", "blocked/1", "emptied/2"},
    at_start={"money/1": "dealt"},
    only_in_view=frozenset({"cell/1", "square/1", "wall/1"}),
    remedy="A maze has no known size, so state only what cannot be, as in ':- 40 { square(C) }.'",
    never_negative={"amount/2": 1},
)

_ON_GRID, _OFF_GRID = (1, 1), (-1, -1)
_BEFORE, _AT, _AFTER = range(3)  # A step's time, relative to the first entry into a cell.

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


# A history as facts for `asp/maze.lp`. This is bookkeeping, and deduces nothing.


class MazeStep(NamedTuple):
    """One step that has been read, and not yet recorded."""

    number: int
    verb: str
    position: Cell
    balance: int
    facts: list[Atom]


class MazeHistory:
    """One game, as its agent went through it."""

    def __init__(self, percept: Percept, rules: Rules) -> None:
        if "seen" in percept:
            raise InputError("the first percept has 'seen'", "Give it only after 'sense'.")
        self.told = MazeRules(**{key: value for key, value in rules.items() if key != ADDED_RULES})
        self.step = 0
        self.position: Cell = tuple(percept["square"])
        self.balance: int = percept["money"]
        self.entrance = self.position
        self.exited = False
        self.sensed_from: set[Cell] = set()
        self.zero_readings: Counter[Cell] = Counter()  # How often the sensor showed no money.
        self.facts: list[Atom] = [("entrance", self.entrance)]

    def read(self, action: str, percept: Percept) -> MazeStep:
        """Return what a step says, or raise if the action cannot lead to this percept."""
        number = self.step + 1
        verb, target = parsed = parse_action(action)
        if self.exited:
            raise Contradiction(number, "the agent has left the maze")
        if verb == SENSE and "seen" not in percept:
            remedy = "For four walls, give it as {}."
            raise InputError("the percept of 'sense' has no 'seen'", remedy)
        if verb != SENSE and "seen" in percept:
            raise InputError(f"the percept of '{parsed}' has 'seen'", "Give it only after 'sense'.")

        square: Cell = tuple(percept["square"])
        in_reach = verb == BEAM or target in neighbours(self.position)
        arrived = in_reach and square == target
        if not arrived and square != self.position:
            why = f"'{parsed}' cannot lead from {name(self.position)} to {name(square)}"
            raise Contradiction(number, why)

        balance = percept["money"]
        takes_money = arrived and (verb != BEAM or self.told.beam_takes_money)
        gain = balance - self.balance + COSTS[verb]
        if gain < 0 or (gain and not takes_money):
            change = f"{dollars(self.balance)} into {dollars(balance)}"
            why = f"'{parsed}' costs {dollars(COSTS[verb])}, and cannot turn {change}"
            raise Contradiction(number, why)

        facts: list[Atom] = []
        if verb == SENSE:
            facts += _sightings(square, percept, number)
        elif takes_money:
            facts.append(("entered", square, gain, number))
        elif arrived:
            facts.append(("landed", square, number))
        elif in_reach:
            facts.append(("failed", target, number))
        return MazeStep(number, verb, square, balance, facts)

    def record(self, step: MazeStep) -> None:
        """Add a step that `read` returned."""
        self.step, self.position, self.balance = step.number, step.position, step.balance
        self.facts += step.facts
        self.exited = step.verb == EXIT and self.position == self.entrance
        if step.verb == SENSE:
            self.sensed_from.add(self.position)
            self.zero_readings.update(f[1] for f in step.facts if f[0] == "saw" and f[2] == 0)

    def follow(self, steps: Steps) -> None:
        """Read and record some steps, without asking whether any maze fits them."""
        for action, percept in steps:
            self.record(self.read(action, percept))


def _sightings(origin: Cell, percept: Percept, step: int) -> Iterator[Atom]:
    """Yield the facts of one reading of the sensor."""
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
# Under the shipped rules, a cell is settled by its own facts, which are its slice. Each slice is
# moved to a standard place and time. Few different ones are then left, and each is solved once.


class MazeSlice(NamedTuple):
    """The facts about one cell, as if it lay at `place`."""

    place: Cell
    facts: frozenset[Atom] = frozenset()
    entered: bool = False

    @classmethod
    def empty(cls, cell: Cell) -> "MazeSlice":
        return cls(_ON_GRID if min(cell) >= 0 else _OFF_GRID)

    def program_facts(self) -> list[Atom]:
        return [("cell", self.place), *sorted(self.facts, key=str)]

    def plus(self, fact: Atom) -> "MazeSlice":
        """Return the slice with one more fact, whose `subject` is this cell."""
        predicate, _, *details = fact
        place = ahead(self.place, details[0], -1) if predicate == "view_ends" else self.place
        entering = predicate == "entered"
        if details and self.entered:
            details[-1] = _AFTER
        elif details:
            details[-1] = _AT if entering else _BEFORE
        moved = (predicate, place, *details)
        return MazeSlice(self.place, self.facts | {moved}, self.entered or entering)


class MazeVerdict(NamedTuple):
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


def solve(encodings: Encodings, facts: Sequence[Atom]) -> dict[Cell, MazeVerdict] | None:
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
    return {cell: MazeVerdict()._replace(**fields[cell]) for cell in sorted(fields)}


def broken_rule(encodings: Encodings, facts: Sequence[Atom]) -> str:
    """Return the name of a rule that every maze breaks, given the facts; empty if none does."""
    excused = Program(encodings.sources, [*facts, ("lenient",)]).consequences()
    atoms = excused.cautious if excused else ()
    return min((str(atom[-1]) for atom in atoms if atom[0] == "broken"), default="")


@cached()
def solve_slice(encodings: Encodings, part: MazeSlice) -> MazeVerdict | None:
    """Return the verdict on a slice's cell, or None if no maze fits its facts."""
    verdicts = solve(encodings, part.program_facts())
    return None if verdicts is None else verdicts[part.place]


# The reasoner.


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


class MazeReasoner(Reasoner):
    """A history, and clingo's verdict on every cell in question. Agents only read its sets."""

    def __init__(self, percept: Percept, rules: Rules, steps: Steps | None = None) -> None:
        """Start from a game's first percept. Any `steps` after it are solved all at once."""
        self.encodings = load_encodings(rules)
        self.history = MazeHistory(percept, rules)
        self.verdicts: dict[Cell, MazeVerdict] = {}
        self.squares: set[Cell] = set()
        self.walls: set[Cell] = set()
        self.unvisited: dict[Cell, float] = {}  # Squares, with the money to expect in each.
        self.discovered: list[Cell] = []  # The cells that the latest step proved squares or walls.
        self._slices: dict[Cell, MazeSlice] = {}
        self._uses_slices = steps is None and self.encodings.is_verified
        if self._uses_slices:
            self._believe(self._ask_slices(self.history.facts, 0))
        else:
            self.history.follow(steps or ())
            self._believe(self._ask_whole([], self.history.step))

    def observe(self, action: str, percept: Percept) -> None:
        """Take in one step."""
        # 1. Work out where the agent is, and which facts the step adds.
        step = self.history.read(action, percept)

        # 2. Ask clingo what is possible (brave) and what is certain (cautious) with those facts.
        #    This raises `Contradiction` if no maze fits them.
        if self._uses_slices:
            verdicts = self._ask_slices(step.facts, step.number)
        else:
            verdicts = self._ask_whole(step.facts, step.number)

        # 3. Some maze fits the step, so keep it, and believe the answer.
        self.history.record(step)
        self._believe(verdicts)

    @property
    def position(self) -> Cell:
        return self.history.position

    def is_unknown(self, cell: Cell) -> bool:
        return cell not in self.squares and cell not in self.walls

    def ways_on(self, square: Cell) -> int:
        """Count the unvisited squares beside a square."""
        return len(self.unvisited.keys() & neighbours(square))

    def beliefs(self) -> MazeBeliefs:
        verdicts, unvisited = self.verdicts, sorted(self.unvisited)
        beliefs: MazeBeliefs = {
            "position": list(self.position),
            "money": self.history.balance,
            "entrance": list(self.history.entrance),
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

    def _ask_whole(self, facts: Sequence[Atom], step: int) -> Mapping[Cell, MazeVerdict]:
        """Solve the whole history with some new facts, and return the verdict on every cell."""
        everything = [*self.history.facts, *facts]
        verdicts = solve(self.encodings, everything)
        if verdicts is None:
            raise self._contradiction(everything, step, "a cell")
        return {subject(fact): MazeVerdict() for fact in facts} | verdicts

    def _ask_slices(self, facts: Sequence[Atom], step: int) -> Mapping[Cell, MazeVerdict]:
        """Add new facts to their cells' slices, and return the verdicts that may have changed."""
        # A step has at most one fact about a cell. All are judged before any is kept.
        parts, verdicts = {}, {}
        for fact in facts:
            cell = subject(fact)
            part = parts[cell] = (self._slices.get(cell) or MazeSlice.empty(cell)).plus(fact)
            if (verdict := solve_slice(self.encodings, part)) is None:
                raise self._contradiction(part.program_facts(), step, name(cell))
            verdicts[cell] = verdict
        self._slices |= parts
        # The neighbours of a new square come into question, though no fact is about them.
        for square in {c for c in parts if verdicts[c].square and c not in self.squares}:
            for cell in neighbours(square):
                if cell not in self.verdicts and cell not in verdicts:
                    verdicts[cell] = (
                        solve_slice(self.encodings, MazeSlice.empty(cell)) or MazeVerdict()
                    )
        return verdicts

    def _contradiction(self, facts: Sequence[Atom], step: int, place: str) -> Contradiction:
        """Return the error for facts that no maze fits, with the rule that they break."""
        rule = broken_rule(self.encodings, facts)
        if self.encodings.is_verified and rule in _BROKEN:
            return Contradiction(step, _BROKEN[rule].format(place))
        why = f"no maze fits it and {', '.join(self.encodings.changes)}"
        return Contradiction(step, f"{why}: each breaks the rule {rule}" if rule else why)

    def _believe(self, verdicts: Mapping[Cell, MazeVerdict]) -> None:
        """Bring the sets of cells up to date with clingo's latest verdicts."""
        settled = (cell for cell, verdict in verdicts.items() if verdict.square or verdict.wall)
        self.discovered = list(filter(self.is_unknown, settled))
        if not self._uses_slices:  # Under other rules, what was known may be so no longer.
            for known in (self.verdicts, self.squares, self.walls, self.unvisited):
                known.clear()
        for cell, verdict in verdicts.items():
            self.verdicts[cell] = verdict
            if verdict.square:
                self.squares.add(cell)
            elif verdict.wall:
                self.walls.add(cell)
            if verdict.visited:
                self.unvisited.pop(cell, None)
            elif verdict.square:
                self.unvisited[cell] = _expected_money(verdict, self.history.zero_readings[cell])


def _expected_money(verdict: MazeVerdict, zero_readings: int) -> float:
    """Return the money to expect in a square, by Bayes' rule.

    It is $4.67 before any reading, and then $3.50, $2.33, $1.40 and so on as zeros add up.
    """
    if verdict.worth is not None:
        return verdict.worth
    if not verdict.may_hold_money:
        return 0
    always_missed = MONEY_CHANCE * MISS_CHANCE**zero_readings
    return _MEAN_AMOUNT * always_missed / (always_missed + 1 - MONEY_CHANCE)
