"""Decides whether added rules that are true of the whole map are also true of the cells in view.

If they are, the real world is always among clingo's answer sets, and so nothing false is proved.

A constraint must be *sound*: if its body holds in view, then it holds on the whole map too. The
body `3 { pit(C) }` is sound, since three pits in view are three pits in the cave. Under `not`, a
part must be *complete*: if it holds on the whole map, then it holds in view. `3 { pit(C) }` is not
complete, since some of the pits may be out of sight. The analysis starts at each constraint, and
passes these two needs down to every literal and to the rules that define it.

Two repairs make a literal about one cell complete. If the rule names the cell, that cell is put in
view. Otherwise the literal is *guarded*: it counts as false only where the cell is in view.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from pywumpus.logic.added_rules import Vocabulary
from pywumpus.logic.solver import Source
from pywumpus.logic.syntax import (
    FUNCTION,
    INTERVAL,
    MIRRORED,
    NEGATED,
    NUMBER,
    POOL,
    VARIABLE,
    Aggregate,
    BodyPart,
    Comparison,
    Element,
    Literal,
    ParsedRule,
    Term,
    flattened,
    parsed_rules,
    terms_in,
)

WALL = "wall/1"  # The one local predicate that goes on past any board.
_OF_ROOMS = ("cell/1", "beside/2")  # In an added rule, these speak of rooms and not of walls.
_STOOD_IN = ("visited/1", "stood/2")


class Need(Enum):
    """How a part of a rule must relate, in view, to its truth on the whole map."""

    SOUND = "if it holds in view, it holds on the whole map"
    COMPLETE = "if it holds on the whole map, it holds in view"

    @property
    def opposite(self) -> "Need":
        return Need.COMPLETE if self is Need.SOUND else Need.SOUND


@dataclass(frozen=True, eq=False)
class AddedRule:
    """A rule and its file."""

    source: Source
    parsed: ParsedRule


class CannotCheck(Exception):
    """The truth of an atom in a rule depends on what is out of sight."""

    def __init__(self, rule: AddedRule, atom: Term) -> None:
        self.rule, self.atom = rule, atom


def predicate(atom: Term) -> str:
    return f"{atom.name}/{len(atom.arguments)}"


class AddedRules:
    """All the added rules, with the predicates that are the user's own."""

    def __init__(
        self, files: Sequence[Source], added: Sequence[Source], vocabulary: Vocabulary
    ) -> None:
        self.vocabulary = vocabulary
        self.rules = [AddedRule(s, parsed) for s in added for parsed in parsed_rules(s)]
        self.shipped: set[str] = set()  # Every predicate of the game's encodings.
        for parsed in (each for file in files for each in parsed_rules(file)):
            self.shipped |= {*map(predicate, parsed.defines()), *_predicates_read(parsed)}
        # For each of the user's own predicates, the rules that define it, and with which atoms.
        self.definitions: dict[str, list[tuple[AddedRule, Element, Term]]] = defaultdict(list)
        self._readers: dict[str, list[AddedRule]] = defaultdict(list)
        for rule in self.rules:
            for element in rule.parsed.head:
                for atom in _derived_atoms(element):
                    name = predicate(atom)
                    if name not in vocabulary.local and name not in vocabulary.derivable:
                        self.definitions[name].append((rule, element, atom))
            for name in _predicates_read(rule.parsed):
                self._readers[name].append(rule)
        self.definitions = dict(self.definitions)

    def is_own(self, name: str) -> bool:
        return name in self.definitions or name not in self.shipped

    def defined_by(self, rule: AddedRule) -> set[str]:
        return {name for name in map(predicate, rule.parsed.defines()) if self.is_own(name)}

    def depending_on(self, rules: Iterable[AddedRule]) -> set[AddedRule]:
        """Return some rules, and all those that use what they define, directly or not."""
        found, pending, followed = set(rules), list(rules), set[str]()
        while pending:
            for name in self.defined_by(pending.pop()) - followed:
                followed.add(name)
                pending += set(self._readers[name]) - found
                found.update(self._readers[name])
        return found

    def is_test(self, rule: AddedRule) -> bool:
        """Tell whether a rule does more than define the user's own predicates."""
        parsed = rule.parsed
        if not parsed.head or (parsed.choice and parsed.choice.bounds):
            return True
        if any(atom.name.startswith("-") for atom in parsed.defines()):
            return True  # clingo forbids `-pit(C)` together with `pit(C)`.
        return not all(self.derives_own(element) for element in parsed.head)

    def derives_own(self, element: Element) -> bool:
        atoms = _derived_atoms(element)
        return bool(atoms) and all(self.is_own(predicate(atom)) for atom in atoms)

    def may_be_a_wall(self, rule: AddedRule, atom: Term) -> bool:
        """`cell(C)` means a room, unless its rule calls C a wall, or states a fact about it."""
        if predicate(atom) not in _OF_ROOMS:
            return False
        cell, local = atom.arguments[0], self.vocabulary.local
        positive = (literal for literal in rule.parsed.reads() if not literal.negations)
        said = [each for literal in positive for each in literal.atoms if predicate(each) == WALL]
        if not cell.variables():  # As in `pit((3,3)) :- cell((3,3)).`
            said += [each for each in rule.parsed.defines() if predicate(each) in local]
        return any(each.arguments[0] == cell for each in said)

    def is_unstratified(self, rule: AddedRule) -> bool:
        """Tell whether a rule guesses by disjunction, or by a cycle through `not` or a count."""
        parsed, defined = rule.parsed, self.defined_by(rule)
        if defined and not parsed.choice and (len(parsed.head) > 1 or parsed.head[0].condition):
            return True
        conditions = [part for element in parsed.head for part in element.condition]
        not_plain = [
            part
            for part in (*parsed.body, *conditions)
            if not isinstance(part, Literal) or part.negations
        ]
        read = {predicate(atom) for atom in _atoms_in(not_plain)} & self.definitions.keys()
        if not (defined and read):
            return False
        return any(read & self.defined_by(other) for other in self.depending_on([rule]))


