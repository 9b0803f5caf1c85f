"""The search for an answer set of one cave file that no answer set of another file matches.

"No answer set matches" speaks of all the second file's choices, which one call to clingo cannot do.
So we keep a guess at those choices, as a function of the first file's answer set, and ask clingo
for a candidate on which the guess fails. The second file is then solved for that candidate. If it
has no match, that is a counterexample. If it has one, the guess is improved and we ask again.

Most files choose only their layout. The first guess is then exact, and one call settles it.
"""

import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from pywumpus.caves.custom.board import AT, Claim
from pywumpus.caves.custom.circuit import FALSE, TRUE, Checker, Circuit
from pywumpus.core.solver import GroundSolver, OutOfTime, Rule, minimal_core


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


class Judge:
    """Answers questions about one file, by solving its own rules."""

    def __init__(self, checker: Checker) -> None:
        self.checker = checker

    @cached_property
    def solver(self) -> GroundSolver:
        return GroundSolver(self.checker.rules, sorted(self.checker.guessed))

    def literal(self, claim: Claim) -> int:
        atom = self.checker.named.get(claim._replace(holds=True), self.checker.absent)
        return atom if claim.holds else -atom

    def allows(self, claims: Iterable[Claim], deadline: Deadline) -> bool:
        literals = [self.literal(claim) for claim in claims]
        return self.solver.solve(literals, deadline.left())[0] is not None

    def clash(self, doubted: list[int], fixed: list[int], deadline: Deadline) -> list[int] | None:
        """Return the fewest `doubted` literals that, with `fixed`, leave no answer set."""

        def core_of(literals: Sequence[int]) -> set[int] | None:
            atoms, core = self.solver.solve(literals, deadline.left())
            return core if atoms is None else None

        return minimal_core(core_of, doubted, fixed)


class Example(NamedTuple):
    """An answer set of the first file."""

    holding: frozenset[Claim]  # Its named atoms.
    compared: list[Claim]  # What is so, and what is not, of all that the second file must match.

    @property
    def layout(self) -> list[Claim]:
        return sorted(claim for claim in self.holding if claim.predicate == AT)


class Search:
    """Finds counterexamples one by one, and never the same twice."""

    def __init__(
        self,
        circuit: Circuit,
        values: Mapping[Claim, int],
        compared: Mapping[Claim, int],
        second: Judge,
        deadline: Deadline,
    ) -> None:
        """The circuit holds an answer set of the first file, whose named atoms have `values`.

        `compared` has the claims to match, each with a gate that tells when it must be matched.
        """
        self._circuit, self._values, self._compared = circuit, values, compared
        self._second, self._deadline = second, deadline
        checker = second.checker
        # A choice that has a name is guessed to be the first file's choice of that name.
        self._guess = {atom: self._value(claim) for atom, claim in checker.guessed_as.items()}
        # A hidden choice is guessed true once we know a reason for it. Each has an input that
        # stands for the reasons that are yet to be learnt, and is assumed false.
        hidden = sorted(checker.guessed - self._guess.keys())
        self._unlearnt = {atom: circuit.new_input() for atom in hidden}
        self._guess |= self._unlearnt
        self._asked = {
            abs(n) for n in (*values.values(), *compared.values(), *self._guess.values())
        }
        self._solver: GroundSolver | None = None
        self._sent = 0  # How many of the circuit's rules the solver has.
        self._asked.add(TRUE)
        self._require_guess_to_fail()

    def find(self, assumed: Sequence[int] = ()) -> Example | None:
        """Return a new counterexample, or None if there is none. It may raise `OutOfTime`."""
        while FALSE not in self._circuit.required:
            unlearnt = [-gate for gate in self._unlearnt.values()]
            solver = self._updated_solver()
            atoms, _ = solver.solve([*assumed, *unlearnt], self._deadline.left())
            if atoms is None:
                break
            true = {atom if atom in atoms else -atom for atom in self._asked}
            example = self._read(true)
            self._circuit.require(self._circuit.any_of(-self._value(c) for c in example.compared))
            if not self._second.allows(example.compared, self._deadline):
                return example
            self._improve_guess(example.compared, true)
        return None

    def smallest(self, example: Example) -> Example:
        """Return a counterexample with the fewest things, as far as time allows."""
        things = [(gate, 1) for claim, gate in self._values.items() if claim.predicate == AT]
        with suppress(OutOfTime):
            while smaller := self.find([-self._circuit.at_least(len(example.layout), things)]):
                example = smaller
        return example

    def _updated_solver(self) -> GroundSolver:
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

    def _read(self, true: Collection[int]) -> Example:
        holding = frozenset(claim for claim, gate in self._values.items() if gate in true)
        met = [claim for claim, gate in self._compared.items() if gate in true]
        compared = [claim._replace(holds=claim in holding) for claim in met]
        # clingo looks for a reason among the first assumptions, and what is so says most.
        return Example(holding, sorted(compared, key=lambda claim: not claim.holds))

    def _require_guess_to_fail(self) -> None:
        circuit = self._circuit
        values, faults = self._second.checker.check(circuit, self._guess)
        for claim, is_met in self._compared.items():
            differs = circuit.differ(self._value(claim), values.get(claim, FALSE))
            faults.append(circuit.all_of([is_met, differs]))
        circuit.require(circuit.any_of(fault for fault in faults if -fault not in circuit.required))

    def _improve_guess(self, claims: Sequence[Claim], true: Collection[int]) -> None:
        """Change the guess so that it gives a match for these claims, and for many like them."""
        given = {self._second.literal(claim): self._value(claim) for claim in claims}
        guessed = [atom if gate in true else -atom for atom, gate in self._guess.items()]
        guessed = [literal for literal in guessed if literal not in given]
        match, doubted = self._nearest_match(list(given), guessed)
        constants = {}
        for literal in doubted:
            atom = abs(literal)
            if atom in self._unlearnt:
                if (atom in match) == (literal > 0):
                    continue
                if atom in match and self._learn_reason(atom, given):
                    continue
            constants[atom] = TRUE if atom in match else FALSE
        if constants:
            self._guess |= constants
            self._require_guess_to_fail()

    def _nearest_match(self, given: list[int], guessed: list[int]) -> tuple[set[int], list[int]]:
        """Return a match that keeps much of a guess, and the parts that had to be left open."""
        doubted: list[int] = []
        while True:
            match, core = self._second.solver.solve([*given, *guessed], self._deadline.left())
            if match is not None:
                return match, doubted
            doubted += [literal for literal in guessed if literal in core]
            guessed = [literal for literal in guessed if literal not in core]

    def _learn_reason(self, atom: int, given: Mapping[int, int]) -> bool:
        """If some of the given literals force a hidden choice, guess it whenever they hold."""
        if self._guess[atom] in (TRUE, FALSE):
            return False
        core = self._second.clash(list(given), [-atom], self._deadline)
        if core is None:
            return False
        circuit = self._circuit
        reason = circuit.all_of(given[literal] for literal in core)
        before, self._unlearnt[atom] = self._unlearnt[atom], circuit.new_input()
        now = circuit.any_of([reason, self._unlearnt[atom]])
        circuit.rules += [Rule.of([], [before, -now]), Rule.of([], [-before, now])]
        return True
