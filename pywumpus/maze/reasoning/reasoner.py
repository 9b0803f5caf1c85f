"""What follows from a history in the maze."""

from collections import Counter
from collections.abc import Sequence

from pywumpus.core.agent import Beliefs, Percept, Rules
from pywumpus.core.cells import listed, name
from pywumpus.core.errors import Contradiction, InputError
from pywumpus.core.facts import Atom
from pywumpus.core.game import Reasoner
from pywumpus.core.picture import Picture
from pywumpus.maze.actions import parse_action
from pywumpus.maze.drawing import draw_beliefs
from pywumpus.maze.grid import Cell, neighbours
from pywumpus.maze.reasoning.evidence import Standing, facts_of_step
from pywumpus.maze.reasoning.expectation import expected_money
from pywumpus.maze.reasoning.verdicts import ENCODINGS, Slice, Verdict, judge, subject
from pywumpus.maze.rules import EXIT, SENSE, Told

_BROKEN = {
    "top_left": "{} cannot be a square, since (0,0) is the top left",
    "solid_walls": "{} would be both a square and a wall",
    "one_entrance": "the entrance, and no other square, shows as 'entrance', but {} does otherwise",
    "been_there": "{} shows as 'been_there' exactly when the agent has entered it",
    "one_amount": "{} would hold two different amounts of money",
    "taken_once": "the money at {} has been taken already",
}


class MazeReasoner(Reasoner):
    """Keeps clingo's verdict on every cell in question. Agents read its sets, and change none."""

    encodings = ENCODINGS

    def __init__(self, percept: Percept, rules: Rules) -> None:
        if "seen" in percept:
            raise InputError("the first percept has 'seen'", "Give it only after 'sense'.")
        self.told = Told(**rules)
        self.standing = Standing.of(0, percept)
        self.entrance = self.standing.square
        self.exited = False
        self.squares: set[Cell] = set()
        self.walls: set[Cell] = set()
        self.unvisited: dict[Cell, float] = {}  # Squares, with the money to expect in each.
        self.sensed_from: set[Cell] = set()
        self.news: list[Cell] = []  # The cells that the latest step proved squares or walls.
        self._facts: list[Atom] = []
        self._slices: dict[Cell, Slice] = {}
        self._verdicts: dict[Cell, Verdict] = {}
        self._zero_readings: Counter[Cell] = Counter()
        self._learn([("entrance", self.entrance)], 0)

    @property
    def position(self) -> Cell:
        return self.standing.square

    def is_unknown(self, cell: Cell) -> bool:
        return cell not in self.squares and cell not in self.walls

    def observe(self, action: str, percept: Percept) -> None:
        step, done = self.standing.step + 1, parse_action(action)
        if self.exited:
            raise Contradiction(step, "the agent has left the maze")
        self._learn(facts_of_step(self.standing, done, percept, self.told), step)
        self.standing = Standing.of(step, percept)
        self.exited = done.verb == EXIT and self.position == self.entrance
        if done.verb == SENSE:
            self.sensed_from.add(self.position)

    def beliefs(self) -> Beliefs:
        verdicts = self._verdicts
        unvisited = sorted(self.unvisited)
        return {
            "position": list(self.position),
            "money": self.standing.balance,
            "entrance": list(self.entrance),
            "visited": listed(self.squares - self.unvisited.keys()),
            "squares": listed(self.squares),
            "walls": listed(wall for wall in self.walls if min(wall) >= 0),
            "possible_squares": listed(filter(self.is_unknown, verdicts)),
            "money_seen": [[*c, verdicts[c].worth] for c in unvisited if verdicts[c].worth],
            "money_possible": listed(
                c for c in unvisited if verdicts[c].may_hold_money and not verdicts[c].worth
            ),
            "expected_money": [[*c, round(self.unvisited[c], 2)] for c in unvisited],
        }

    def facts(self) -> Sequence[Atom]:
        return list(self._facts)

    def draw(self) -> Picture:
        return draw_beliefs(self.beliefs())

    def _learn(self, facts: Sequence[Atom], step: int) -> None:
        # A step has at most one fact about a cell. All are judged before any is kept.
        slices = {}
        for fact in facts:
            cell = subject(fact)
            slices[cell] = (self._slices.get(cell) or Slice.empty(cell)).plus(fact)
            if broken := judge(slices[cell]).broken:
                raise Contradiction(step, _BROKEN[broken].format(name(cell)))
        self._facts += facts
        self._slices |= slices
        self._zero_readings.update(f[1] for f in facts if f[0] == "saw" and f[2] == 0)
        self.news = []
        for cell, part in slices.items():
            self._record(cell, judge(part))
        for square in self.squares.intersection(self.news):
            for cell in neighbours(square):
                if cell not in self._verdicts:
                    self._record(cell, judge(Slice.empty(cell)))

    def _record(self, cell: Cell, verdict: Verdict) -> None:
        self._verdicts[cell] = verdict
        if (verdict.square or verdict.wall) and self.is_unknown(cell):
            (self.squares if verdict.square else self.walls).add(cell)
            self.news.append(cell)
        if verdict.visited:
            self.unvisited.pop(cell, None)
        elif verdict.square:
            self.unvisited[cell] = expected_money(verdict, self._zero_readings[cell])
