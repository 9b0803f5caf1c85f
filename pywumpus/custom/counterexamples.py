"""The search for an answer set of one cave file that no answer set of another file matches.

"No answer set matches" speaks of all the second file's choices, which one call to clingo cannot do.
So we keep a guess at those choices, as a function of the first file's answer set, and ask clingo
for a candidate on which the guess fails. The second file is then solved for that candidate. If it
has no match, that is a counterexample. If it has one, the guess is improved and we ask again.

Most files choose only their layout. The first guess is then exact, and one call settles it.

The search always ends: every candidate is ruled out once it has been tried, and there are finitely
many. A better guess only rules out more of them at once. No guess can hide a counterexample, since
a candidate is passed over only if the guess gives it a match.
"""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

from pywumpus.custom.board import AT, Claim
from pywumpus.logic.proofs import refute
from pywumpus.logic.solver import GroundSolver, OutOfTime, Rule

TRUE, FALSE = 1, -1  # Atom 1 of every circuit is a fact.

Weighted = tuple[tuple[int, int], ...]  # Literals with their weights.
# A body in a recursive definition: atoms of that definition, other literals, and the bound.
LoopBody = tuple[Weighted, Weighted, int]


class BooleanCircuit:
    """Ground rules that grow gate by gate. Each gate is a literal, and its negation is `-gate`.

    Gates with the same inputs are built once, so what two files have in common costs no search.
    That matters most for counts and recursion: clingo is slow to prove two copies of those equal.
    """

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
        """Keep only the answer sets in which a literal holds."""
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
        """Return a gate that holds when exactly one of two literals does."""
        return self.any_of([self.all_of([first, -second]), self.all_of([-first, second])])

    def at_least(self, bound: int, body: Iterable[tuple[int, int]]) -> int:
        """Return a gate that holds when the true literals of a body weigh at least `bound`."""
        weights: dict[int, int] = defaultdict(int)
        for literal, weight in body:
            if literal == TRUE:
                bound -= weight
            elif literal != FALSE:
                weights[literal] += weight
        total = sum(weights.values())
        lightest = min(weights.values(), default=0)
        if bound <= 0:
            return TRUE
        if bound > total:
            return FALSE
        if bound > total - lightest:
            return self.all_of(weights)
        if bound <= lightest:
            return self.any_of(weights)
        if min(weights, key=abs) < 0:  # A count of `not pit` shares gates with a count of `pit`.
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


class Deadline:
    """A limit on this process's CPU time."""

    def __init__(self, seconds: float) -> None:
        self._end = time.process_time() + seconds

    def left(self) -> float:
        """Return the seconds that are left, or raise `OutOfTime`."""
        seconds = self._end - time.process_time()
        if seconds <= 0:
            raise OutOfTime("the search ran out of time")
        return seconds


