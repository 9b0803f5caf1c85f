"""The beliefs of a custom cave, read off its ground program as each observation narrows it."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

from pywumpus.caves.custom.board import (
    DANGER,
    SENSED,
    STAYS,
    THERE,
    board_for,
    no_layout,
)
from pywumpus.caves.custom.drawing import draw_beliefs
from pywumpus.caves.custom.history import CustomHistory
from pywumpus.caves.custom.proofs import explain_clash
from pywumpus.caves.custom.slips import checked_board
from pywumpus.caves.grid import COMPASS, Cell
from pywumpus.core.agent import Percept, Rules
from pywumpus.core.picture import Picture
from pywumpus.core.reasoner import Reasoner
from pywumpus.core.wording import Cells, listed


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
        if move.standing.shots is not history.standing.shots:  # The rules speak of each shot.
            board = board_for(history.setting, history.deeds(move.standing))
            slicer, claims = (board.opening or slicer).copy(), [*history.observations, *claims]
        decided = slicer.assume(map(board.literal, claims))
        if decided is None:
            raise explain_clash(history, move)
        history.accept(move)
        cells = [cell for atom in decided for cell in board.cells_of.get(atom, ())]
        self.has_news = bool(cells) or move.standing.glitters
        if board is not self.board:
            self.board, self._slicer, cells = board, slicer, history.setting.cells()
        self._judge([*cells, move.standing.pose.cell])

    def dangers(self, cell: Cell) -> list[str]:
        """Return the kinds that may kill in a cell."""
        values = self._slicer.values
        return [
            kind for kind, atom in self.board.at(DANGER, cell).items() if values.get(atom, True)
        ]

    def may_tell(self, cell: Cell) -> bool:
        """Tell whether what is sensed in a cell may be news."""
        return None in map(self._slicer.is_plain, self.board.at(SENSED, cell).values())

    def beliefs(self) -> CustomBeliefs:
        pose = self.history.standing.pose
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