class _Context(NamedTuple):
    """What the rest of a rule says about the variables of one of its parts."""

    rule: AddedRule
    in_view: frozenset[str] = frozenset()  # The terms that are surely cells in view.
    visited: frozenset[str] = frozenset()  # Those of them that are visited cells.
    bound: frozenset[str] = frozenset()  # The variables that get their values elsewhere.
    may_be_low: frozenset[str] = frozenset()  # Those that may count only what is in view.


class Analysis:
    """Checks rules one after another, and collects the repairs that they need."""

    def __init__(self, added: AddedRules, sees_board: bool) -> None:
        """With `sees_board`, every room of the map is in view."""
        self._added, self._sees_board = added, sees_board
        words = self._words = added.vocabulary
        self._complete, self._local = set(words.complete), set(words.local)
        if sees_board:
            self._complete |= (self._local - {WALL}) | words.complete_on_board
            self._local = {WALL}
        self._classify_own_predicates()
        self._unstratified = [rule for rule in added.rules if added.is_unstratified(rule)]
        self._guessed = {name for rule in self._unstratified for name in added.defined_by(rule)}
        self.forget()

    def forget(self) -> None:
        """Start again, with no rule checked."""
        self.named: set[str] = set()  # The cells to put in view.
        self.guarded: set[tuple[AddedRule, Literal]] = set()
        self.shipped_used: set[str] = set()  # The predicates met that are not known in full.
        self._must_be_sound: set[tuple[AddedRule, Literal]] = set()
        self._followed: set[tuple[str, Need, frozenset[int]]] = set()

    def tests(self) -> list[AddedRule]:
        """Return the rules that can leave a world without an answer set."""
        guessing = set(self._unstratified)
        return [r for r in self._added.rules if self._added.is_test(r) or r in guessing]

    def check(self, rule: AddedRule) -> None:
        """Raise `CannotCheck` unless the test holds in view whenever it holds on the whole map."""
        parsed, derivable = rule.parsed, self._words.derivable
        context = self._need_body(rule, Need.SOUND, ())
        context = context._replace(bound=context.bound | _global_variables(parsed))
        if parsed.choice:
            self._need_aggregate(parsed.choice, Need.COMPLETE, context, is_head=True)
        for element in parsed.head:
            inner = self._need_all(element.condition, Need.SOUND, context)
            names = {predicate(atom) for atom in _derived_atoms(element)}
            for name in sorted({name[1:] for name in names if name.startswith("-")}):
                if name in self._added.definitions:
                    self._need_definitions(name, Need.SOUND, frozenset())
                else:
                    self.shipped_used.add(name)
            if names & self._guessed:
                self._check_guess(rule, element)
            elif not (parsed.choice or names & derivable or self._added.derives_own(element)):
                # The head `pit(C)` means the same as `not pit(C)` in the body of a constraint.
                self._need_all(element.condition, Need.COMPLETE, context)
                self._need_literal(element.literal, Need.COMPLETE, inner, is_head=True)

    def _check_guess(self, rule: AddedRule, element: Element) -> None:
        """A guess is followed only if it is the same everywhere, or is made cell by cell."""
        for atom in _derived_atoms(element):
            if predicate(atom) not in self._complete and predicate(atom) not in self._local:
                raise CannotCheck(rule, atom)
            self._need_definitions(predicate(atom), Need.SOUND, frozenset())

    def _classify_own_predicates(self) -> None:
        """Add the user's predicates that are known in full, and those that are local."""
        added = self._added
        unseen = added.shipped - self._complete - added.definitions.keys()
        readers = [rule for rule in added.rules if unseen & _predicates_read(rule.parsed)]
        incomplete = {n for rule in added.depending_on(readers) for n in added.defined_by(rule)}
        own = added.definitions.keys() | {
            name
            for rule in added.rules
            for name in _predicates_read(rule.parsed)
            if added.is_own(name)
        }
        self._complete = (self._complete - own) | (own - incomplete)
        self._local |= incomplete
        while dropped := {n for n in incomplete & self._local if not self._is_defined_locally(n)}:
            self._local -= dropped

    def _is_defined_locally(self, name: str) -> bool:
        """Tell whether a predicate's truth in a cell depends on nothing unseen but that cell."""
        for rule, element, head in self._added.definitions[name]:
            cell = self._cell_of(head)
            if cell is None or not _is_one_value(head):
                return False
            atoms = list(_atoms_in([*rule.parsed.body, *element.condition]))
            if not rule.parsed.choice:
                atoms += rule.parsed.defines()  # The other atoms of a disjunction.
            for atom in atoms:
                is_same_cell = predicate(atom) in self._local and self._cell_of(atom) == cell
                if predicate(atom) not in self._complete and not is_same_cell:
                    return False
        return True

    def _cell_of(self, atom: Term) -> str | None:
        """Return the cell that an atom is about. Users write both `near(C)` and `near(X,Y)`."""
        if len(atom.arguments) == 1 or predicate(atom) in self._words.local:
            return atom.arguments[0].text
        if len(atom.arguments) == 2:
            return "({},{})".format(*(argument.text for argument in atom.arguments))
        return None

    def _need_definitions(self, name: str, need: Need, low_arguments: frozenset[int]) -> None:
        if name in self._complete or (name, need, low_arguments) in self._followed:
            return
        self._followed.add((name, need, low_arguments))
        for rule, element, atom in self._added.definitions[name]:
            if need is Need.COMPLETE and name in self._guessed:
                raise CannotCheck(rule, atom)
            low = [atom.arguments[index].text for index in low_arguments]
            self._need_all(element.condition, need, self._need_body(rule, need, low))

    def _need_body(self, rule: AddedRule, need: Need, low_in_head: Sequence[str]) -> _Context:
        may_be_low = _variables_that_may_be_low(rule.parsed, need, low_in_head)
        context = self._need_all(rule.parsed.body, need, _Context(rule, may_be_low=may_be_low))
        return context._replace(may_be_low=frozenset())

    def _need_all(self, parts: Sequence[BodyPart], need: Need, outer: _Context) -> _Context:
        """Pass a need to each part of a conjunction. Return what it says of its variables."""
        context = self._within(parts, need, outer)
        nested = context._replace(bound=context.bound | _global_variables(outer.rule.parsed))
        for part in parts:
            if isinstance(part, Literal):
                self._need_literal(part, need, context)
            elif isinstance(part, Aggregate):
                self._need_aggregate(part, need, nested)
            elif isinstance(part, Element):  # The literal holds wherever the condition does.
                plain = nested._replace(may_be_low=frozenset())
                inner = self._need_all(part.condition, need.opposite, plain)
                self._need_literal(part.literal, need, inner)
        return context

    def _within(self, parts: Sequence[BodyPart], need: Need, outer: _Context) -> _Context:
        positive = [
            part.atoms[0]
            for part in parts
            if isinstance(part, Literal) and not part.negations and len(part.atoms) == 1
        ]
        about = [
            (predicate(a), a) for a in positive if a.arguments and _is_one_value(a.arguments[0])
        ]
        visited = outer.visited | {a.arguments[0].text for name, a in about if name in _STOOD_IN}
        in_view = {*outer.in_view, *visited}
        for name, atom in about:
            if name == "beside/2" and atom.arguments[0].text in visited:
                if _is_one_value(atom.arguments[1]):
                    in_view.add(atom.arguments[1].text)
            elif name in self._words.only_in_view and need is Need.SOUND:
                in_view.add(atom.arguments[0].text)
        # A literal that may be guarded gives no values, since it would then stand under `not`.
        binding = [atom for atom in positive if not self._can_guard_positive(predicate(atom))]
        bound = {*outer.bound, *(v for atom in binding for v in _pattern_variables(atom))}
        for part in parts:
            if isinstance(part, Comparison) and part.operators == ("=",) and not part.negations:
                for side, other in (part.terms, part.terms[::-1]):
                    if bound.issuperset(other.variables()):
                        bound.update(_pattern_variables(side))
        return outer._replace(in_view=frozenset(in_view), visited=visited, bound=frozenset(bound))

    def _need_aggregate(
        self, aggregate: Aggregate, need: Need, context: _Context, is_head: bool = False
    ) -> None:
        needs = _needs_of_elements(aggregate, need, context.may_be_low)
        context = context._replace(may_be_low=frozenset())
        for element in aggregate.elements:
            sign = self._sign_of_weight(element) if aggregate.function == "sum" else 1
            own_needs = needs if sign >= 0 else set()
            if sign <= 0:  # A negative weight lowers the sum.
                own_needs = own_needs | {each.opposite for each in needs}
            for each in sorted(own_needs, key=str):
                if is_head:
                    inner = self._need_all(element.condition, each, context)
                    self._need_literal(element.literal, each, inner, is_head=True)
                else:
                    literals = [element.literal] if element.literal else []
                    self._need_all([*literals, *element.condition], each, context)

    def _sign_of_weight(self, element: Element) -> int:
        """Return 1 if a weight is never negative, -1 if it is never positive, and otherwise 0."""
        if not element.terms or element.terms[0].kind == NUMBER:
            return 1
        weight = element.terms[0].text
        if re.fullmatch(r"-\d+", weight):
            return -1
        positive = [p for p in element.condition if isinstance(p, Literal) and not p.negations]
        for atom in (literal.atoms[0] for literal in positive if len(literal.atoms) == 1):
            name = predicate(atom)
            for index in (n for n, each in enumerate(atom.arguments) if each.text == weight):
                stated = [
                    head.arguments[index] for *_, head in self._added.definitions.get(name, ())
                ]
                are_numbers = bool(stated) and all(each.kind == NUMBER for each in stated)
                if are_numbers or self._words.never_negative.get(name) == index:
                    return 1
        return 0

    def _need_literal(
        self,
        literal: Literal | Comparison | None,
        need: Need,
        context: _Context,
        is_head: bool = False,
    ) -> None:
        if not isinstance(literal, Literal):
            return
        need = need.opposite if literal.negations == 1 else need
        for atom in literal.atoms:
            if predicate(atom) not in self._complete:
                self._need_unseen_atom(literal, atom, need, context, is_head)
            elif need is Need.COMPLETE and self._added.may_be_a_wall(context.rule, atom):
                raise CannotCheck(context.rule, atom)  # Walls go on past the board.

    def _need_unseen_atom(
        self, literal: Literal, atom: Term, need: Need, context: _Context, is_head: bool
    ) -> None:
        """Pass a need to an atom whose predicate is not known in full."""
        name = predicate(atom)
        if not self._added.is_own(name):
            self.shipped_used.add(name)
        if name in self._local and self._repair(literal, atom, need, context, is_head):
            return
        if self._added.is_own(name):
            low = (n for n, each in enumerate(atom.arguments) if each.text in context.may_be_low)
            self._need_definitions(name, need, frozenset(() if literal.negations else low))
        elif need is Need.COMPLETE or name not in {*self._local, *self._words.partial}:
            raise CannotCheck(context.rule, atom)
        if need is Need.SOUND:
            self._must_be_sound.add((context.rule, literal))
            if (context.rule, literal) in self.guarded:
                raise CannotCheck(context.rule, atom)

    def _repair(
        self, literal: Literal, atom: Term, need: Need, context: _Context, is_head: bool
    ) -> bool:
        """Make a local atom meet its need, by naming its cell or guarding it. Say if that works."""
        name, cell, use = predicate(atom), self._cell_of(atom), (context.rule, literal)
        is_own, variables = self._added.is_own(name), atom.variables()
        if literal.negations:
            can_guard = "_" not in variables and (is_own or len(atom.arguments) == 1)
        else:
            is_bound = is_head or context.bound.issuperset(variables)
            can_guard = is_bound and self._can_guard_positive(name)
        if self._sees_board and name == WALL and can_guard:
            # Whatever is not a room of the board is a wall, so this is exact.
            self.guarded.add(use)
            return True
        if need is Need.SOUND or cell is None:
            return False
        if cell in context.in_view:
            return True
        cell_terms = atom.arguments if is_own else atom.arguments[:1]
        if not any(term.variables() for term in cell_terms):
            self.named.add(cell)
            return True
        if can_guard and use not in self._must_be_sound:
            self.guarded.add(use)
            return True
        return False

    def _can_guard_positive(self, name: str) -> bool:
        return name in self._local and name in self._words.local and name.endswith("/1")


