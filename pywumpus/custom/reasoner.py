"""The beliefs of a custom cave, read off its ground program as each observation narrows it."""

import re
from collections.abc import Iterable, Sequence
from typing import TypedDict

from pywumpus.caves.grid import COMPASS, Cell, neighbours
from pywumpus.core.agent import Percept, Rules
from pywumpus.core.scene import Picture
from pywumpus.core.wording import Cells, listed
from pywumpus.custom.board import (
    DANGER,
    DEADLY,
    PRIZE,
    SENSED,
    STAYS,
    TARGET,
    THERE,
    board_for,
    no_layout,
)
from pywumpus.custom.drawing import draw_beliefs, draw_example
from pywumpus.custom.history import CustomHistory
from pywumpus.custom.proofs import ProofBoard, explain_clash, refute
from pywumpus.custom.slips import checked_board
from pywumpus.logic.ask import Example, Inquiry
from pywumpus.logic.reasoner import Citations, Reasoner
from pywumpus.logic.solver import Source


class CustomBeliefs(TypedDict):
    """What `reason --json` prints."""

    position: list[int]
    facing: str
    arrows: int
    visited: Cells
    safe: Cells
    possible: dict[str, Cells]
    certain: dict[str, Cells]


class CustomReasoner(Reasoner):
    """Exact, over the whole board."""

    def __init__(self, percept: Percept, rules: Rules) -> None:
        self.history = CustomHistory(rules)
        self.board = checked_board(self.history.setting)
        if self.board.opening is None:
            raise no_layout(self.history.setting)
        self._slicer = self.board.opening.copy()
        self.safe: set[Cell] = set()
        self.possible: dict[str, set[Cell]] = {kind: set() for kind in self.board.kinds}
        self.certain: dict[str, set[Cell]] = {kind: set() for kind in self.board.kinds}
        self.judged: set[Cell] = set()  # The cells that the latest step may have changed.
        self.observe(None, percept)
        self._judge(self.history.setting.cells())

    def observe(self, action: str | None, percept: Percept) -> None:
        history, board, slicer = self.history, self.board, self._slicer
        move = history.read(action, percept)
        claims = move.claims
        if move.state.shots is not history.state.shots:  # The rules speak of each shot.
            board = board_for(history.setting, history.shot_facts(move.state))
            slicer, claims = (board.opening or slicer).copy(), [*history.observations, *claims]
        decided = slicer.assume(map(board.literal, claims))
        if decided is None:
            raise explain_clash(history, move)
        history.record(move)
        cells = [cell for atom in decided for cell in board.cells_of.get(atom, ())]
        self.has_learnt = bool(cells) or move.state.glitters
        if board is not self.board:
            self.board, self._slicer, cells = board, slicer, history.setting.cells()
        self._judge([*cells, move.state.pose.cell])

    def dangers(self, cell: Cell) -> list[str]:
        """Return the kinds that may kill in a cell."""
        values = self._slicer.values
        return [
            kind for kind, atom in self.board.at(DANGER, cell).items() if values.get(atom, True)
        ]

    def is_informative(self, cell: Cell) -> bool:
        """Tell whether what is sensed in a cell may be news."""
        return None in map(self._slicer.is_plain, self.board.at(SENSED, cell).values())

    def beliefs(self) -> CustomBeliefs:
        pose = self.history.state.pose
        return {
            "position": list(pose.cell),
            "facing": COMPASS[pose.facing],
            "arrows": self.history.arrows,
            "visited": listed(self.history.visited),
            "safe": listed(self.safe),
            "possible": {kind: listed(cells) for kind, cells in self.possible.items()},
            "certain": {kind: listed(cells) for kind, cells in self.certain.items()},
        }

    def draw(self) -> Sequence[Picture]:
        return [draw_beliefs(self.board, self.beliefs())]

    def _judge(self, cells: Iterable[Cell]) -> None:
        self.judged = set(cells)
        for cell in self.judged:
            atoms = self.board.at(STAYS if cell in self.history.emptied else THERE, cell)
            for kind in self.possible:
                value = self._slicer.values.get(atoms[kind]) if kind in atoms else False
                _put(self.possible[kind], cell, value is not False)
                _put(self.certain[kind], cell, value is True)
            _put(self.safe, cell, not self.dangers(cell))


def _put(cells: set[Cell], cell: Cell, belongs: bool) -> None:
    (cells.add if belongs else cells.discard)(cell)


# A custom cave's side of a user's question, in which each kind and indicator is a term.

_NAMED = re.compile(r'([a-z]\w*)(?:\((.*)\))?|"([a-z]\w*)"', re.ASCII)
_BODIES = {"at": "__there", "sensed": "sensed"}
_SHARED = {
    "safe": "cell((X,Y)), not __danger(_,(X,Y))",
    "glitter": "__there(K,(X,Y)), prize(K)",
    "visited": "__visited((X,Y))",
}


class CustomInquiry(Inquiry):
    """A kind's own arguments follow the cell: `mines(2)` in (3,4) is `mines(3,4,2)`."""

    def __init__(self, reasoner: CustomReasoner) -> None:
        self._history = history = reasoner.history
        self.step, self.encodings = history.state.step, history.setting.encodings
        self.facts, self.cells = history.facts(), history.setting.cells()
        around = {near for cell in history.visited for near in neighbours(cell)}
        self.frontier = set(filter(history.setting.has, around - history.visited))
        rules = [f"__visited(({x},{y}))." for x, y in sorted(history.visited)]
        board, roles = reasoner.board, dict[str, tuple[str, int]]()
        kinds = sorted(
            {*board.kinds, *(k for role in (DEADLY, TARGET, PRIZE) for k in board.at(role))}
        )
        for role, words in (("at", kinds), ("sensed", board.indicators)):
            for word in words:
                term, rest, arity = _split(role, word)
                # One name must not mean two things, as with a kind and an indicator called `pit`.
                names = (term, f"{role}_{term}", f"{role}_{term}_{arity}")
                term = next(n for n in names if roles.setdefault(n, (role, arity)) == (role, arity))
                rules.append(f"__belief({term}(X,Y{rest})) :- {_BODIES[role]}({word},(X,Y)).")
        terms = {term: arity for term, (_, arity) in roles.items()}
        self.things = [term for term, (role, _) in roles.items() if role == "at"]
        shared = {term: body for term, body in _SHARED.items() if term not in terms}
        rules += [f"__belief({term}(X,Y)) :- {body}." for term, body in shared.items()]
        self.terms = terms | dict.fromkeys(shared, 2)
        self.glue = Source("the terms", "\n".join(rules), is_verified=True)

    def prove(self, sources: Sequence[Source], centre: Cell) -> Citations | None:
        shot_facts = [fact for fact in self.facts if fact[0] in ("__shot", "__emptied")]
        return refute(
            self._history, [], centre, ProofBoard(self._history.setting, shot_facts, sources)
        )

    def draw(self, world: Example, centre: Cell | None) -> Picture:
        things = {term: [row[:2] for row in rows] for term, rows in world["things"].items()}
        return draw_example(self._history, things, world["title"])


def _split(role: str, word: str) -> tuple[str, str, int]:
    """Return a term's name, its arguments after the cell, and how many it has in all."""
    match = _NAMED.fullmatch(word)
    term, rest = (match[1] or match[3], match[2]) if match else (role, word)
    outer, depth = 0, 0
    for character in re.sub(r'"(?:\\.|[^"])*"', "", rest or ""):
        depth += (character == "(") - (character == ")")
        outer += character == "," and not depth
    return (term, f",{rest}", 3 + outer) if rest else (term, "", 2)
