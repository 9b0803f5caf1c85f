"""Weighted model counting: the probability of the answer sets of a cave's undecided cells."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from pywumpus.caves.grid import Cell
from pywumpus.caves.knowledge import LAIR, TRAP, KnowledgeBase
from pywumpus.caves.slicing import Draft, Slice, slice_facts, slice_sources
from pywumpus.caves.vocabulary import Cave
from pywumpus.core.caches import cached
from pywumpus.logic.solver import Atom, GroundProgram, Rule, ground

# A ground program as an arithmetic circuit, which weighs all its answer sets at once.
#
# It is compiled to a decision diagram. Nothing in this section knows the rules of a cave.

MOST_NODES = 15_000  # In a circuit. With the next limit, this bounds both time and memory.
_CONJUNCTIONS_A_NODE = 40

Number = Fraction | float

MOST_VARIABLES = 1200


class TooLarge(Exception):
    """A diagram or a circuit would pass the limits above."""


class Diagrams:
    """Binary decision diagrams, over variables that are numbered from 1 and tested in that order.

    A node is a number, and its negation is minus that number.
    """

    true, false = 1, -1

    def __init__(self) -> None:
        # Each node's variable, and where its being false and true lead. No node is 0.
        self._tests = [(0, 0, 0), (0, 0, 0)]
        self._nodes: dict[tuple[int, int, int], int] = {}
        self._conjunctions: dict[tuple[int, int], int] = {}

    def variable(self, number: int) -> int:
        return self._node(number, self.false, self.true)

    def both(self, first: int, second: int) -> int:
        """Return the conjunction of two diagrams."""
        pending = [(first, second)]
        while pending:  # Not by recursion: a diagram is as deep as its variables are many.
            a, b = pending.pop()
            if self._known(a, b):
                continue
            variable = min(self.position(a), self.position(b))
            halves = list(
                zip(self._branches(a, variable), self._branches(b, variable), strict=True)
            )
            if unknown := [half for half in halves if not self._known(*half)]:
                pending += [(a, b), *unknown]
            elif len(self._conjunctions) > _CONJUNCTIONS_A_NODE * MOST_NODES:
                raise TooLarge
            else:
                self._conjunctions[a, b] = self._node(variable, *(self._known(*h) for h in halves))
        return self._known(first, second)

    def position(self, node: int) -> int:
        """Return the first variable that a diagram tests."""
        return self._tests[abs(node)][0]

    def literal(self, node: int) -> int:
        """Return n for variable n, -n for its negation, and 0 for any other function."""
        variable, low, high = self._tests[abs(node)]
        if (low, high) != (self.false, self.true):
            return 0
        return variable if node > 0 else -variable

    def cases(self, node: int) -> Sequence[tuple[int, int]]:
        """Split a function on its first variable: each value, with what that leaves."""
        variable = self.position(node)
        low, high = self._branches(node, variable)
        return [(-self.variable(variable), low), (self.variable(variable), high)]

    def _known(self, a: int, b: int) -> int:
        """Return the conjunction if it takes no work, and otherwise 0."""
        if a == -b or self.false in (a, b):
            return self.false
        if a in (self.true, b):
            return b
        return a if b == self.true else self._conjunctions.get((a, b), 0)

    def _branches(self, node: int, variable: int) -> tuple[int, int]:
        tested, low, high = self._tests[abs(node)]
        if tested != variable:
            return node, node
        return (low, high) if node > 0 else (-low, -high)

    def _node(self, variable: int, low: int, high: int) -> int:
        if low == high:
            return low
        if high < 0:  # So that each function has just one form.
            return -self._node(variable, -low, -high)
        node = self._nodes.setdefault((variable, low, high), len(self._tests))
        if node == len(self._tests):
            self._tests.append((variable, low, high))
        return node


class Circuit(NamedTuple):
    """An arithmetic circuit, whose nodes are numbered.

    Node 0 is false and node 1 is true. Then come each variable and its negation, and then the sums.
    """

    variables: Sequence[Atom]
    sums: Sequence[Sequence[tuple[int, int]]]  # Each adds up products of two earlier nodes.
    root: int

    def weigh(self, chances: Sequence[Number]) -> tuple[Number, list[Number]]:
        """Return the chance that independent choices, true with `chances`, make an answer set.

        Also return, for each choice, the chance of an answer set in which it is true.
        """
        values: list[Number] = [0, 1]
        for chance in chances:
            values += chance, 1 - chance
        first_sum = len(values)
        for products in self.sums:
            values.append(sum(values[a] * values[b] for a, b in products))
        # The total is linear in each chance, so its slopes give every marginal in one pass back.
        slopes: list[Number] = [0] * len(values)
        slopes[self.root] = 1
        for index in reversed(range(len(self.sums))):
            if slope := slopes[first_sum + index]:
                for a, b in self.sums[index]:
                    slopes[a] += slope * values[b]
                    slopes[b] += slope * values[a]
        total = values[self.root]
        return total, [
            chance * (total + (1 - chance) * (slopes[2 + 2 * n] - slopes[3 + 2 * n]))
            for n, chance in enumerate(chances)
        ]


def compile_program(program: GroundProgram, order: Sequence[Atom]) -> Circuit:
    """Compile a program whose free choices, listed in `order`, settle every other atom."""
    if len(order) > MOST_VARIABLES:
        raise TooLarge
    logic = Diagrams()
    return _export(logic, _Compiler(logic, program, order).conjoin_constraints(), order)


class _Compiler:
    """Turns ground rules into the Boolean function that is true of just their answer sets."""

    def __init__(self, logic: Diagrams, program: GroundProgram, order: Sequence[Atom]) -> None:
        self._logic = logic
        self._both = logic.both
        self._truth = {program.choices[atom]: logic.variable(n) for n, atom in enumerate(order, 1)}
        self._rules_for: dict[int | None, list[Rule]] = {}
        for rule in program.rules:
            self._rules_for.setdefault(rule.head[0] if rule.head else None, []).append(rule)

    def conjoin_constraints(self) -> int:
        forbidden = [self._body(rule) for rule in self._forbidden(None)]
        whole = self._logic.true
        for body in sorted(forbidden, key=self._logic.position, reverse=True):
            whole = self._both(whole, -body)
        return whole

    def _forbidden(self, head: int | None) -> Iterator[Rule]:
        """Yield the constraints. One whose body is a single atom gives way to that atom's rules."""
        for rule in self._rules_for.get(head, ()):
            literals = [literal for literal, _ in rule.body]
            if len(literals) == 1 and literals[0] in self._rules_for and rule.bound == 1:
                yield from self._forbidden(literals[0])
            else:
                yield rule

    def _literal(self, literal: int) -> int:
        atom = abs(literal)
        if atom not in self._truth:
            none_holds = self._logic.true
            for rule in self._rules_for.get(atom, ()):
                none_holds = self._both(none_holds, -self._body(rule))
            self._truth[atom] = -none_holds
        return self._truth[atom] if literal > 0 else -self._truth[atom]

    def _body(self, rule: Rule) -> int:
        terms = [(self._literal(literal), weight) for literal, weight in rule.body]
        if rule.bound * len(terms) > 2 * MOST_NODES:
            raise TooLarge
        terms.sort(key=lambda term: -self._logic.position(term[0]))
        # reaching[k]: the terms so far weigh at least k.
        reaching = [self._logic.true, *[self._logic.false] * rule.bound]
        for term, weight in terms:
            for k in range(rule.bound, 0, -1):
                with_term = self._both(term, reaching[max(0, k - weight)])
                reaching[k] = -self._both(-reaching[k], -with_term)
        return reaching[-1]