def _needs_of_elements(aggregate: Aggregate, need: Need, may_be_low: frozenset[str]) -> set[Need]:
    """A lower bound passes its need on to what it counts, and an upper bound the opposite one."""
    need = need.opposite if aggregate.negations == 1 else need
    needs = set()
    for operator, term in aggregate.bounds:
        if aggregate.function == "min":  # More elements give a lower minimum.
            operator = MIRRORED[operator]
        elif operator == "=" and term.text in may_be_low and not aggregate.negations:
            needs.add(Need.SOUND)
            continue
        elif aggregate.function == "count" and term.text == "0":  # No count is below 0.
            if operator == ">=":
                continue
            operator = {"=": "<=", "!=": ">"}.get(operator, operator)
        if operator not in ("<", "<="):
            needs.add(need)
        if operator not in (">", ">="):
            needs.add(need.opposite)
    return needs


def _variables_that_may_be_low(
    rule: ParsedRule, need: Need, low_in_head: Sequence[str]
) -> frozenset[str]:
    """Return the variables whose value may be too low, such as N in `N = #count {...}, N > 3`.

    Such a variable is given its value once, and is otherwise only compared in the harmless way.
    """
    harmless = (">", ">=") if need is Need.SOUND else ("<", "<=")
    heads: list[BodyPart] = [rule.choice] if rule.choice else list(rule.head)
    uses = Counter(name for term in terms_in([*heads, *rule.body]) for name in term.variables())
    uses.subtract(low_in_head)
    for part in rule.body:
        if isinstance(part, Comparison) and len(part.operators) == 1:
            operator = NEGATED[part.operators[0]] if part.negations == 1 else part.operators[0]
            left, right = part.terms
            if operator in harmless:
                uses[left.text] -= 1
            elif MIRRORED[operator] in harmless:
                uses[right.text] -= 1
    return frozenset(name for name, count in uses.items() if count == 1)


