"""Brave and cautious consequences of any ground program, kept up to date one observation at a time.

It assumes nothing about the rules. Two things keep each question to clingo small:

- A definition that nothing tests or asks about cannot remove an answer set, so it stays inactive.
- A decided atom links nothing. The active rules that are left fall into parts, and only those that
  an observation touches are solved again. Answers are remembered by a part's rules, renumbered.

An atom on a cycle is never simplified away. Even when it is true, it needs support from outside
the cycle, and clingo must check that.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import copy
from itertools import count
from typing import NamedTuple, Self

from pywumpus.core.caches import cached
from pywumpus.core.errors import InputError
from pywumpus.logic.solver import Atom, GroundSolver, Rule, Source, ground_within_limits

_LONGEST_CACHED = 200  # In rules.
_FREE, _TRUE = 0, 1  # Two of the values that `#external` can give. The others make an atom false.


class Ground(NamedTuple):
    """A ground program. Atoms are numbered from 1, and a negative literal is `not` that atom."""

    rules: list[Rule]
    shown: dict[str, int]  # For each term that may be shown, as clingo prints it, an atom.
    atoms: int  # How many numbers there are. The last is in no rule, and so is false.
    remarks: Sequence[InputError] = ()  # clingo's warnings and infos, each with its file and line.


def ground_apart(sources: Sequence[Source], facts: Iterable[Atom]) -> Ground:
    """Ground some rules in another process. Raise `InputError` at a fault or a limit."""
    with ground_within_limits(sources, facts) as (aspif, remarks), aspif.open("rb") as lines:
        return _read_aspif(lines)._replace(remarks=remarks)


def _read_aspif(lines: Iterable[bytes]) -> Ground:
    """Read clingo's intermediate format, as far as rules, shown terms and externals go."""
    rules: list[Rule] = []
    conditions: dict[str, list[list[int]]] = {}
    externals: dict[int, int] = {}
    for line in lines:
        kind, _, rest = line.partition(b" ")
        if kind == b"1":  # A rule.
            rules += _read_rule(list(map(int, rest.split())))
        elif kind == b"4":  # A shown term, and the literals under which it is shown.
            length, _, rest = rest.partition(b" ")
            term, literals = rest[: int(length)].decode(), rest[int(length) :].split()[1:]
            conditions.setdefault(term, []).append(list(map(int, literals)))
        elif kind == b"5":  # An external atom.
            atom, value = map(int, rest.split())
            externals[atom] = value
    defined = {atom for rule in rules for atom in rule.head}
    for atom, value in externals.items():
        # clingo ignores the `#external` of an atom that a rule defines.
        if atom not in defined and value in (_FREE, _TRUE):
            rules.append(Rule(value == _FREE, (atom,), (), 0))
    used = [abs(n) for each in conditions.values() for literals in each for n in literals]
    used += [abs(n) for rule in rules for n in (*rule.head, *(n for n, _ in rule.body))]
    fresh = count(max(used, default=0) + 1)
    shown = {}
    for term, each in conditions.items():
        if len(each) == len(each[0]) == 1 and each[0][0] > 0:
            shown[term] = each[0][0]
        else:
            shown[term] = next(fresh)
            rules += [Rule.of([shown[term]], literals) for literals in each]
    return Ground(rules, shown, next(fresh) + 1)


def _read_rule(numbers: list[int]) -> Iterator[Rule]:
    """Yield one rule of the intermediate format. A choice becomes one rule for each atom."""
    is_choice, size, *rest = numbers
    head = rest[:size]
    is_weighted, bound, *literals = rest[size:]
    if is_weighted:  # The number of literals comes next, and then each with its weight.
        body = tuple(zip(literals[1::2], literals[2::2], strict=True))
    else:
        body = tuple((literal, 1) for literal in literals)
    if is_choice:
        yield from (Rule(True, (atom,), body, bound) for atom in head)
    else:
        yield Rule(False, tuple(head), body, bound)