def _export(logic: Diagrams, root: int, order: Sequence[Atom]) -> Circuit:
    """Convert a decision diagram to a circuit."""
    sums: list[list[tuple[int, int]]] = []
    numbers = {logic.false: 0, logic.true: 1}
    pending = [root]
    while pending:  # Not by recursion: a diagram is as deep as its variables are many.
        node = pending[-1]
        if node in numbers:
            pending.pop()
        elif literal := logic.literal(node):
            numbers[node] = 2 * literal if literal > 0 else 2 * -literal + 1
        elif unseen := [n for pair in logic.cases(node) for n in pair if n not in numbers]:
            pending += unseen
        elif len(sums) > MOST_NODES:
            raise TooLarge
        else:
            numbers[node] = 2 + 2 * len(order) + len(sums)
            pairs = [(numbers[condition], numbers[rest]) for condition, rest in logic.cases(node)]
            sums.append([pair for pair in pairs if pair[1]])
    return Circuit(order, sums, numbers[root])


# The undecided cells, split into parts that no percept links, each weighed on its own.

_LINKED = [(x, y) for x in range(-2, 3) for y in range(-2, 3) if 0 < abs(x) + abs(y) <= 2]
_LONGEST_CACHED = 100  # In facts.


class Odds(NamedTuple):
    """The chances of a cell's hazards."""

    trap: Number
    lair: Number
    either: Number


