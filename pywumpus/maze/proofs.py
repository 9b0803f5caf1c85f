"""The maze's side of a user's question."""

from collections.abc import Sequence

from pywumpus.core.scene import Picture
from pywumpus.core.wording import name
from pywumpus.logic.ask import Example, Inquiry
from pywumpus.logic.encodings import as_beliefs
from pywumpus.logic.reasoner import Citations, Cited
from pywumpus.logic.solver import (
    SOLVE_SECONDS,
    Atom,
    Program,
    Source,
    format_atom,
    minimal_core,
    too_slow,
)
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
    """In the terms of `asp/maze.lp`."""

    terms = {"square": 2, "wall": 2, "money": 2, "visited": 2, "money_seen": 3}  # noqa: RUF012
    things = ("square",)
    scope = "Variables range over the cells in or beside the history; name any other cell."
    glue = Source("the terms", _GLUE, is_verified=True)

    def __init__(self, reasoner: MazeReasoner) -> None:
        self._reasoner, self.step = reasoner, reasoner.history.step
        self.encodings, self.facts = reasoner.encodings, reasoner.history.facts
        self.cells = set(reasoner.verdicts)
        self.frontier = {c for c in self.cells if not reasoner.verdicts[c].visited} - reasoner.walls

    def prove(self, sources: Sequence[Source], centre: Cell) -> Citations | None:
        def remoteness(fact: Atom) -> int:
            return sum(abs(a - b) for a, b in zip(subject(fact), centre, strict=True))

        facts = sorted(self.facts, key=remoteness)
        # A fact that is not used may hold or not, so that its absence proves nothing.
        optional = "".join(
            f"{{ {atom}; __use({n}) }}. :- __use({n}), not {atom}.\n"
            for n, atom in enumerate(map(format_atom, facts))
        )
        optional += "#show __use/1."
        own = [*map(as_beliefs, self.encodings.sources), Source("facts", optional, True)]
        program = Program([*own, *sources], [("cell", cell) for cell in sorted(self.cells)])

        def core(numbers: Sequence[int]) -> set[int] | None:
            found = program.solve([("__use", number) for number in numbers], SOLVE_SECONDS)
            if not found.proved:
                raise too_slow()
            return None if found.atoms is not None else {number for _, number in found.core}

        needed = minimal_core(core, list(range(len(facts))), [])
        cited = sorted((_cited(facts[n]) for n in needed or ()), key=lambda seen: seen["step"])
        return None if needed is None else {"observations": cited, "given": [], "rules": []}

    def draw(self, world: Example, centre: Cell | None) -> Picture:
        beliefs, things = dict(self._reasoner.beliefs()), world["things"]
        squares = {*self._reasoner.squares, *((x, y) for x, y in things.get("square", ()))}
        beliefs["squares"] = sorted(squares)
        if "square" in things:
            beliefs["walls"] = [*{*self.cells, *filter(None, [centre])} - squares]
        elif "wall" in things:
            beliefs["walls"] = [*self._reasoner.walls, *things["wall"]]
        picture = draw_beliefs(beliefs)
        paying = " ".join(name((x, y)) for x, y in things.get("money", ()))
        rows = [*picture.rows, *[[(f"money at {paying or 'none'}", "")]] * ("money" in things)]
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
