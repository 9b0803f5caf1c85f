"""A user's rules as a ground program that Python can read."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from pywumpus.core.errors import InputError
from pywumpus.core.facts import Atom
from pywumpus.core.solver import Rule, Source, ground_within_limits

_FREE, _TRUE = 0, 1  # Two of the values that `#external` can give. The others make an atom false.


class Ground(NamedTuple):
    """A ground program. Atoms are numbered from 1, and a negative literal is `not` that atom."""

    rules: list[Rule]
    shown: dict[str, int]  # For each term that may be shown, as clingo prints it, an atom.
    atoms: int  # How many numbers there are. The last is in no rule, and so is false.
    remarks: Sequence[InputError] = ()  # clingo's warnings and infos, each with its file and line.


def ground_apart(sources: Sequence[Source], facts: Iterable[Atom]) -> Ground:
    """Ground some rules, or raise `InputError` with clingo's message or the limits."""
    with ground_within_limits(sources, facts) as (aspif, remarks), aspif.open("rb") as lines:
        return _read_aspif(lines)._replace(remarks=remarks)


def _read_aspif(lines: Iterable[bytes]) -> Ground:
    """Read clingo's intermediate format, as far as rules, shown terms and externals go."""
    rules: list[Rule] = []
    conditions: dict[str, list[list[int]]] = {}
    externals: dict[int, int] = {}
    for line in lines:
        kind, _, rest = line.partition(b" ")
        if kind == b"1":
            rules += _read_rule(list(map(int, rest.split())))
        elif kind == b"4":
            length, _, rest = rest.partition(b" ")
            term, literals = rest[: int(length)].decode(), rest[int(length) :].split()[1:]
            conditions.setdefault(term, []).append(list(map(int, literals)))
        elif kind == b"5":
            atom, value = map(int, rest.split())
            externals[atom] = value
    defined = {atom for rule in rules for atom in rule.head}
    for atom, value in externals.items():
        # clingo ignores the `#external` of an atom that a rule defines.
        if atom not in defined and value in (_FREE, _TRUE):
            rules.append(Rule(value == _FREE, (atom,), (), 0))
    used = [abs(n) for each in conditions.values() for literals in each for n in literals]
    used += [abs(n) for rule in rules for n in (*rule.head, *(n for n, _ in rule.body))]
    fresh, shown = count(max(used, default=0) + 1), {}
    for term, each in conditions.items():
        if len(each) == len(each[0]) == 1 and each[0][0] > 0:
            shown[term] = each[0][0]
        else:
            shown[term] = next(fresh)
            rules += [Rule.of([shown[term]], literals) for literals in each]
    return Ground(rules, shown, next(fresh) + 1)


def _read_rule(numbers: list[int]) -> Iterator[Rule]:
    is_choice, size = bool(numbers[0]), numbers[1]
    head, (is_weighted, *rest) = numbers[2 : 2 + size], numbers[2 + size :]
    body = tuple(
        zip(rest[2::2], rest[3::2], strict=True) if is_weighted else ((n, 1) for n in rest[1:])
    )
    # The atoms of one choice have nothing to do with each other.
    for atoms in ((atom,) for atom in head) if is_choice else [tuple(head)]:
        yield Rule(is_choice, atoms, body, rest[0])
