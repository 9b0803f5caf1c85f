"""The undecided cells, split into parts that no percept links, each weighed on its own."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from pywumpus.caves.grid import Cell
from pywumpus.caves.odds.circuits import MOST_VARIABLES, Circuit, Number, compile_program
from pywumpus.caves.odds.diagrams import TooLarge
from pywumpus.caves.reasoning.patterns import CACHED_PATTERNS, Slice, slice_facts
from pywumpus.caves.reasoning.slicing import SlicedFrame
from pywumpus.caves.reasoning.verdict import CLEAR, LAIR, TRAP
from pywumpus.caves.vocabulary import Cave
from pywumpus.core.facts import Atom
from pywumpus.core.solver import ground

_LINKED = [(x, y) for x in range(-2, 3) for y in range(-2, 3) if 0 < abs(x) + abs(y) <= 2]
_LONGEST_CACHED = 100  # In facts.


class Weighing(NamedTuple):
    likelihood: Number  # Of the part's percepts, up to a factor that no side changes.
    chances: dict[tuple[str, Cell], Number]  # Of TRAP or LAIR in a cell, given those percepts.


class Part:
    def __init__(self, cave: Cave, question: Slice) -> None:
        self._question = question
        self.cells = [
            cell for cell, outlook in question.cells.items() if (outlook or CLEAR).is_undecided
        ]
        self._weighings: dict[frozenset[Cell], Weighing] = {}
        facts = slice_facts(cave, question)
        self._circuit = (_compile_small if len(facts) <= _LONGEST_CACHED else _compile)(cave, facts)

    @property
    def is_countable(self) -> bool:
        return self._circuit is not None

    def weigh(self, prior: Number, is_inside: Callable[[Cell], bool]) -> Weighing:
        """Weigh the part in a cave of one shape. Every call must have the same `prior`."""
        outside = frozenset(cell for cell in self.cells if not is_inside(cell))
        if outside not in self._weighings:
            self._weighings[outside] = self._weigh(prior, outside)
        return self._weighings[outside]

    def _weigh(self, prior: Number, outside: frozenset[Cell]) -> Weighing:
        assert self._circuit is not None
        # Even odds for each lair give every place of the one wumpus the same weight.
        even = Fraction(1, 2) if isinstance(prior, Fraction) else 0.5
        dx, dy = self._question.origin
        chances: list[Number] = []
        asked = {}
        for index, (predicate, place) in enumerate(self._circuit.variables):
            if isinstance(place, str):  # Out of sight, which counts as one more place.
                chances.append(even)
                continue
            cell, hazard = (place[0] + dx, place[1] + dy), LAIR if predicate == LAIR else TRAP
            outlook = self._question.cells[cell] or CLEAR
            if hazard == TRAP and TRAP in outlook.certain:
                chances.append(1)
            elif hazard in outlook.possible and cell not in outside:
                chances.append(even if hazard == LAIR else prior)
                asked[hazard, cell] = index
            else:
                chances.append(0)
        total, joint = self._circuit.weigh(chances)
        places = sum(hazard == LAIR for hazard, _ in asked)
        given = {key: joint[index] / total for key, index in asked.items()} if total else {}
        return Weighing(total * 2**places, given)


def split(frame: SlicedFrame) -> tuple[list[Part], bool]:
    """Return the parts, and whether a stated count had to be left out to keep them small."""
    knowledge, count = frame.knowledge, frame.premises.trap_count
    undecided = sorted(cell for cell, outlook in knowledge.suspects.items() if outlook.is_undecided)
    is_tight = bool(undecided) and count is not None and len(knowledge.possible(TRAP)) > count
    if is_tight:
        question = frame.slice_around(undecided)  # The count links them all.
        elsewhere = len(knowledge.certain(TRAP) - question.cells.keys())
        question.premises = question.premises._replace(trap_count=(count or 0) - elsewhere)
        whole = Part(frame.cave, question)
        if whole.is_countable:
            return [whole], False
    parts = []
    covered: set[Cell] = set()
    for seeds in (sorted(knowledge.possible(LAIR)), *([cell] for cell in undecided)):
        if seeds and seeds[0] not in covered:
            question = frame.slice_around(seeds)
            covered.update(question.cells)
            parts.append(Part(frame.cave, question))
    return parts, is_tight


def _compile(cave: Cave, facts: tuple[Atom, ...]) -> Circuit | None:
    if sum(fact[0] == "cell" for fact in facts) > MOST_VARIABLES:
        return None
    program = ground((*cave.slice_encodings, "slice.lp"), facts)
    try:
        return compile_program(program, _along_the_frontier(list(program.choices)))
    except TooLarge:
        return None


_compile_small = lru_cache(maxsize=CACHED_PATTERNS)(_compile)


def _along_the_frontier(choices: Sequence[Atom]) -> list[Atom]:
    """Order choices so that those which share a percept are close, which keeps a diagram small."""
    left = {place for _, place in choices if not isinstance(place, str)}
    rank: dict[Cell, int] = {}
    while left:
        # A search from any cell ends at a far end, which is the place to search from.
        group = _spread(_spread(min(left), left)[-1], left)
        rank |= {cell: len(rank) + n for n, cell in enumerate(group)}
        left.difference_update(group)
    return sorted(choices, key=lambda atom: (rank.get(atom[1], -1), atom[0]))


def _spread(start: Cell, cells: set[Cell]) -> list[Cell]:
    found, seen = [start], {start}
    for x, y in found:
        near = [cell for dx, dy in _LINKED if (cell := (x + dx, y + dy)) in cells]
        found += [cell for cell in near if cell not in seen]
        seen.update(near)
    return found
