"""Judging the beliefs of an agent in Wumpus World II.

The world says what is true, and the reasoner what can be known. A deduction that the agent misses
is a failure only if it is plain: if, for each hazard, one visited neighbour without its sign
settles it.
"""

from collections.abc import Iterator, Set

from pywumpus.caves.beliefs import map_terms
from pywumpus.caves.drawing import believed_cells
from pywumpus.caves.grading import rubric
from pywumpus.caves.grading.play_checks import contents, holds_hazard
from pywumpus.caves.grading.rubric import Fault
from pywumpus.caves.grid import Cell, neighbours
from pywumpus.caves.reasoner import CaveReasoner
from pywumpus.caves.vocabulary import GLITTER, STENCH
from pywumpus.caves.world import CaveWorld
from pywumpus.core.agent import Beliefs
from pywumpus.core.wording import name


def belief_faults(said: Beliefs, world: CaveWorld, reasoner: CaveReasoner) -> Iterator[Fault]:
    judge = _Judge(said, world, reasoner)
    for faults in (judge.state, judge.mapping, judge.safety, judge.hazards, judge.indicators):
        yield from faults()


class _Judge:
    """Sets an agent's beliefs beside the reasoner's and the world."""

    def __init__(self, said: Beliefs, world: CaveWorld, reasoner: CaveReasoner) -> None:
        self._said, self._known = said, reasoner.beliefs()
        self._world, self._cave = world, world.cave
        terms = map_terms(world.cave)
        self._theirs = {term: believed_cells(said, term) for term in terms}
        self._ours = {term: believed_cells(self._known, term) for term in terms}
        self._visited = self._ours["visited"]

    def state(self) -> Iterator[Fault]:
        def pose(beliefs: Beliefs) -> str:
            cell = name(beliefs["position"]) if "position" in beliefs else "no cell"
            return f"at {cell}, facing {beliefs.get('facing', 'nowhere')}"

        def arrow(beliefs: Beliefs) -> str:
            words = {
                True: "has the arrow",
                False: "has no arrow",
                None: "cannot say if it is armed",
            }
            return words[beliefs.get("has_arrow")]

        if pose(self._said) != pose(self._known):
            yield Fault(rubric.POSE, f"It is {pose(self._said)}.", f"It is {pose(self._known)}.")
        if arrow(self._said) != arrow(self._known):
            yield Fault(rubric.ARROW, f"It {arrow(self._said)}.", f"It {arrow(self._known)}.")

    def mapping(self) -> Iterator[Fault]:
        for cell in _first(self._extra("visited")):
            yield Fault(rubric.VISITED, _holds("visited", cell), "It has not stood there.")
        for cell in _first(self._missing("visited")):
            yield Fault(rubric.VISITED, self._lacks("visited", cell), "It has stood there.")
        for cell in _first(self._extra("wall")):
            truth = "floor" if self._world.layout.is_floor(self._place(cell)) else "never bumped"
            yield Fault(rubric.WALL, _holds("wall", cell), f"That cell is {truth}.")
        for cell in _first(self._missing("wall")):
            yield Fault(rubric.WALL, self._lacks("wall", cell), "It has bumped into that cell.")

    def safety(self) -> Iterator[Fault]:
        world = self._world
        for cell in sorted(self._extra("safe") - self._ours["wall"]):
            place = self._place(cell)
            is_deadly = holds_hazard(world, place)
            check = rubric.DEADLY_SAFE if is_deadly else rubric.UNPROVED_SAFE
            truth = f"{name(cell)} {contents(world, place)}"
            truth += "." if is_deadly else ", but nothing proves it."
            yield Fault(check, _holds("safe", cell), truth, cell)
        # Many agents keep `safe` for unvisited cells, as the printout's `s` does.
        for cell in sorted(self._missing("safe") - self._visited):
            sensors = self._visited_beside(cell)
            has_no_trap = not all(self._is_on(self._cave.trap_sign, near) for near in sensors)
            is_plain = has_no_trap and not all(map(self._ever_smelt, sensors))
            check = rubric.OVERLOOKED_SAFE if is_plain else rubric.SUBTLE_SAFE
            yield Fault(check, self._lacks("safe", cell), f"{name(cell)} is provably safe.", cell)

    def hazards(self) -> Iterator[Fault]:
        cave = self._cave
        for term, noun, sign in (
            ("wumpus", "the wumpus", STENCH),
            (cave.trap_term, f"a {cave.trap}", cave.trap_sign),
        ):
            for cell in _first(self._missing(term)):
                truth = f"By the percepts, {noun} may be at {name(cell)}."
                yield Fault(rubric.OVERLOOKED_HAZARD, self._lacks(term, cell), truth, cell)
            for cell in sorted(self._extra(term)):
                sensors = self._visited_beside(cell)
                is_subtle = cell not in self._visited and all(self._is_on(sign, c) for c in sensors)
                if not sensors and cell not in self._visited:
                    truth = f"No visited cell is beside {name(cell)}."
                    yield Fault(rubric.BASELESS_HAZARD, _holds(term, cell), truth)
                else:
                    check = rubric.SUBTLE_HAZARD if is_subtle else rubric.BASELESS_HAZARD
                    truth = f"By the percepts, {noun} cannot be at {name(cell)}."
                    yield Fault(check, _holds(term, cell), truth, cell)

    def indicators(self) -> Iterator[Fault]:
        for sign in self._cave.lasting:
            for cell in _first({c for c in self._extra(sign) if not self._is_on(sign, c)}):
                yield Fault(rubric.INDICATOR, _holds(sign, cell), f"There is no {sign} there now.")
            for cell in sorted(self._missing(sign)):
                is_sensed = sign == GLITTER or cell in self._visited
                check = rubric.INDICATOR if is_sensed else rubric.SUBTLE_SIGN
                truth = f"It sensed a {sign} there." if is_sensed else f"There must be a {sign}."
                yield Fault(check, self._lacks(sign, cell), truth)

    def _extra(self, term: str) -> set[Cell]:
        return self._theirs[term] - self._ours[term]

    def _missing(self, term: str) -> set[Cell]:
        return self._ours[term] - self._theirs[term]

    def _lacks(self, term: str, cell: Cell) -> str:
        if term not in self._said:
            return f"Nothing about '{term}', so not {term}{name(cell)}."
        return f"{term}{name(cell)} does not hold."

    def _visited_beside(self, cell: Cell) -> list[Cell]:
        return [near for near in neighbours(cell) if near in self._visited]

    def _is_on(self, sign: str, cell: Cell) -> bool:
        return self._world.signs_at(self._place(cell))[sign]

    def _ever_smelt(self, cell: Cell) -> bool:
        return self._world.layout.wumpus in neighbours(self._place(cell))

    def _place(self, cell: Cell) -> Cell:
        """Return the world's name for one of the agent's cells."""
        return self._world.frame.absolute(cell)


def _holds(term: str, cell: Cell) -> str:
    return f"{term}{name(cell)} holds."


def _first(cells: Set[Cell]) -> list[Cell]:
    return [min(cells)] if cells else []