def _derived_atoms(element: Element) -> tuple[Term, ...]:
    literal = element.literal
    return literal.atoms if isinstance(literal, Literal) and not literal.negations else ()


def _predicates_read(rule: ParsedRule) -> set[str]:
    return {predicate(atom) for literal in rule.reads() for atom in literal.atoms}


def _atoms_in(parts: Iterable[BodyPart]) -> Iterator[Term]:
    for part in flattened(parts):
        if isinstance(part, Literal):
            yield from part.atoms


def _global_variables(rule: ParsedRule) -> set[str]:
    """Return the variables of the body that are not local to an aggregate or a condition."""
    outermost = [part for part in rule.body if isinstance(part, Literal | Comparison)]
    return {name for term in terms_in(outermost) for name in term.variables()} - {"_"}


def _pattern_variables(term: Term) -> list[str]:
    """Return the variables that get a value when the term is matched."""
    if term.kind == VARIABLE:
        return [] if term.text == "_" else [term.text]
    inner = term.arguments if term.kind == FUNCTION else ()
    return [name for argument in inner for name in _pattern_variables(argument)]


def _is_one_value(term: Term) -> bool:
    """Tell whether a term has the same value wherever it stands in its rule."""
    return not any(part.kind in (POOL, INTERVAL) or part.text == "_" for part in term.parts())
