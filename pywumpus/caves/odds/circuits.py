"""A ground program as an arithmetic circuit, which weighs all its answer sets at once.

It is compiled to a decision diagram. The sums are done here, since PySDD's are not exact.
Nothing in this module knows the rules of a cave.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from pywumpus.caves.odds import diagrams
from pywumpus.caves.odds.diagrams import Diagrams, Node, TooLarge
from pywumpus.core.facts import Atom
from pywumpus.core.solver import GroundProgram, GroundRule

Number = Fraction | float

MOST_VARIABLES = 1200


class Circuit(NamedTuple):
    """Nodes 0 and 1 are false and true. Then come each variable and its negation, then the sums."""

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
    return diagrams.with_diagrams(
        len(order),
        lambda logic: _export(logic, _Compiler(logic, program, order).conjoin_constraints(), order),
    )


class _Compiler:
    def __init__(self, logic: Diagrams, program: GroundProgram, order: Sequence[Atom]) -> None:
        self._logic, self._both, self._not = logic, logic.both, logic.negation
        self._truth = {program.choices[atom]: logic.variable(n) for n, atom in enumerate(order, 1)}
        self._rules_for: dict[int | None, list[GroundRule]] = {}
        for rule in program.rules:
            self._rules_for.setdefault(rule.head, []).append(rule)

    def conjoin_constraints(self) -> Node:
        forbidden = [self._body(rule) for rule in self._forbidden(None)]
        whole = self._logic.true
        for body in sorted(forbidden, key=self._logic.position, reverse=True):
            whole = self._both(whole, self._not(body))
        return whole

    def _forbidden(self, head: int | None) -> Iterator[GroundRule]:
        """Yield the smallest bodies that must not hold: `:- broken(R)` stands for many."""
        for rule in self._rules_for.get(head, ()):
            literals = [literal for literal, _ in rule.body]
            if len(literals) == 1 and literals[0] in self._rules_for and rule.bound == 1:
                yield from self._forbidden(literals[0])
            else:
                yield rule

    def _literal(self, literal: int) -> Node:
        atom = abs(literal)
        if atom not in self._truth:
            none_holds = self._logic.true
            for rule in self._rules_for.get(atom, ()):
                none_holds = self._both(none_holds, self._not(self._body(rule)))
            self._truth[atom] = self._not(none_holds)
        return self._truth[atom] if literal > 0 else self._not(self._truth[atom])

    def _body(self, rule: GroundRule) -> Node:
        terms = [(self._literal(literal), weight) for literal, weight in rule.body]
        if rule.bound * len(terms) > diagrams.LARGEST_DIAGRAM:
            raise TooLarge
        terms.sort(key=lambda term: -self._logic.position(term[0]))
        # reaching[k]: the terms so far weigh at least k.
        reaching = [self._logic.true, *[self._logic.false] * rule.bound]
        for term, weight in terms:
            for k in range(rule.bound, 0, -1):
                with_term = self._both(term, reaching[max(0, k - weight)])
                reaching[k] = self._not(self._both(self._not(reaching[k]), self._not(with_term)))
        return reaching[-1]


def _export(logic: Diagrams, root: Node, order: Sequence[Atom]) -> Circuit:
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
        elif 2 * len(sums) > diagrams.LARGEST_DIAGRAM:
            raise TooLarge
        else:
            numbers[node] = 2 + 2 * len(order) + len(sums)
            pairs = [(numbers[condition], numbers[rest]) for condition, rest in logic.cases(node)]
            sums.append([pair for pair in pairs if pair[1]])
    return Circuit(order, sums, numbers[root])
