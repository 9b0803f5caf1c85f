"""A custom cave on a page or a sheet. A kind that has no symbol is drawn as its letter."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product

from pywumpus.caves.grid import ORIGIN, Cell
from pywumpus.caves.scene import (
    ANSWER,
    DEAD,
    QUESTION,
    CaveScene,
    panel,
    proof_note,
    shot_in_words,
    with_words,
)
from pywumpus.caves.vocabulary import GLITTER, SCREAM
from pywumpus.core.scene import MIND, WORLD, Axes, Note, Question, Scene, Sheet, Spot, Tile, Tiles
from pywumpus.core.wording import join, name
from pywumpus.core.world import DIED
from pywumpus.custom.board import SENSED, Claim, GroundBoard
from pywumpus.custom.drawing import draw_beliefs
from pywumpus.custom.proofs import prove_cell
from pywumpus.custom.reasoner import CustomReasoner
from pywumpus.custom.world import CustomWorld
from pywumpus.logic.solver import OutOfTime

PROOF_ROOMS = 50_000  # A proof solves the whole board, so a page has this many over its area.

_NOT_DEDUCED = ("position", "facing", "visited")
_LEGEND = {
    "agent": "agent",
    DEAD: "agent, dead",
    "home": "home",
    "visited": "visited",
    "safe": "proved safe",
    "doubtful": "maybe deadly",
    "deadly": "deadly",
    "wall": "wall",
}


class CustomScene(Scene):
    """The true world, and the agent's map with a proof for each decided cell."""

    boards = CaveScene.boards

    def __init__(self, world: CustomWorld, reasoner: Callable[[], CustomReasoner] | None) -> None:
        self._world, self._reasoner = world, reasoner
        self.columns, self.rows = world.layout.width, world.layout.height
        self.legend = _LEGEND
        self._proofs: dict[tuple[Cell, str], Note] = {}
        self._most_proofs = PROOF_ROOMS // (self.columns * self.rows)
        self._stale = {cell for row in world.layout.rows() for cell in row}

    def tiles(self) -> Mapping[str, Tiles]:
        world = self._world
        things = set(filter(world.board.setting.has, world.there)) if world.event else set()
        changed = self._stale | things
        truth: Tiles = {self._spot(cell): self._true_tile(cell) for cell in changed}
        undrawn, self._stale = self._stale, set()
        if self._reasoner is None:
            return {WORLD: truth}
        reasoner = self._reasoner()
        cells = sorted(undrawn | reasoner.judged)
        return {WORLD: truth, MIND: {self._spot(c): self._tile(reasoner, c) for c in cells}}

    def pose(self) -> tuple[Spot, int]:
        return self._spot(self._world.pose.cell), 90 * self._world.pose.facing

    def player(self) -> str:
        world = self._world
        figure = DEAD if world.outcome == DIED else super().player()
        return figure + " sharing" * bool(world.there.get(world.pose.cell))

    def axes(self, board: str) -> Axes:
        return Axes("x", "y", range(self.columns), range(self.rows - 1, -1, -1))

    def facts(self) -> Sequence[str]:
        return [f"holds {thing}" for thing in self._world.holdings()]

    def remark(self) -> str:
        return _key(self._world.board)

    def _spot(self, cell: Cell) -> Spot:
        return cell[0], self.rows - 1 - cell[1]

    def _true_tile(self, cell: Cell) -> Tile:
        world, kinds = self._world, sorted(self._world.there.get(cell, ()))
        if not world.layout.is_floor(cell):
            return Tile("wall")
        marks = ("deadly" if world.deadly & set(kinds) else "floor") + " home" * (
            cell == world.home
        )
        note = Note(f"Holds: {join(kinds)}.") if kinds else None
        return Tile(marks, _letters(world.board, kinds), note)

    def _tile(self, reasoner: CustomReasoner, cell: Cell) -> Tile:
        tile = _known_tile(reasoner, cell)
        if tile.marks in ("wall", "doubtful"):
            return tile
        note = self._proof(reasoner, cell, "deadly" if tile.marks == "deadly" else "safe")
        on = _signs(reasoner, cell)
        summary = note.summary + f" Sensed here: {', '.join(on)}." * bool(on)
        return tile._replace(note=note._replace(summary=summary))

    def _proof(self, reasoner: CustomReasoner, cell: Cell, claim: str) -> Note:
        """Return the proof from the step that decided the cell: later percepts cannot undo it."""
        if (cell, claim) not in self._proofs and len(self._proofs) < self._most_proofs:
            try:
                if proved := prove_cell(reasoner.history, cell):
                    self._proofs[cell, claim] = proof_note(*proved[1:], self._spot)
            except OutOfTime:
                self._most_proofs = 0
        left_out = f"Proved {claim}. 'pywumpus explain' gives the proof."
        return self._proofs.get((cell, claim), Note(left_out))