class Weighing(NamedTuple):
    """The likelihood of a part's percepts, and its cells' odds, in a cave of one shape."""

    likelihood: Number  # Of those percepts, up to a factor that no side changes.
    cells: dict[Cell, Odds]


class Part:
    """Linked cells, with a circuit that weighs the worlds which clingo allows them."""

    def __init__(self, question: Slice, circuit: Circuit) -> None:
        self.cells = question.cells
        self._origin = question.origin
        self._circuit = circuit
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
                # Out of sight is one more place for the wumpus. That cell too holds no portal.
                chances.append((1 - prior) / (2 - prior))
                continue
            cell = place[0] + dx, place[1] + dy
            hazard = LAIR if predicate == LAIR else TRAP
            index[hazard, cell] = number
            if hazard in self.cells[cell].certain:
                chances.append(1)
            elif hazard in self.cells[cell].possible and cell not in outside:
                chances.append(even if hazard == LAIR else prior)
                if hazard == LAIR:
                    places += 1
            else:
                chances.append(0)
        total, joint = self._circuit.weigh(chances)
        total *= 2 * even  # If it is an integer, dividing by it would round.
        if not total:
            return Weighing(total, {})
        cells = {}
        for cell in self.cells:
            at = index[LAIR, cell]
            trap, lair = joint[index[TRAP, cell]], joint[at]
            both: Number = 0
            if trap and lair:  # Whether they can share a cell is for the rules to say.
                given = self._circuit.weigh([*chances[:at], 1, *chances[at + 1 :]])[1]
                both = chances[at] * given[index[TRAP, cell]]
            cells[cell] = Odds(trap / total, lair / total, (trap + lair - both) / total)
        return Weighing(total * 2**places, cells)


class Split(NamedTuple):
    """The undecided cells, split into independent parts."""

    parts: list[Part]
    uncounted: list[Cell]  # Those in parts too large to count.
    #: If a stated count limits the traps: for each part, its versions with at most 0, 1, 2...
    #: doubtful traps, or None if those are too large.
    by_count: list[list[Part] | None]


def traps_left(base: KnowledgeBase) -> int | None:
    """Return how many traps a stated count leaves to the undecided cells; None if no limit."""
    knowledge, count = base.knowledge, base.trail.premises.trap_count
    if count is None or len(knowledge.possible(TRAP)) <= count:
        return None
    return count - len(knowledge.certain(TRAP))


def split(base: KnowledgeBase, seeds: Iterable[Cell]) -> Split:
    """Return the parts that some cells belong to."""
    draft = Draft(base)
    left = traps_left(base)
    found = Split([], [], [])
    groups = draft.groups(sorted(cell for cell in seeds if draft.at(cell).is_undecided))
    for question in map(draft.slice, groups):
        if part := _part(base.cave, question):
            found.parts.append(part)
        else:
            found.uncounted.extend(question.cells)
        if left is not None:
            found.by_count.append(_under_each_count(base.cave, question, left) if part else None)
    return found


def _under_each_count(cave: Cave, question: Slice, left: int) -> list[Part] | None:
    """Return a part with at most 0, 1, 2... doubtful traps, or None if one is too large."""
    certain = sum(TRAP in hazards.certain for hazards in question.cells.values())
    doubtful = sum(hazards.is_unsure_of(TRAP) for hazards in question.cells.values())
    parts = []
    for count in reversed(range(min(left, doubtful) + 1)):
        if not (part := _part(cave, question._replace(counts=(("trap_count", certain + count),)))):
            return None
        parts.append(part)
    return parts[::-1]


def _part(cave: Cave, question: Slice) -> Part | None:
    """Compile a slice into a part, or return None if it is too large."""
    if len(question.cells) > MOST_VARIABLES:
        return None
    facts = slice_facts(cave, question)
    circuit = (_compile_small if len(facts) <= _LONGEST_CACHED else _compile)(cave, facts)
    return Part(question, circuit) if circuit else None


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
    """List the `cells` that are linked to `start`, in breadth-first order."""
    found, seen = [start], {start}
    for x, y in found:
        near = [cell for dx, dy in _LINKED if (cell := (x + dx, y + dy)) in cells]
        found += [cell for cell in near if cell not in seen]
        seen.update(near)
    return found
