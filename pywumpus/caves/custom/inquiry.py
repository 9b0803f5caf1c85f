"""A custom cave's side of a user's question, in which each kind and indicator is a term."""

import re
from collections.abc import Sequence

from pywumpus.caves.custom.board import WaivedBoard
from pywumpus.caves.custom.drawing import draw_example
from pywumpus.caves.custom.proofs import refute
from pywumpus.caves.custom.reasoner import CustomReasoner
from pywumpus.caves.grid import Cell, neighbours
from pywumpus.core.inquiry import Example, Inquiry
from pywumpus.core.picture import Picture
from pywumpus.core.reasoner import Citations
from pywumpus.core.solver import Source

_PLAIN = re.compile(r"([a-z]\w*)(?:\(([-\w,]+)\))?")
_SHARED = {
    "safe": "cell((X,Y)), not __danger(_,(X,Y))",
    "glitter": "__there(K,(X,Y)), prize(K)",
    "visited": "__visited((X,Y))",
}


class CustomInquiry(Inquiry):
    """A kind's own arguments follow the cell: `mines(2)` in (3,4) is `mines(3,4,2)`."""

    def __init__(self, reasoner: CustomReasoner) -> None:
        self._history = history = reasoner.history
        self.step, self.encodings = history.standing.step, history.setting.encodings
        self.facts, self.cells = history.facts(), history.setting.cells()
        around = {near for cell in history.visited for near in neighbours(cell)}
        self.frontier = set(filter(history.setting.has, around - history.visited))
        terms: dict[str, int] = {}
        rules = [f"__visited(({x},{y}))." for x, y in sorted(history.visited)]
        for body, words in (
            ("__there", reasoner.board.kinds),
            ("sensed", reasoner.board.indicators),
        ):
            for match in filter(None, map(_PLAIN.fullmatch, words)):
                arguments = ["X", "Y", *(match[2].split(",") if match[2] else ())]
                terms.setdefault(match[1], len(arguments))
                atom = f"{match[1]}({','.join(arguments)})"
                rules.append(f"__belief({atom}) :- {body}({match[0]},(X,Y)).")
        self.things = [term for term in terms if term in reasoner.board.kinds]
        shared = {term: body for term, body in _SHARED.items() if term not in terms}
        rules += [f"__belief({term}(X,Y)) :- {body}." for term, body in shared.items()]
        self.terms = terms | dict.fromkeys(shared, 2)
        self.glue = Source("the terms", "\n".join(rules), is_verified=True)

    def prove(self, sources: Sequence[Source], centre: Cell) -> Citations | None:
        deeds = [fact for fact in self.facts if fact[0] in ("__shot", "__emptied")]
        return refute(self._history, [], centre, WaivedBoard(self._history.setting, deeds, sources))

    def draw(self, world: Example, centre: Cell | None) -> Picture:
        things = {term: [row[:2] for row in rows] for term, rows in world["things"].items()}
        return draw_example(self._history, things, world["title"])
