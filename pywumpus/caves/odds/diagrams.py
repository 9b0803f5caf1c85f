"""Boolean functions of ordered variables, as decision diagrams of a bounded size.

Plain Python builds the small ones, and PySDD the large, unless it has no wheel for this Python.
"""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from typing import Any, TypeVar

LARGEST_DIAGRAM = 30_000  # In elements. With the next two, it bounds both time and memory.
_LARGEST_PRODUCT = 5_000_000  # Combining two diagrams can take the product of their sizes.
_PAIRS_AN_ELEMENT = 20  # Plain Python bounds its work instead: the pairs of nodes combined.

_FEW_VARIABLES = 32
_STACK_BYTES_A_VARIABLE = 2**16  # PySDD was seen to use 24 KiB.

T = TypeVar("T")
Node = Any  # Hashable, and equal just when the functions are.


class TooLarge(Exception):
    """The function is past the limits above."""


class Diagrams(ABC):
    """Diagrams over variables that are numbered from 1, and tested in that order."""

    true: Node
    false: Node

    @abstractmethod
    def variable(self, number: int) -> Node: ...

    @abstractmethod
    def negation(self, node: Node) -> Node: ...

    @abstractmethod
    def both(self, first: Node, second: Node) -> Node: ...

    @abstractmethod
    def position(self, node: Node) -> int:
        """Return how far down the order a diagram's first variable is."""

    @abstractmethod
    def literal(self, node: Node) -> int:
        """Return n for variable n, -n for its negation, and 0 for any other function."""

    @abstractmethod
    def cases(self, node: Node) -> Sequence[tuple[Node, Node]]:
        """Split what is no constant or literal into exclusive conditions, with what each leaves."""


def with_diagrams(variables: int, job: Callable[[Diagrams], T]) -> T:
    """Return what `job` makes of diagrams over so many variables."""
    if variables <= _FEW_VARIABLES or not find_spec("pysdd"):
        return job(PlainDiagrams())
    # PySDD recurses in C, and would overflow the usual stack: on Windows, at some 40 variables.
    with ThreadPoolExecutor(1) as thread:
        usual = threading.stack_size(variables * _STACK_BYTES_A_VARIABLE)
        try:
            outcome = thread.submit(lambda: job(SddDiagrams(variables)))
        finally:
            threading.stack_size(usual)
        return outcome.result()


class SddDiagrams(Diagrams):
    def __init__(self, variables: int) -> None:
        from pysdd.sdd import SddManager, Vtree

        self._manager = SddManager.from_vtree(Vtree(var_count=variables, vtree_type="right"))
        self.true, self.false = self._manager.true(), self._manager.false()

    def variable(self, number: int) -> Node:
        return self._manager.literal(number)

    def negation(self, node: Node) -> Node:
        return ~node

    def both(self, first: Node, second: Node) -> Node:
        if first.size() * second.size() > _LARGEST_PRODUCT:
            raise TooLarge
        result = first & second
        if result.size() > LARGEST_DIAGRAM:
            raise TooLarge
        return result

    def position(self, node: Node) -> int:
        return 0 if node.is_true() or node.is_false() else int(node.vtree().position())

    def literal(self, node: Node) -> int:
        return int(node.literal) if node.is_literal() else 0

    def cases(self, node: Node) -> Sequence[tuple[Node, Node]]:
        return list(node.elements())


class PlainDiagrams(Diagrams):
    """Binary decision diagrams. A node is a number, and its negation is minus that number."""

    true, false = 1, -1

    def __init__(self) -> None:
        # Each node's variable, and where its being false and true lead. No node is 0.
        self._tests = [(0, 0, 0), (0, 0, 0)]
        self._nodes: dict[tuple[int, int, int], int] = {}
        self._conjunctions: dict[tuple[int, int], int] = {}

    def variable(self, number: int) -> int:
        return self._node(number, self.false, self.true)

    def negation(self, node: int) -> int:
        return -node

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
            elif len(self._conjunctions) > _PAIRS_AN_ELEMENT * LARGEST_DIAGRAM:
                raise TooLarge
            else:
                self._conjunctions[a, b] = self._node(variable, *(self._known(*h) for h in halves))
        return self._known(first, second)

    def position(self, node: int) -> int:
        return self._tests[abs(node)][0]

    def literal(self, node: int) -> int:
        variable, low, high = self._tests[abs(node)]
        return (variable if node > 0 else -variable) * ((low, high) == (self.false, self.true))

    def cases(self, node: int) -> Sequence[tuple[int, int]]:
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