class Dependencies:
    """Which rules define each atom of a ground program, and which use it."""

    def __init__(self, ground: Ground) -> None:
        self.rules = ground.rules
        self.defining: list[list[int]] = [[] for _ in range(ground.atoms)]
        self.using: list[list[int]] = [[] for _ in range(ground.atoms)]
        for number, rule in enumerate(self.rules):
            for atom in rule.head:
                self.defining[atom].append(number)
            for literal, _ in rule.body:
                self.using[abs(literal)].append(number)
        self.cyclic = self._cyclic()
        # The rules that can remove an answer set by themselves.
        self.tests = [n for n, rule in enumerate(self.rules) if not rule.head]
        self.tests += [n for atom in sorted(self.cyclic) for n in self.defining[atom]]

    def atoms_of(self, number: int) -> list[int]:
        rule = self.rules[number]
        return [*rule.head, *(abs(literal) for literal, _ in rule.body)]

    def cone(self, rules: Iterable[int], known: Collection[int] = ()) -> set[int]:
        """Return some rules and all that they depend on, except those that are `known`."""
        found = {number for number in rules if number not in known}
        pending = list(found)
        while pending:
            for atom in self.atoms_of(pending.pop()):
                new = [n for n in self.defining[atom] if n not in found and n not in known]
                found.update(new)
                pending += new
        return found

    def bearing_on(self, atoms: Iterable[int]) -> set[int]:
        """Return the rules that define some atoms, the tests, and all that those depend on."""
        return self.cone([*self.tests, *(n for atom in atoms for n in self.defining[atom])])

    def _cyclic(self) -> set[int]:
        """Return the atoms on or between cycles, by peeling all others off from both ends."""
        edges = [(abs(n), atom) for r in self.rules for atom in r.head for n, _ in r.body]
        for _ in range(2):
            waiting = Counter(b for _, b in edges)
            after: dict[int, list[int]] = {}
            for a, b in edges:
                after.setdefault(a, []).append(b)
            free = [atom for atom in after if not waiting[atom]]
            for atom in free:
                for later in after.get(atom, ()):
                    waiting[later] -= 1
                    if not waiting[later]:
                        free.append(later)
            edges = [(b, a) for a, b in edges if waiting[a] and waiting[b]]
        disjunctions = (rule.head for rule in self.rules if len(rule.head) > 1)
        return {atom for edge in edges for atom in edge}.union(*disjunctions)


