"""A ground program as an arithmetic circuit, which weighs all its answer sets at once.

It is compiled to a decision diagram. Nothing in this module knows the rules of a cave.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from pywumpus.core.facts import Atom
from pywumpus.core.solver import GroundProgram, Rule

MOST_NODES = 15_000  # In a circuit. With the next, it bounds both time and memory.
_CONJUNCTIONS_A_NODE = 40

Number = Fraction | float

MOST_VARIABLES = 1200


class TooLarge(Exception):
    """The function is past the limits above."""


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
        return (variable if node > 0 else -variable) * ((low, high) == (self.false, self.true))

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
    """ints 0 and 1 are false and true. Then come each variable and its negation, then the sums."""

    variables: Sequence[Atom]
    sums: Sequence[Sequence[tuple[int, int]]]  # Each adds up products of two earlier nodes.
    root: int

    def weigh(self, chances: Sequence[Number]) -> tuple[Number, list[Number]]:
        """Return the chance that independent choices make an answer set, and one with each true."""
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
    """Turns ground rules into the function that holds of just their answer sets."""

    def __init__(self, logic: Diagrams, program: GroundProgram, order: Sequence[Atom]) -> None:
        self._logic, self._both = logic, logic.both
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
        """Yield the smallest bodies that must not hold: `:- broken(R)` stands for many."""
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
    sums: list[list[tuple[int, int]]] = []
    numbers = {logic.false: 0, logic.true: 1}
    pending = [root]
    while pending:  # Not by recursion: a diagram is as deep as its variables are many.
        node = pending[-1]
        if node in numbers:
            pending.pop()
        elif literal := logic.literal(node):
            numbers[node] = 2 * abs(literal) + (literal < 0)
        elif unseen := [n for pair in logic.cases(node) for n in pair if n not in numbers]:
            pending += unseen
        elif len(sums) > MOST_NODES:
            raise TooLarge
        else:
            numbers[node] = 2 + 2 * len(order) + len(sums)
            pairs = [(numbers[condition], numbers[rest]) for condition, rest in logic.cases(node)]
            sums.append([pair for pair in pairs if pair[1]])
    return Circuit(order, sums, numbers[root])
