"""The agent's map of a cave, with a proof for each decided cell and odds for each other one."""

from collections.abc import Callable, Mapping
from typing import Any

from pywumpus.caves.explaining.explain import explain_cell, known_claim
from pywumpus.caves.explaining.proofs import OutOfTime
from pywumpus.caves.grid import Cell
from pywumpus.caves.odds.prior import Prior
from pywumpus.caves.reasoning.frame import Frame
from pywumpus.caves.reasoning.reasoner import CaveReasoner
from pywumpus.caves.reasoning.slicing import SlicedFrame
from pywumpus.caves.reasoning.verdict import CLEAR, TRAP, WUMPUS
from pywumpus.caves.vocabulary import GLITTER, SEE_GUN, STENCH
from pywumpus.core.agent import Rules
from pywumpus.replay.geometry import Spot
from pywumpus.replay.scenes.cave_odds import Chances, RunningOdds
from pywumpus.replay.scenes.scene import Note, Tile, Tiles

THINGS = {GLITTER: "gold", SEE_GUN: "gun"}

# Where each piece of news has all the suspect cells weighed again, the work grows as a square.
MOST_WEIGHINGS = 500_000


class CaveMind:
    """Must be shown every step, since it looks only at the cells that the latest one judged."""

    def __init__(self, spot_of: Callable[[Cell], Spot]) -> None:
        self.caveats: list[str] = []
        self._spot_of = spot_of
        self._frame: Frame | None = None
        self._drawn: set[Spot] = set()
        self._weighings = 0
        self._is_weighing = self._is_proving = True

    def _begin(self, frame: SlicedFrame, rules: Rules) -> None:
        self._frame, self._observed, self._drawn = frame, 0, set()
        self._odds = RunningOdds(frame, Prior.stated(frame.cave, rules))
        self._stench: set[Cell] = set()
        self._proofs: dict[tuple[Cell, str], Note] = {}

    def follow(self, reasoner: CaveReasoner) -> Tiles:
        """Return the tiles that the latest step may have changed."""
        frame, tiles = reasoner.sliced_frame, Tiles()
        if frame is not self._frame:
            tiles = dict.fromkeys(self._drawn)
            self._begin(frame, reasoner.rules)
        news = frame.trail.observations[self._observed :]
        if not news:
            return tiles
        self._observed += len(news)
        judged = {cell for verdict in frame.latest for cell in verdict.place(verdict.outlooks)}
        stench = frame.knowledge.stench & frame.trail.visited
        changed = judged | {seen.cell for seen in news} | (stench ^ self._stench)
        self._stench = stench
        for cell in sorted(changed | self._weigh(reasoner, judged)):
            tiles[self._spot_of(cell)] = self._tile(frame, cell)
            self._drawn.add(self._spot_of(cell))
        return tiles

    def _weigh(self, reasoner: CaveReasoner, judged: set[Cell]) -> set[Cell]:
        """Return the cells whose odds have changed."""
        bearing = self._odds.bearing(judged)
        if not self._is_weighing or not (bearing or reasoner.cave.has_sides):
            return set()
        self._weighings += len(reasoner.knowledge.suspects) * self._odds.is_tied
        if self._weighings <= MOST_WEIGHINGS:
            return self._odds.weigh(bearing)
        self._is_weighing = False
        self.caveats.append(
            f"From step {reasoner.step} the map is too large to weigh at every step: "
            "'pywumpus reason TRACE --step N' gives the probabilities."
        )
        return set(self._odds.cells)

    def _tile(self, frame: Frame, cell: Cell) -> Tile | None:
        here = _marks(frame, cell)
        trap, claim = frame.cave.trap, known_claim(frame, cell)
        if "wall" in here:
            return Tile("wall", note=self._proof(frame, cell, "wall"))
        certain = [hazard for hazard in (trap, "wumpus") if hazard in here]
        doubts = [h for h in (trap, "wumpus") if f"maybe-{h}" in here and h not in certain]
        if "visited" in here:
            sensed = (STENCH, frame.cave.trap_sign, *THINGS.values())
            marks = ["visited", *["home"] * (cell == frame.cave.start.cell)]
            marks += [mark for mark in sensed if mark in here]
        elif "safe" in here:
            marks = ["safe"]
        elif certain or doubts:
            marks = ["deadly" if certain else "doubtful", *certain, *(f"maybe-{h}" for h in doubts)]
        else:
            return None
        if claim:
            return Tile(" ".join(marks), note=self._proof(frame, cell, claim))
        odds = self._odds.cells.get(cell) if self._is_weighing else None
        label = _percent(odds.risk) if odds else ""
        return Tile(" ".join(marks), label, _suspicion(doubts, odds))

    def _proof(self, frame: Frame, cell: Cell, claim: str) -> Note:
        """Return the proof from the step that decided the cell: later percepts cannot undo it."""
        if self._is_proving and (cell, claim) not in self._proofs:
            try:
                self._proofs[cell, claim] = self._note(explain_cell(frame, cell))
            except OutOfTime:
                self._is_proving = False
                self.caveats.append("A proof took too long, so later ones are left out.")
        return self._proofs.get((cell, claim), Note("Decided, but the proof is left out."))

    def _note(self, explanation: Mapping[str, Any]) -> Note:
        cited = [*explanation["given"], *explanation["observations"]]
        places = {self._spot_of(tuple(seen["cell"])) for seen in explanation["observations"]}
        return Note(
            explanation["summary"],
            tuple(sorted((seen["step"], seen["text"]) for seen in cited)),
            tuple(rule["text"] for rule in explanation["rules"]),
            tuple(sorted(places)),
        )


def _marks(frame: Frame, cell: Cell) -> set[str]:
    knowledge, cave = frame.knowledge, frame.cave
    outlook = knowledge.suspects.get(cell, CLEAR)
    holds = {
        "visited": cell in frame.trail.visited,
        "safe": cell in knowledge.safe,
        "wall": cell in knowledge.wall,
        cave.trap: TRAP in outlook.certain,
        "wumpus": WUMPUS in outlook.certain,
        f"maybe-{cave.trap}": TRAP in outlook.possible,
        "maybe-wumpus": WUMPUS in outlook.possible,
        STENCH: cell in knowledge.stench,
        cave.trap_sign: cell in knowledge.trap_sign,
        **{THINGS[sign]: cell in cells for sign, cells in frame.trail.lying.items()},
    }
    return {mark for mark, is_here in holds.items() if is_here}


def _suspicion(doubts: list[str], odds: Chances | None) -> Note:
    options = []
    for hazard in doubts:
        is_wumpus = hazard == "wumpus"
        noun = "the wumpus" if is_wumpus else f"a {hazard}"
        options.append(
            f"{noun} ({_percent(odds.wumpus if is_wumpus else odds.trap)})" if odds else noun
        )
    summary = f"Undecided: it may hold {' or '.join(options)}."
    if odds and len(options) > 1:
        summary += f" The risk of entering is {_percent(odds.risk)}."
    if odds and odds.is_estimate:
        summary += " The figures are estimates."
    return Note(summary)


def _percent(chance: float) -> str:
    """Rounding must not make a doubt look like a certainty."""
    text = f"{chance:.0%}"
    return text if chance in (0, 1) else {"0%": "<1%", "100%": ">99%"}.get(text, text)
