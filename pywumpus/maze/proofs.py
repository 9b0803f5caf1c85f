"""The maze's side of `ask`: its terms, its proofs and its pictures."""

from collections.abc import Sequence

from pywumpus.core.scene import Picture
from pywumpus.core.wording import name
from pywumpus.logic.ask import Example, Inquiry
from pywumpus.logic.encodings import as_beliefs
from pywumpus.logic.proofs import optional_facts, refute
from pywumpus.logic.reasoner import Citations, Cited
from pywumpus.logic.solver import Atom, Program, Source
from pywumpus.maze.drawing import draw_beliefs
from pywumpus.maze.reasoner import MazeReasoner, subject
from pywumpus.maze.rules import Cell

_GLUE = "cell(C) :- __about(C).  __belief(money_seen(X,Y,M)) :- __belief(worth(X,Y,M))."
_WORDS = {
    "entrance": "the game began in {}",
    "saw": "the sensor showed {} as {}",
    "view_ends": "the sensor's view ended before {}",
    "entered": "entered {}, and took ${}",
    "landed": "beamed to {}",
    "failed": "could not get into {}",
}


class MazeInquiry(Inquiry):
    """Answers questions in the terms of `asp/maze.lp`."""

    terms = (("square", 2), ("wall", 2), ("money", 2), ("visited", 2), ("money_seen", 3))
    things = ("square",)
    scope = "Variables range over the cells in or beside the history; name any other cell."
    glue = Source("the terms", _GLUE, is_verified=True)

    def __init__(self, reasoner: MazeReasoner) -> None:
        self._reasoner = reasoner
        self.step = reasoner.history.step
        self.encodings = reasoner.encodings
        self.facts = reasoner.history.facts
        self.cells = set(reasoner.verdicts)
        self.frontier = {c for c in self.cells if not reasoner.verdicts[c].visited} - reasoner.walls

    def prove(self, sources: Sequence[Source], centre: Cell) -> Citations | None:
        def distance(fact: Atom) -> int:
            return sum(abs(a - b) for a, b in zip(subject(fact), centre, strict=True))

        facts = sorted(self.facts, key=distance)
        own = [*map(as_beliefs, self.encodings.sources), optional_facts(facts)]
        program = Program([*own, *sources], [("cell", cell) for cell in sorted(self.cells)])
        found = refute(program.core, [("__use", number) for number in range(len(facts))])
        if found is None:
            return None
        cited = [_cited(facts[number]) for _, number in found[0]]
        cited.sort(key=lambda seen: seen["step"])
        return {"observations": cited, "given": [], "rules": []}

    def draw(self, world: Example, centre: Cell | None) -> Picture:
        beliefs = dict(self._reasoner.beliefs())
        things = world["things"]
        squares = {*self._reasoner.squares, *((x, y) for x, y in things.get("square", ()))}
        beliefs["squares"] = sorted(squares)
        if "square" in things:
            cells = {*self.cells, centre} if centre else set(self.cells)
            beliefs["walls"] = list(cells - squares)
        elif "wall" in things:
            beliefs["walls"] = [*self._reasoner.walls, *things["wall"]]
        picture = draw_beliefs(beliefs)
        rows = list(picture.rows)
        if "money" in things:
            paying = " ".join(name((x, y)) for x, y in things["money"])
            rows.append([(f"money at {paying or 'none'}", "")])
        return picture._replace(title=world["title"], rows=rows)


def _cited(fact: Atom) -> Cited:
    kind, _, *details = fact
    text = _WORDS[kind].format(name(subject(fact)), *details)
    return {
        "step": details[-1] if details else 0,
        "kind": kind,
        "cell": [*subject(fact)],
        "text": text,
    }
