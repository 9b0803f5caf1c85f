"""The agent's map of a cave, with a proof for each decided cell and odds for each other one."""

from collections.abc import Callable, Mapping
from typing import Any

from pywumpus.caves.explaining.explain import explain_cell, known_claim
from pywumpus.caves.explaining.proofs import OutOfTime
from pywumpus.caves.grid import Cell
from pywumpus.caves.odds.report import probabilities
from pywumpus.caves.reasoning.frame import Frame
from pywumpus.caves.reasoning.reasoner import CaveReasoner
from pywumpus.caves.reasoning.verdict import TRAP, WUMPUS, Outlook
from pywumpus.caves.vocabulary import GLITTER, SEE_GUN, STENCH
from pywumpus.replay.geometry import Spot
from pywumpus.replay.scenes.scene import Note, Tile, Tiles

THINGS = {GLITTER: "gold", SEE_GUN: "gun"}

# Each piece of news has all the suspect cells weighed again, so the work grows as a square.
MOST_WEIGHINGS = 500_000

Odds = Mapping[str, Any]  # An entry of `probabilities`.


class CaveMind:
    def __init__(self, spot_of: Callable[[Cell], Spot]) -> None:
        self.caveats: list[str] = []
        self._spot_of = spot_of
        self._frame: Frame | None = None
        self._drawn: set[Spot] = set()
        self._weighings = 0
        self._is_weighing = self._is_proving = True

    def _begin(self, frame: Frame) -> None:
        self._frame, self._observed, self._drawn = frame, -1, set()
        self._layers: dict[str, set[Cell]] = {}
        self._odds: dict[Cell, Odds] = {}
        self._suspects: dict[Cell, Outlook] = {}
        self._proofs: dict[tuple[Cell, str], Note] = {}

    def follow(self, reasoner: CaveReasoner) -> Tiles:
        """Return the tiles that the latest step may have changed."""
        frame, tiles = reasoner.frame, Tiles()
        if frame is not self._frame:
            tiles = dict.fromkeys(self._drawn)
            self._begin(frame)
        if len(frame.trail.observations) == self._observed:
            return tiles
        self._observed = len(frame.trail.observations)
        layers = _layers(frame)
        odds = self._weigh(reasoner) if self._may_change_odds(frame, layers) else self._odds
        changed = {cell for cell in {*odds, *self._odds} if odds.get(cell) != self._odds.get(cell)}
        for name, cells in layers.items():
            changed |= cells ^ self._layers.get(name, set())
        self._layers, self._odds, self._suspects = layers, odds, dict(frame.knowledge.suspects)
        for cell in sorted(changed):
            tiles[self._spot_of(cell)] = self._tile(frame, cell)
            self._drawn.add(self._spot_of(cell))
        return tiles

    def _may_change_odds(self, frame: Frame, layers: Mapping[str, set[Cell]]) -> bool:
        """Without sides, news that brings no sign and clears no suspect bears on no suspect."""
        return (
            frame.cave.has_sides
            or frame.knowledge.suspects != self._suspects
            or any(layers[s] != self._layers.get(s) for s in (STENCH, frame.cave.trap_sign))
        )

    def _weigh(self, reasoner: CaveReasoner) -> dict[Cell, Odds]:
        self._weighings += len(reasoner.knowledge.suspects)
        if self._is_weighing and self._weighings > MOST_WEIGHINGS:
            self._is_weighing = False
            self.caveats.append(
                f"From step {reasoner.step} the map is too large to weigh at every step: "
                "'pywumpus reason TRACE --step N' gives the probabilities."
            )
        if not self._is_weighing:
            return {}
        entries = probabilities(reasoner.sliced_frame, reasoner.rules)["cells"]
        return {tuple(entry["cell"]): entry for entry in entries}

    def _tile(self, frame: Frame, cell: Cell) -> Tile | None:
        here = [name for name, cells in self._layers.items() if cell in cells]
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
        odds = self._odds.get(cell)
        label = _percent(odds["risk"]) if odds else ""
        return Tile(" ".join(marks), label, _suspicion(frame, doubts, odds))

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


def _layers(frame: Frame) -> dict[str, set[Cell]]:
    """Return, for each mark, a copy of the cells that it holds of."""
    knowledge, visited, cave = frame.knowledge, frame.trail.visited, frame.cave
    return {
        "visited": set(visited),
        "safe": set(knowledge.safe),
        "wall": set(knowledge.wall),
        cave.trap: knowledge.certain(TRAP),
        "wumpus": knowledge.certain(WUMPUS),
        f"maybe-{cave.trap}": knowledge.possible(TRAP),
        "maybe-wumpus": knowledge.possible(WUMPUS),
        STENCH: knowledge.stench & visited,
        cave.trap_sign: knowledge.trap_sign & visited,
        **{THINGS[sign]: set(cells) for sign, cells in frame.trail.lying.items()},
    }


def _suspicion(frame: Frame, doubts: list[str], odds: Odds | None) -> Note:
    options = []
    for hazard in doubts:
        is_wumpus = hazard == "wumpus"
        noun, term = ("the wumpus", hazard) if is_wumpus else (f"a {hazard}", frame.cave.trap_term)
        options.append(f"{noun} ({_percent(odds[term])})" if odds else noun)
    summary = f"Undecided: it may hold {' or '.join(options)}."
    if odds and len(options) > 1:
        summary += f" The risk of entering is {_percent(odds['risk'])}."
    if odds and odds["exact"] is None:
        summary += " The figures are estimates."
    return Note(summary)


def _percent(chance: float) -> str:
    """Rounding must not make a doubt look like a certainty."""
    text = f"{chance:.0%}"
    return text if chance in (0, 1) else {"0%": "<1%", "100%": ">99%"}.get(text, text)
