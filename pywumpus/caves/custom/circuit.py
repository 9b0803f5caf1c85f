"""A ground program as a circuit that checks a guess.

Once the atoms that a program chooses are guessed, all its other atoms follow. So whether the guess
gives an answer set is a function of the guess, and clingo can search for a guess that does not.

Gates with the same inputs are built once. What two files have in common therefore costs no search,
which matters most for counts and recursion: clingo is slow to prove two copies of those equal.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from pywumpus.caves.custom.board import Claim
from pywumpus.core.solver import Rule

TRUE, FALSE = 1, -1  # Atom 1 of every circuit is a fact.

Weighted = tuple[tuple[int, int], ...]  # Literals with their weights.
# A body in a recursive definition: atoms of that definition, other literals, and the bound.
LoopBody = tuple[Weighted, Weighted, int]


class Circuit:
    """Ground rules that grow gate by gate. Each gate is a literal, and its negation is `-gate`."""

    def __init__(self) -> None:
        self.rules = [Rule.of([TRUE], [])]
        self.required = {TRUE}
        self._atoms = count(TRUE + 1)
        self._conjunctions: dict[frozenset[int], int] = {}
        self._counts: dict[Weighted, dict[int, int]] = defaultdict(dict)
        self._loops: dict[tuple[Any, ...], list[int]] = {}

    def new_atom(self) -> int:
        return next(self._atoms)

    def new_input(self) -> int:
        """Return an atom that clingo may choose freely."""
        atom = self.new_atom()
        self.rules.append(Rule(True, (atom,), (), 0))
        return atom

    def require(self, literal: int) -> None:
        if literal not in self.required:
            self.required.add(literal)
            self.rules.append(Rule.of([], [-literal]))

    def all_of(self, literals: Iterable[int]) -> int:
        inputs = frozenset(literals) - {TRUE}
        if len(inputs) < 2:
            return next(iter(inputs), TRUE)
        if FALSE in inputs or any(-literal in inputs for literal in inputs):
            return FALSE
        if inputs not in self._conjunctions:
            self._conjunctions[inputs] = self.new_atom()
            self.rules.append(Rule.of([self._conjunctions[inputs]], sorted(inputs)))
        return self._conjunctions[inputs]

    def any_of(self, literals: Iterable[int]) -> int:
        return -self.all_of(-literal for literal in literals)

    def differ(self, first: int, second: int) -> int:
        return self.any_of([self.all_of([first, -second]), self.all_of([-first, second])])

    def at_least(self, bound: int, body: Iterable[tuple[int, int]]) -> int:
        """Return a gate that holds when the true literals of a body weigh at least `bound`."""
        weights: dict[int, int] = defaultdict(int)
        for literal, weight in body:
            if literal == TRUE:
                bound -= weight
            elif literal != FALSE:
                weights[literal] += weight
        total, lightest = sum(weights.values()), min(weights.values(), default=0)
        if bound <= 0:
            return TRUE
        if bound > total:
            return FALSE
        if bound > total - lightest:
            return self.all_of(weights)
        if bound <= lightest:
            return self.any_of(weights)
        if min(weights, key=abs) < 0:  # Counting the empty rooms is counting the full ones.
            opposite = {-literal: weight for literal, weight in weights.items()}
            return -self._count(total - bound + 1, opposite)
        return self._count(bound, weights)

    def _count(self, bound: int, weights: Mapping[int, int]) -> int:
        body = tuple(sorted(weights.items()))
        gates = self._counts[body]
        if bound not in gates:
            gate = self.new_atom()
            self.rules.append(Rule(False, (gate,), body, bound))
            # "At least 11" implies "at least 10". clingo would try every 11 rooms to see that.
            for other_bound, other in gates.items():
                higher, lower = (gate, other) if bound > other_bound else (other, gate)
                self.rules.append(Rule.of([], [higher, -lower]))
            gates[bound] = gate
        return gates[bound]

    def least_fixpoint(self, bodies: Mapping[int, Sequence[LoopBody]]) -> dict[int, int]:
        """Return a gate for each atom of a recursive definition, in which none is negated.

        Atoms are put in groups, and a group is split until all its atoms have the same bodies.
        The groups' bodies then describe the definition, whatever its atoms were numbered.
        """
        group_of = dict.fromkeys(bodies, 0)

        def described(atom: int) -> tuple[int, tuple[LoopBody, ...]]:
            renumbered = {
                (tuple(sorted((group_of[a], w) for a, w in inner)), tuple(sorted(outer)), bound)
                for inner, outer, bound in bodies[atom]
            }
            return group_of[atom], tuple(sorted(renumbered))

        while True:
            descriptions = {atom: described(atom) for atom in bodies}
            groups = tuple(sorted(set(descriptions.values())))
            if len(groups) == len(set(group_of.values())):
                break
            numbers = {description: number for number, description in enumerate(groups)}
            group_of = {atom: numbers[descriptions[atom]] for atom in bodies}
        if groups not in self._loops:
            gates = self._loops[groups] = [self.new_atom() for _ in groups]
            for group, each in groups:
                for inner, outer, bound in each:
                    body = (*((gates[other], weight) for other, weight in inner), *outer)
                    self.rules.append(Rule(False, (gates[group],), body, bound))
        return {atom: self._loops[groups][group] for atom, group in group_of.items()}


class Checker:
    """A ground program, arranged so that it can be built into any circuit.

    `guessed` are the atoms from which all others follow. `guessed_as` gives, for some of them, the
    claim whose value is the obvious guess.
    """

    def __init__(
        self, rules: Iterable[Rule], named: Mapping[Claim, int], layout: Collection[Claim]
    ) -> None:
        """`named` are the atoms that are compared. Those of `layout` are always guessed."""
        self.rules = list(rules)
        used = (abs(n) for rule in self.rules for n in (*rule.head, *dict(rule.body)))
        self._spare = count(max([0, *used, *named.values()]) + 1)
        self.absent = next(self._spare)  # It is in no rule, and so is false.
        self.named = _without_aliases(named, self.rules)
        self.guessed = {self.named[claim] for claim in layout}
        self.guessed_as = {atom: claim for claim, atom in self.named.items()}
        self.guessed_as |= {self.named[claim]: claim for claim in layout}
        self._free_the_choices()
        self._defining: dict[int, list[Rule]] = defaultdict(list)
        for rule in self.rules:
            for shifted in self._shifted(rule):
                self._defining[shifted.head[0] if shifted.head else 0].append(shifted)
        self._constraints = self._defining.pop(0, [])
        self._components = self._stratify()
        self.guessed_as = {a: claim for a, claim in self.guessed_as.items() if a in self.guessed}
        component_of = {atom: n for n, atoms in enumerate(self._components) for atom in atoms}
        # Shifting a disjunction loses answer sets if two of its heads support each other.
        self.is_exact = all(
            len({component_of[atom] for atom in rule.head}) == len(set(rule.head))
            for rule in self.rules
        )

    def check(
        self, circuit: Circuit, guess: Mapping[int, int]
    ) -> tuple[dict[Claim, int], list[int]]:
        """Return a gate for each named atom, and gates that hold if the guess is no answer set."""
        values = dict(guess)

        def gate(literal: int) -> int:
            value = values.get(abs(literal), FALSE)
            return value if literal > 0 else -value

        def holds(rule: Rule) -> int:
            body = circuit.at_least(rule.bound, ((gate(n), weight) for n, weight in rule.body))
            return circuit.all_of([body, guess[rule.head[0]]]) if rule.is_choice else body

        def in_loop(rule: Rule, loop: Collection[int]) -> LoopBody:
            inner = tuple((n, weight) for n, weight in rule.body if n in loop)
            outer = [(gate(n), weight) for n, weight in rule.body if n not in loop]
            if not rule.is_choice:
                return inner, tuple(outer), rule.bound
            heavy = 1 + sum(weight for _, weight in rule.body)  # So that the guess is needed.
            return inner, (*outer, (guess[rule.head[0]], heavy)), rule.bound + heavy

        faults = []
        for atoms in self._components:
            first = min(atoms)
            rules = self._defining[first]
            if len(atoms) > 1 or any(first in dict(rule.body) for rule in rules):
                loop = {a: [in_loop(rule, atoms) for rule in self._defining[a]] for a in atoms}
                derived = circuit.least_fixpoint(loop)
            else:
                derived = {first: circuit.any_of(map(holds, rules))}
            for atom, value in derived.items():
                if atom in guess:
                    faults.append(circuit.differ(value, guess[atom]))
                else:
                    values[atom] = value
        faults += map(holds, self._constraints)
        return {claim: gate(atom) for claim, atom in self.named.items()}, faults

    def solve_in(self, circuit: Circuit, given: Mapping[Claim, int]) -> dict[Claim, int]:
        """Make the circuit hold one answer set, in which some claims have the given values."""
        if self.is_exact:
            guess = {}
            for atom in sorted(self.guessed):
                claim = self.guessed_as.get(atom)
                guess[atom] = given[claim] if claim and claim in given else circuit.new_input()
            values, faults = self.check(circuit, guess)
        else:
            values, faults = self._copy_into(circuit), []
        faults += (circuit.differ(values.get(c, FALSE), gate) for c, gate in given.items())
        for fault in faults:
            circuit.require(-fault)
        return values

    def _copy_into(self, circuit: Circuit) -> dict[Claim, int]:
        copies: dict[int, int] = defaultdict(circuit.new_atom)
        for rule in self.rules:
            body = tuple((copies[n] if n > 0 else -copies[-n], weight) for n, weight in rule.body)
            circuit.rules.append(rule._replace(head=tuple(copies[a] for a in rule.head), body=body))
        return {claim: copies.get(atom, FALSE) for claim, atom in self.named.items()}

    def _free_the_choices(self) -> None:
        """Rewrite `{ a } :- body` as `{ wish }` and `a :- wish, body`, unless `a` is guessed.

        A wish does no harm where its body is false, so one guess can serve many layouts.
        """
        rules, wishes = [], dict[int, int]()
        for rule in self.rules:
            if not rule.is_choice or rule.head[0] in self.guessed:
                rules.append(rule)
                continue
            atom, body = rule.head[0], next(self._spare)
            if atom not in wishes:
                wishes[atom] = next(self._spare)
                rules.append(Rule(True, (wishes[atom],), (), 0))
            rules.append(Rule(False, (body,), rule.body, rule.bound))
            rules.append(Rule.of([atom], [wishes[atom], body]))
        self.rules = rules
        self.guessed.update(wishes.values())
        for atom, wish in wishes.items():
            if atom in self.guessed_as:
                self.guessed_as[wish] = self.guessed_as[atom]

    def _shifted(self, rule: Rule) -> Iterator[Rule]:
        """Yield `a :- body, not b` and `b :- body, not a` for `a; b :- body`."""
        if len(rule.head) < 2:
            yield rule
            return
        body = next(self._spare)
        yield Rule(False, (body,), rule.body, rule.bound)
        for atom in rule.head:
            yield Rule.of([atom], [body, *(-other for other in rule.head if other != atom)])

    def _stratify(self) -> list[set[int]]:
        """Guess the atoms that are negated in a cycle, and return the order of evaluation.

        Named atoms are tried first, since a guess for those is at hand.
        """
        while True:
            components = _components({atom: self._needs(atom) for atom in self._all_atoms()})
            negated = {
                -literal
                for atoms in components
                for atom in atoms
                for rule in self._defining[atom]
                for literal, _ in rule.body
                if -literal in atoms and -literal not in self.guessed
            }
            if not negated:
                return components
            self.guessed |= negated.intersection(self.guessed_as) or negated

    def _all_atoms(self) -> list[int]:
        return sorted({*self._defining, *self.guessed})

    def _needs(self, atom: int) -> list[int]:
        """Return the atoms to evaluate first. Under `not`, a guess stands for its atom."""
        literals = (literal for rule in self._defining[atom] for literal, _ in rule.body)
        return [abs(literal) for literal in literals if -literal not in self.guessed]


def _without_aliases(named: Mapping[Claim, int], rules: Iterable[Rule]) -> dict[Claim, int]:
    """Where an atom's only rule is `a :- b`, name `b` in its place."""
    defining = defaultdict(list)
    for rule in rules:
        for atom in rule.head:
            defining[atom].append(rule)

    def original(atom: int) -> int:
        seen = set()
        while atom not in seen and len(defining[atom]) == 1:
            seen.add(atom)
            rule = defining[atom][0]
            if rule.body and rule.body[0][0] > 0 and rule == Rule.of([atom], [rule.body[0][0]]):
                atom = rule.body[0][0]
        return atom

    return {claim: original(atom) for claim, atom in named.items()}


def _components(needs: Mapping[int, Sequence[int]]) -> list[set[int]]:
    """Return the strongly connected components, each after those it needs (Tarjan's algorithm)."""
    components: list[set[int]] = []
    stack: list[int] = []
    lowest: dict[int, int] = {}  # The lowest place on the stack that an atom is known to reach.
    done: set[int] = set()
    for root in needs:
        if root in lowest:
            continue
        lowest[root] = 0
        stack.append(root)
        path = [(root, 0, iter(needs[root]))]
        while path:
            atom, place, others = path[-1]
            other = next((each for each in others if each in needs and each not in lowest), None)
            if other is not None:
                lowest[other] = len(stack)
                path.append((other, len(stack), iter(needs[other])))
                stack.append(other)
                continue
            path.pop()
            reached = (lowest[each] for each in needs[atom] if each in needs and each not in done)
            lowest[atom] = min([place, *reached])
            if lowest[atom] == place:
                components.append(set(stack[place:]))
                done.update(stack[place:])
                del stack[place:]
    return components
