"""A custom cave's side of a user's question, in which each kind and indicator is a term."""

import re
from collections.abc import Sequence

from pywumpus.caves.custom.board import DEADLY, PRIZE, TARGET
from pywumpus.caves.custom.citing import ProofBoard
from pywumpus.caves.custom.drawing import draw_example
from pywumpus.caves.custom.proofs import refute
from pywumpus.caves.custom.reasoner import CustomReasoner
from pywumpus.caves.grid import Cell, neighbours
from pywumpus.core.inquiry import Example, Inquiry
from pywumpus.core.picture import Picture
from pywumpus.core.reasoner import Citations
from pywumpus.core.solver import Source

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
        self.step, self.encodings = history.standing.step, history.setting.encodings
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
        deeds = [fact for fact in self.facts if fact[0] in ("__shot", "__emptied")]
        return refute(self._history, [], centre, ProofBoard(self._history.setting, deeds, sources))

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