def question_of(reasoner: CustomReasoner) -> Question:
    history, board = reasoner.history, reasoner.board
    width, height = history.setting.size
    cells = list(product(range(width + 2), range(height + 2)))
    sensed = {cell: Tile("wall") for cell in cells if not history.setting.has(cell)}
    words = []
    for cell in sorted(history.visited):
        on = _signs(reasoner, cell)
        sensed[cell] = Tile("visited", _sense_letters(board, on)[:4])
        on += [GLITTER] * any(c[:2] == (GLITTER, cell) and c.holds for c in history.observations)
        words += [f"{name(cell)} {', '.join(on)}"] * bool(on)
    given = [f"Sensed: {'; '.join(words) or 'nothing'}."]
    for number, (step, (stand, facing)) in enumerate(history.state.shots, 1):
        has_hit = Claim(SCREAM, ORIGIN, str(number), True) in history.observations
        earlier = {claim.cell for claim, made in history.observations.items() if made <= step}
        given.append(shot_in_words(stand, facing, has_hit, [*history.visited - earlier]))

    def sheet(title: str, tiles: Mapping[Cell, Tile]) -> Sheet:
        panels = [panel(title, cells, tiles, history.state.pose)]
        return Sheet(title, panels, [*given, _key(board)], _LEGEND)

    seen = {key: v for key, v in reasoner.beliefs().items() if key in _NOT_DEDUCED}
    known = {cell: _known_tile(reasoner, cell) for cell in cells}
    picture = with_words(draw_beliefs(board, seen), given)
    return Question(picture, sheet(QUESTION, sensed), sheet(ANSWER, known))


def _known_tile(reasoner: CustomReasoner, cell: Cell) -> Tile:
    history, dangers = reasoner.history, reasoner.dangers(cell)
    if not history.setting.has(cell):
        return Tile("wall")
    certain = [kind for kind, cells in reasoner.certain.items() if cell in cells]
    if dangers and not {*dangers} & {*certain}:
        note = Note(f"Not proved safe: it may hold {join(dangers, 'or')}.")
        return Tile("doubtful", f"{_letters(reasoner.board, dangers).lower()}?", note)
    label = _letters(reasoner.board, certain)
    if cell not in history.visited:
        return Tile("deadly" if dangers else "safe", label)
    return Tile("visited", (label + _sense_letters(reasoner.board, _signs(reasoner, cell)))[:4])


def _signs(reasoner: CustomReasoner, cell: Cell) -> list[str]:
    signs, observations = reasoner.board.at(SENSED, cell), reasoner.history.observations
    return [sign for sign in signs if Claim(SENSED, cell, sign) in observations]


def _key(board: GroundBoard) -> str:
    kinds = ", ".join(f"{letter} {kind}" for kind, letter in board.letters.kinds.items())
    senses = ", ".join(f"{letter} {sense}" for sense, letter in board.letters.sense_key.items())
    key = f"Key: {kinds}; with ?, maybe."
    return f"{key} Sensed in a visited room: {senses}." if senses else key


def _letters(board: GroundBoard, kinds: Iterable[str]) -> str:
    return "".join(board.letters.kinds[kind] for kind in kinds)


def _sense_letters(board: GroundBoard, indicators: Iterable[str]) -> str:
    return "".join(board.letters.senses[indicator] for indicator in indicators)