class Checker:
    """A ground program, arranged so that a circuit can check a guess at one of its answer sets.

    Once the atoms that a program chooses are guessed, all its other atoms follow. So whether the
    guess gives an answer set is a function of the guess, and clingo can search for one that fails.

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
        self._constraints: list[Rule] = []
        for rule in self.rules:
            for shifted in self._shifted(rule):
                if shifted.head:
                    self._defining[shifted.head[0]].append(shifted)
                else:
                    self._constraints.append(shifted)
        self._components = self._stratify()
        self.guessed_as = {a: claim for a, claim in self.guessed_as.items() if a in self.guessed}
        component_of = {atom: n for n, atoms in enumerate(self._components) for atom in atoms}
        # Shifting a disjunction loses answer sets if two of its heads support each other.
        self.is_exact = all(
            len({component_of[atom] for atom in rule.head}) == len(set(rule.head))
            for rule in self.rules
        )

    @cached_property
    def solver(self) -> GroundSolver:
        return GroundSolver(self.rules, sorted(self.guessed))

    def literal(self, claim: Claim) -> int:
        atom = self.named.get(claim._replace(holds=True), self.absent)
        return atom if claim.holds else -atom

    def allows(self, claims: Iterable[Claim], deadline: Deadline) -> bool:
        """Tell whether some answer set of the file fits all the claims."""
        literals = [self.literal(claim) for claim in claims]
        return self.solver.solve(literals, deadline.left())[0] is not None

    def clash(self, doubted: list[int], fixed: list[int], deadline: Deadline) -> list[int] | None:
        """Return a minimal set of `doubted` literals that, with `fixed`, leaves no answer set."""
        found = refute(lambda each: self.solver.core(each, deadline.left()), doubted, given=fixed)
        return None if found is None else found[0]

    def check(
        self, circuit: BooleanCircuit, guess: Mapping[int, int]
    ) -> tuple[dict[Claim, int], list[int]]:
        """Return a gate for each named atom, and gates that hold if the guess is no answer set."""
        values = dict(guess)

        def gate(literal: int) -> int:
            value = values.get(abs(literal), FALSE)
            return value if literal > 0 else -value

        def holds(rule: Rule) -> int:
            """Return a gate for whether a rule fires. A choice also needs its head guessed."""
            body = circuit.at_least(rule.bound, ((gate(n), weight) for n, weight in rule.body))
            return circuit.all_of([body, guess[rule.head[0]]]) if rule.is_choice else body

        def in_loop(rule: Rule, loop: Collection[int]) -> LoopBody:
            """Split a rule's body into the atoms of its own loop, and gates for the rest."""
            inner = tuple((n, weight) for n, weight in rule.body if n in loop)
            outer = [(gate(n), weight) for n, weight in rule.body if n not in loop]
            if not rule.is_choice:
                return inner, tuple(outer), rule.bound
            # A choice needs its body *and* the guess of its head, written as one weighted sum.
            # The guess outweighs the whole body, and the bound rises by the guess's weight. So the
            # body cannot reach the bound alone, and with the guess it must reach its old bound.
            guess_weight = 1 + sum(weight for _, weight in rule.body)
            outer.append((guess[rule.head[0]], guess_weight))
            return inner, tuple(outer), rule.bound + guess_weight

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

    def solve_in(self, circuit: BooleanCircuit, given: Mapping[Claim, int]) -> dict[Claim, int]:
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

    def _copy_into(self, circuit: BooleanCircuit) -> dict[Claim, int]:
        """Add the rules to a circuit unchanged, with new atoms, and return the named ones."""
        copies: dict[int, int] = defaultdict(circuit.new_atom)
        for rule in self.rules:
            body = tuple((copies[n] if n > 0 else -copies[-n], weight) for n, weight in rule.body)
            circuit.rules.append(rule._replace(head=tuple(copies[a] for a in rule.head), body=body))
        return {claim: copies.get(atom, FALSE) for claim, atom in self.named.items()}

    def _free_the_choices(self) -> None:
        """Rewrite `{ a } :- body` as `{ switch }` and `a :- switch, body`, unless `a` is guessed.

        A switch may be on while the body is false, so one guess of it can serve many layouts.
        """
        rules = []
        switches: dict[int, int] = {}
        for rule in self.rules:
            if not rule.is_choice or rule.head[0] in self.guessed:
                rules.append(rule)
                continue
            atom = rule.head[0]
            body = next(self._spare)
            if atom not in switches:
                switches[atom] = next(self._spare)
                rules.append(Rule(True, (switches[atom],), (), 0))
            rules.append(Rule(False, (body,), rule.body, rule.bound))
            rules.append(Rule.of([atom], [switches[atom], body]))
        self.rules = rules
        self.guessed.update(switches.values())
        for atom, switch in switches.items():
            if atom in self.guessed_as:
                self.guessed_as[switch] = self.guessed_as[atom]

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
            all_atoms = sorted({*self._defining, *self.guessed})
            components = _components({atom: self._needs(atom) for atom in all_atoms})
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


class Counterexample(NamedTuple):
    """An answer set of the first file. Until the second file is solved, it is only a candidate."""

    holding: frozenset[Claim]  # Its named atoms.
    compared: list[Claim]  # What is so, and what is not, of all that the second file must match.

    @property
    def layout(self) -> list[Claim]:
        return sorted(claim for claim in self.holding if claim.predicate == AT)


