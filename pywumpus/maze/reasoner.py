"""What follows from a history in the maze."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NotRequired, Self, TypedDict

from pywumpus.core.agent import Percept, Rules, Steps
from pywumpus.core.errors import Contradiction
from pywumpus.core.facts import Atom
from pywumpus.core.picture import Picture
from pywumpus.core.reasoner import Reasoner
from pywumpus.core.wording import Cells, listed, name
from pywumpus.maze.drawing import draw_beliefs
from pywumpus.maze.history import MazeHistory
from pywumpus.maze.rules import AMOUNTS, MISS_CHANCE, MONEY_CHANCE, Cell, neighbours
from pywumpus.maze.verdicts import (
    Slice,
    Verdict,
    broken_rule,
    load_encodings,
    solve,
    solve_slice,
    subject,
)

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
