"""A built-in cave's side of a user's question."""

from collections.abc import Sequence

from pywumpus.caves.beliefs import map_terms
from pywumpus.caves.drawing import draw_example
from pywumpus.caves.grid import Cell, neighbours
from pywumpus.caves.proofs.cores import refute_rules
from pywumpus.caves.proofs.sentences import cite
from pywumpus.caves.reasoner import CaveReasoner
from pywumpus.core.encodings import encoding
from pywumpus.core.inquiry import Example, Inquiry
from pywumpus.core.picture import Picture
from pywumpus.core.reasoner import Citations
from pywumpus.core.solver import Source


class CaveInquiry(Inquiry):
    """In the terms of the agent's map."""

    scope = "Variables range over the visited cells and their neighbours; name any other cell."

    def __init__(self, reasoner: CaveReasoner) -> None:
        self._reasoner, base, cave = reasoner, reasoner.base, reasoner.cave
        self.step, self.encodings = reasoner.step, base.encodings
        self.facts = base.trail.facts()
        self.things = cave.trap_term, "wumpus"
        self.terms = dict.fromkeys([*self.things, *map_terms(cave)], 2)
        self.frontier = {n for cell in base.trail.visited for n in neighbours(cell)}
        self.cells = self.frontier | base.trail.visited
        if self.encodings.covers_board:
            self.cells |= base.latest.hazards.keys()
            self.scope = ""
        self.frontier -= base.trail.visited
        glue = encoding("ask_cave.lp")
        self.glue = glue if cave.has_sides else glue._replace(text=f"{glue.text}\n__no_sides.")

    def prove(self, sources: Sequence[Source], centre: Cell) -> Citations | None:
        proof = refute_rules(self._reasoner.base, sources, centre)
        return proof and cite(self._reasoner.base, proof)

    def draw(self, world: Example, centre: Cell | None) -> Picture:
        reasoner = self._reasoner
        focus, beliefs = centre or reasoner.pose.cell, reasoner.beliefs()
        return draw_example(reasoner.cave, beliefs, world["things"], focus, world["title"], False)