class CounterexampleSearch:
    """Finds counterexamples one by one, and never the same twice."""

    def __init__(
        self,
        circuit: BooleanCircuit,
        values: Mapping[Claim, int],
        compared: Mapping[Claim, int],
        second: Checker,
        deadline: Deadline,
    ) -> None:
        """The circuit holds an answer set of the first file, whose named atoms have `values`.

        `compared` has the claims to match, each with a gate that tells when it must be matched.
        """
        self._circuit = circuit
        self._values = values
        self._compared = compared
        self._second = second
        self._deadline = deadline
        # A choice that has a name is guessed to be the first file's choice of that name.
        self._guess = {atom: self._value(claim) for atom, claim in second.guessed_as.items()}
        # A choice with no name is guessed to be "reason 1 or reason 2 or ... or unlearnt". At first
        # no reason is known. `unlearnt` is a free input that each search assumes to be false, and
        # that `_learn_reason` can later extend.
        hidden = sorted(second.guessed - self._guess.keys())
        self._unlearnt = {atom: circuit.new_input() for atom in hidden}
        self._guess |= self._unlearnt
        self._asked = {
            abs(n) for n in (*values.values(), *compared.values(), *self._guess.values())
        }
        self._solver: GroundSolver | None = None
        self._sent = 0  # How many of the circuit's rules the solver has.
        self._asked.add(TRUE)
        self._require_guess_to_fail()

    def find(self, assumed: Sequence[int] = ()) -> Counterexample | None:
        """Return a new counterexample, or None if there is none. It may raise `OutOfTime`."""
        while FALSE not in self._circuit.required:
            unlearnt = [-gate for gate in self._unlearnt.values()]
            solver = self._updated_solver()
            atoms, _ = solver.solve([*assumed, *unlearnt], self._deadline.left())
            if atoms is None:
                break
            true = {atom if atom in atoms else -atom for atom in self._asked}
            example = self._read(true)
            # Never meet this candidate again, whatever becomes of the guess.
            self._circuit.require(self._circuit.any_of(-self._value(c) for c in example.compared))
            if not self._second.allows(example.compared, self._deadline):
                return example
            self._improve_guess(example.compared, true)
        return None

    def smallest(self, example: Counterexample) -> Counterexample:
        """Return a counterexample with the fewest things, as far as time allows."""
        things = [(gate, 1) for claim, gate in self._values.items() if claim.predicate == AT]
        with suppress(OutOfTime):
            while smaller := self.find([-self._circuit.at_least(len(example.layout), things)]):
                example = smaller
        return example

    def _updated_solver(self) -> GroundSolver:
        """Return the solver, after giving it the rules that the circuit has gained."""
        rules = self._circuit.rules
        if self._solver is None:
            self._solver = GroundSolver(rules, sorted(self._asked))
        else:
            self._solver.add(rules[self._sent :])
        self._sent = len(rules)
        return self._solver

    def _value(self, claim: Claim) -> int:
        gate = self._values.get(claim._replace(holds=True), FALSE)
        return gate if claim.holds else -gate

    def _read(self, true: Collection[int]) -> Counterexample:
        """Return the candidate in which these gates are true."""
        holding = frozenset(claim for claim, gate in self._values.items() if gate in true)
        met = [claim for claim, gate in self._compared.items() if gate in true]
        compared = [claim._replace(holds=claim in holding) for claim in met]
        # Cores favour the first assumptions, and a claim that holds makes a better reason.
        return Counterexample(holding, sorted(compared, key=lambda claim: not claim.holds))

    def _require_guess_to_fail(self) -> None:
        """Rule out every candidate for which the current guess gives a matching answer set."""
        circuit = self._circuit
        values, faults = self._second.check(circuit, self._guess)
        for claim, is_met in self._compared.items():
            differs = circuit.differ(self._value(claim), values.get(claim, FALSE))
            faults.append(circuit.all_of([is_met, differs]))
        circuit.require(circuit.any_of(fault for fault in faults if -fault not in circuit.required))

    def _improve_guess(self, claims: Sequence[Claim], true: Collection[int]) -> None:
        """Change the guess towards a match for a candidate's claims, which the second file allows.

        Only the parts of the guess that stood in the way change. A choice with no name learns a
        reason if it has one. Any other part becomes a constant: its value in the match.
        """
        given = {self._second.literal(claim): self._value(claim) for claim in claims}
        guessed = [atom if gate in true else -atom for atom, gate in self._guess.items()]
        guessed = [literal for literal in guessed if literal not in given]
        match, doubted = self._nearest_match(list(given), guessed)
        constants = {}
        for literal in doubted:
            atom = abs(literal)
            if atom in self._unlearnt:
                if (atom in match) == (literal > 0):  # The guess was right after all.
                    continue
                if atom in match and self._learn_reason(atom, given):
                    continue
            constants[atom] = TRUE if atom in match else FALSE
        if constants:
            self._guess |= constants
            self._require_guess_to_fail()

    def _nearest_match(self, given: list[int], guessed: list[int]) -> tuple[set[int], list[int]]:
        """Return a match that keeps much of a guess, and the parts that had to be left open.

        The `given` literals have an answer set, so every core holds a guessed literal. Each round
        drops at least one of those, and so the loop ends.
        """
        doubted: list[int] = []
        while True:
            match, core = self._second.solver.solve([*given, *guessed], self._deadline.left())
            if match is not None:
                return match, doubted
            doubted += [literal for literal in guessed if literal in core]
            guessed = [literal for literal in guessed if literal not in core]

    def _learn_reason(self, atom: int, given: Mapping[int, int]) -> bool:
        """Find `given` literals that force a hidden choice, and guess it true whenever they hold.

        Tell whether there are such literals.
        """
        if self._guess[atom] in (TRUE, FALSE):
            return False
        core = self._second.clash(list(given), [-atom], self._deadline)
        if core is None:
            return False
        circuit = self._circuit
        reason = circuit.all_of(given[literal] for literal in core)
        # The guess is already wired into the circuit, and a gate cannot be changed. So make its
        # free input equal to "this reason, or a new free input". Every gate that reads the guess
        # then sees the reason too, and the new input is the one that searches assume false.
        old_input = self._unlearnt[atom]
        new_input = self._unlearnt[atom] = circuit.new_input()
        extended = circuit.any_of([reason, new_input])
        circuit.rules += [Rule.of([], [old_input, -extended]), Rule.of([], [-old_input, extended])]
        return True
