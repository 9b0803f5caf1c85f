"""The undecided cells, split into parts that no percept links, each weighed on its own."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from pywumpus.caves.grid import Cell
from pywumpus.caves.odds.circuits import MOST_VARIABLES, Circuit, Number, TooLarge, compile_program
from pywumpus.caves.reasoner import LAIR, TRAP, KnowledgeBase
from pywumpus.caves.slicing.patterns import Slice, slice_facts, slice_sources
from pywumpus.caves.slicing.slices import Draft
from pywumpus.caves.vocabulary import Cave
from pywumpus.core.caches import cached
from pywumpus.core.facts import Atom
from pywumpus.core.solver import ground

_LINKED = [(x, y) for x in range(-2, 3) for y in range(-2, 3) if 0 < abs(x) + abs(y) <= 2]
_LONGEST_CACHED = 100  # In facts.


class Odds(NamedTuple):
    """The chances of a cell's hazards."""

    trap: Number
    lair: Number
    either: Number


class Weighing(NamedTuple):
    """What a part's percepts say, in a cave of one shape."""

    likelihood: Number  # Of those percepts, up to a factor that no side changes.
    cells: dict[Cell, Odds]


class Part:
    """Linked cells, with a circuit that weighs the worlds which clingo allows them."""

    def __init__(self, question: Slice, circuit: Circuit) -> None:
        self.cells = question.cells
        self._origin, self._circuit = question.origin, circuit
        self._weighings: dict[frozenset[Cell], Weighing] = {}

    def weigh(self, prior: Number, is_inside: Callable[[Cell], bool]) -> Weighing:
        """Weigh the part in a cave of one shape. Every call must have the same `prior`."""
        outside = frozenset(cell for cell in self.cells if not is_inside(cell))
        if outside not in self._weighings:
            self._weighings[outside] = self._weigh(prior, outside)
        return self._weighings[outside]

    def _weigh(self, prior: Number, outside: frozenset[Cell]) -> Weighing:
        even = type(prior)(1) / 2  # A half, which weighs each place of the one wumpus alike.
        dx, dy = self._origin
        chances: list[Number] = []
        index: dict[tuple[str, Cell], int] = {}
        places = 0
        for number, (predicate, place) in enumerate(self._circuit.variables):
            if isinstance(place, str):
                # Out of sight is one more place. Like a lair in view, it is spared a portal.
                chances.append((1 - prior) / (2 - prior))
                continue
            cell, hazard = (place[0] + dx, place[1] + dy), LAIR if predicate == LAIR else TRAP
            index[hazard, cell] = number
            if hazard in self.cells[cell].certain:
                chances.append(1)
            elif hazard in self.cells[cell].possible and cell not in outside:
                chances.append(even if hazard == LAIR else prior)
                places += hazard == LAIR
            else:
                chances.append(0)
        total, joint = self._circuit.weigh(chances)
        total *= 2 * even  # If it is an integer, dividing by it would round.
        cells = {}
        for cell in self.cells if total else ():
            at = index[LAIR, cell]
            trap, lair = joint[index[TRAP, cell]], joint[at]
            both: Number = 0
            if trap and lair:  # Whether they can share a cell is for the rules to say.
                given = self._circuit.weigh([*chances[:at], 1, *chances[at + 1 :]])[1]
                both = chances[at] * given[index[TRAP, cell]]
            cells[cell] = Odds(trap / total, lair / total, (trap + lair - both) / total)
        return Weighing(total * 2**places, cells)


class Split(NamedTuple):
    """Some undecided cells, as parts."""

    parts: list[Part]
    uncounted: list[Cell]  # Those in parts too large to count.
    #: If a stated count binds: each part under counts from 0 up, or None where that is too large.
    ladders: list[list[Part] | None]


def traps_left(base: KnowledgeBase) -> int | None:
    """Return how many traps a stated count leaves to the undecided cells, if that binds."""
    knowledge, count = base.knowledge, base.trail.premises.trap_count
    if count is None or len(knowledge.possible(TRAP)) <= count:
        return None
    return count - len(knowledge.certain(TRAP))


def split(base: KnowledgeBase, seeds: Iterable[Cell]) -> Split:
    """Return the parts that some cells belong to."""
    draft, left, found = Draft(base), traps_left(base), Split([], [], [])
    groups = draft.groups(sorted(cell for cell in seeds if draft.at(cell).is_undecided))
    for question in map(draft.slice, groups):
        if part := _part(base.cave, question):
            found.parts.append(part)
        else:
            found.uncounted.extend(question.cells)
        if left is not None:
            found.ladders.append(_ladder(base.cave, question, left) if part else None)
    return found


def _ladder(cave: Cave, question: Slice, left: int) -> list[Part] | None:
    certain = sum(TRAP in hazards.certain for hazards in question.cells.values())
    doubtful = sum(hazards.is_unsure_of(TRAP) for hazards in question.cells.values())
    ladder = []
    for count in reversed(range(min(left, doubtful) + 1)):
        if not (part := _part(cave, question._replace(counts=(("trap_count", certain + count),)))):
            return None
        ladder.append(part)
    return ladder[::-1]


def _part(cave: Cave, question: Slice) -> Part | None:
    if len(question.cells) > MOST_VARIABLES:
        return None
    facts = slice_facts(cave, question)
    circuit = (_compile_small if len(facts) <= _LONGEST_CACHED else _compile)(cave, facts)
    return circuit and Part(question, circuit)


def _compile(cave: Cave, facts: tuple[Atom, ...]) -> Circuit | None:
    program = ground(slice_sources(cave), facts)
    try:
        return compile_program(program, _along_the_frontier(list(program.choices)))
    except TooLarge:
        return None


_compile_small = cached()(_compile)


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