class Slicer:
    """What is known of a program's atoms, given the literals that have been assumed."""

    def __init__(self, program: Dependencies) -> None:
        self.program = program
        self.values: dict[int, bool] = {}  # What holds in every answer set, or in none.
        self._active: set[int] = set()

    def copy(self) -> Self:
        other = copy(self)
        other.values = dict(self.values)
        other._active = set(self._active)
        return other

    def start(self, asked: Iterable[int]) -> bool:
        """Decide what can be decided of the `asked` atoms. Tell whether there is an answer set."""
        asked = list(asked)
        self._active = self.program.bearing_on(asked)
        return self._settle(sorted(self._active), asked, [])

    def assume(self, literals: Iterable[int]) -> list[int] | None:
        """Return the atoms that are newly decided; or None, changing nothing, if nothing fits."""
        program = self.program
        decided: list[int] = []
        touched: list[int] = []
        fits = True
        for literal in literals:
            atom = abs(literal)
            if atom in self.values:
                fits &= self.values[atom] == (literal > 0)
                continue
            self.values[atom] = literal > 0
            decided.append(atom)
            self._active |= program.cone(program.defining[atom], self._active)
            touched += program.defining[atom]
            touched += filter(self._active.__contains__, program.using[atom])
        try:
            fits = fits and self._settle(touched, decided[:], decided)
        except BaseException:
            fits = False
            raise
        finally:
            if not fits:
                for atom in decided:
                    del self.values[atom]
        return decided if fits else None

    def evaluate(self, atom: int, depth: int = 4) -> bool | None:
        """Return an atom's value if it follows from decided atoms without search; else None."""
        if atom in self.values or not depth:
            return self.values.get(atom)
        value: bool | None = False
        for rule in map(self.program.rules.__getitem__, self.program.defining[atom]):
            truths = [(self.evaluate(abs(n), depth - 1), n > 0, weight) for n, weight in rule.body]
            least = sum(weight for truth, wanted, weight in truths if truth == wanted)
            if least >= rule.bound and not rule.is_choice and len(rule.head) == 1:
                return True
            if least + sum(weight for truth, _, weight in truths if truth is None) >= rule.bound:
                value = None
        return value

    def _settle(self, touched: Sequence[int], atoms: Sequence[int], decided: list[int]) -> bool:
        """Solve each part around some rules and atoms, and add what that decides to `decided`."""
        seeds = list(atoms)
        for number in touched:
            rule = self._reduced(number)
            if rule and not rule.head and not rule.body:
                return False
            seeds += self.program.atoms_of(number)
        done: set[int] = set()
        for seed in seeds:
            if seed not in done and self._is_open(seed):
                part, rules = self._part(seed)
                done.update(part)
                solve = _solve_cached if len(rules) <= _LONGEST_CACHED else _solve
                found = solve(rules, len(part))
                if found is None:
                    return False
                for number, value in found:
                    if part[number - 1] not in self.values:
                        self.values[part[number - 1]] = value
                        decided.append(part[number - 1])
        return True

    def _is_open(self, atom: int) -> bool:
        """Tell whether an atom is undecided, or is true but has no rule that surely derives it."""
        value = self.values.get(atom)
        if not value:
            return value is None
        if atom in self.program.cyclic:
            return True
        return not any(self._body(n) == ((), 0) for n in self.program.defining[atom])

    def _body(self, number: int) -> tuple[tuple[tuple[int, int], ...], int] | None:
        """Return the open literals of a body and the weight that it lacks; None if it is false."""
        _, _, body, bound = self.program.rules[number]
        values, cyclic = self.values, self.program.cyclic
        left = []
        most = 0
        for literal, weight in body:
            value = values.get(abs(literal))
            if value is None or (value and literal in cyclic):
                left.append((literal, weight))
                most += weight
            elif value == (literal > 0):
                bound -= weight
        if most < bound:
            return None
        return (tuple(left), bound) if bound > 0 else ((), 0)

    def _reduced(self, number: int) -> Rule | None:
        """Return a rule without its decided atoms, or None if it no longer says anything."""
        rule = self.program.rules[number]
        head = tuple(atom for atom in rule.head if self.values.get(atom) is not False)
        body = self._body(number)
        if body is None or (rule.is_choice and not head) or (head and not self._is_open(head[0])):
            return None
        return Rule(rule.is_choice, head, *body)

    def _part(self, seed: int) -> tuple[list[int], tuple[Rule, ...]]:
        """Return the atoms that are linked to one, and their rules with those numbered from 1."""
        part = [seed]
        numbers = {seed: 1}
        seen: set[int] = set()
        rules = []

        def number(atom: int) -> int:
            if atom not in numbers:
                part.append(atom)
                numbers[atom] = len(part)
            return numbers[atom]

        for atom in part:
            if atom in self.values:
                rules.append(Rule.of([], [-numbers[atom]]))
            for index in self._rules_at(atom):
                if index not in seen and (rule := self._reduced(index)):
                    body = tuple((number(n) if n > 0 else -number(-n), w) for n, w in rule.body)
                    rules.append(
                        Rule(rule.is_choice, tuple(map(number, rule.head)), body, rule.bound)
                    )
                seen.add(index)
        return part, tuple(rules)

    def _rules_at(self, atom: int) -> Iterator[int]:
        """Yield the rules that link an atom to others."""
        yield from self.program.defining[atom]
        if atom not in self.values or atom in self.program.cyclic:
            yield from filter(self._active.__contains__, self.program.using[atom])


def _solve(rules: Sequence[Rule], atoms: int) -> Sequence[tuple[int, bool]] | None:
    return GroundSolver(rules, range(1, atoms + 1)).decided()


_solve_cached = cached(2**14)(_solve)
