"""A ground program as an arithmetic circuit, which weighs all its answer sets at once.

PySDD compiles it to a decision diagram. The sums are done here, since PySDD's are not exact.
Nothing in this module knows the rules of a cave.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from pywumpus.core.facts import Atom
from pywumpus.core.solver import GroundProgram, GroundRule

Number = Fraction | float

MOST_VARIABLES = 1200
LARGEST_DIAGRAM = 30_000  # In elements. With the next, it bounds both time and memory.
_LARGEST_PRODUCT = 5_000_000  # Combining two diagrams can take the product of their sizes.

_Sdd = Any


class TooLarge(Exception):
    """The program is past the limits above."""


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
    compiler = _Compiler(program, order)
    return _export(compiler.conjoin_constraints(), order)


class _Compiler:
    def __init__(self, program: GroundProgram, order: Sequence[Atom]) -> None:
        from pysdd.sdd import SddManager, Vtree  # Only a question about odds pays for the import.

        vtree = Vtree(var_count=len(order), vtree_type="right")
        self._manager = SddManager.from_vtree(vtree)
        self._true, self._false = self._manager.true(), self._manager.false()
        self._diagrams = {
            program.choices[atom]: self._manager.literal(n) for n, atom in enumerate(order, 1)
        }
        self._rules_for: dict[int | None, list[GroundRule]] = {}
        for rule in program.rules:
            self._rules_for.setdefault(rule.head, []).append(rule)

    def conjoin_constraints(self) -> _Sdd:
        forbidden = [self._body(rule) for rule in self._forbidden(None)]
        whole = self._true
        for body in _bottom_up(forbidden):
            whole = self._both(whole, ~body)
        return whole

    def _forbidden(self, head: int | None) -> Iterator[GroundRule]:
        """Yield the smallest bodies that must not hold: `:- broken(R)` stands for many."""
        for rule in self._rules_for.get(head, ()):
            literals = [literal for literal, _ in rule.body]
            if len(literals) == 1 and literals[0] in self._rules_for and rule.bound == 1:
                yield from self._forbidden(literals[0])
            else:
                yield rule

    def _literal(self, literal: int) -> _Sdd:
        atom = abs(literal)
        if atom not in self._diagrams:
            none_holds = self._true
            for rule in self._rules_for.get(atom, ()):
                none_holds = self._both(none_holds, ~self._body(rule))
            self._diagrams[atom] = ~none_holds
        return self._diagrams[atom] if literal > 0 else ~self._diagrams[atom]

    def _body(self, rule: GroundRule) -> _Sdd:
        terms = [(self._literal(literal), weight) for literal, weight in rule.body]
        if rule.bound * len(terms) > LARGEST_DIAGRAM:
            raise TooLarge
        terms.sort(key=lambda term: -_position(term[0]))
        # reaching[k]: the terms so far weigh at least k.
        reaching = [self._true, *[self._false] * rule.bound]
        for term, weight in terms:
            for k in range(rule.bound, 0, -1):
                with_term = self._both(term, reaching[max(0, k - weight)])
                reaching[k] = ~self._both(~reaching[k], ~with_term)
        return reaching[-1]

    def _both(self, first: _Sdd, second: _Sdd) -> _Sdd:
        if first.size() * second.size() > _LARGEST_PRODUCT:
            raise TooLarge
        result = first & second
        if result.size() > LARGEST_DIAGRAM:
            raise TooLarge
        return result


def _position(diagram: _Sdd) -> int:
    """Return how far down the order a diagram's first variable is."""
    return 0 if diagram.is_true() or diagram.is_false() else int(diagram.vtree().position())


def _bottom_up(diagrams: Iterable[_Sdd]) -> list[_Sdd]:
    return sorted(diagrams, key=_position, reverse=True)


def _export(root: _Sdd, order: Sequence[Atom]) -> Circuit:
    sums: list[list[tuple[int, int]]] = []
    numbers: dict[int, int] = {}
    pending = [root]
    while pending:  # Not by recursion: a diagram is as deep as its variables are many.
        node = pending[-1]
        if node.id in numbers:
            pending.pop()
        elif node.is_literal():
            numbers[node.id] = 2 * abs(node.literal) + (node.literal < 0)
        elif not node.is_decision():
            numbers[node.id] = int(node.is_true())
        elif unseen := [n for pair in node.elements() for n in pair if n.id not in numbers]:
            pending += unseen
        else:
            numbers[node.id] = 2 + 2 * len(order) + len(sums)
            pairs = [(numbers[prime.id], numbers[sub.id]) for prime, sub in node.elements()]
            sums.append([pair for pair in pairs if pair[1]])
    return Circuit(order, sums, numbers[root.id])
