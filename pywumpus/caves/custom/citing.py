"""Which of a user's rules a proof in a custom cave cites.

The cited rules and observations force the conclusion wherever the other rules might put things.
Alone, they also have an answer set, so that plain clingo confirms the proof.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from pywumpus.caves.custom.board import AT, SENSED, Claim, WaivedBoard, board_for
from pywumpus.caves.custom.rules import STATED, Setting, as_cited
from pywumpus.core.caches import cached
from pywumpus.core.encodings import OwnRule, waivable
from pywumpus.core.facts import Atom
from pywumpus.core.solver import Source
from pywumpus.core.syntax import FUNCTION, ParsedRule, Term

_LOCATED = ((AT, 2), (SENSED, 2))


class ProofBoard(WaivedBoard):
    """A board on which a waived rule for a kind or a sense leaves it free in every cell.

    clingo grounds no atom for a cell that a rule leaves out. Without this freedom, a proof could
    rest on that silently.
    """

    def __init__(
        self, setting: Setting, deeds: Sequence[Atom], extra: Sequence[Source] = ()
    ) -> None:
        self._constants = setting.constants()
        own = waivable(setting.encodings, (), "__waived")[1]
        rules = [rule for _, rule in setting.rules() if rule.statement.kind == "Rule"]
        externals = [(f, rule) for f, rule in setting.rules() if rule.statement.kind == "External"]
        # The rules of an edited file of `asp/` come first. An `#external` is never waived.
        first = len(own) - len(rules)
        self._parsed = dict(enumerate([*rules, *(rule for _, rule in externals)], first))
        self._cited = [*own, *(as_cited(file, rule.statement) for file, rule in externals)]
        # A further rule would cancel an `#external`, so such a predicate is cited whole.
        fixed = {atom.signature for _, rule in externals for atom in rule.defines()} & {*STATED}
        self._free = {*_LOCATED} - fixed
        self._always = {
            number
            for number, rule in self._parsed.items()
            if any(atom.signature in fixed for atom in rule.defines())
        }
        self._needs = {number: set(self._definers(rule)) for number, rule in self._parsed.items()}
        freedom = "\n".join(self._freedom(setting, len(own)))
        super().__init__(setting, deeds, [*extra, Source("proof", freedom, is_verified=True)])

    def prove(
        self, observed: Sequence[Claim], denial: Sequence[Claim]
    ) -> tuple[list[Claim], list[OwnRule]] | None:
        """Return the observations and the rules that leave no layout with `denial`, if any do."""
        found = self.clash(observed, denial)
        if found is None:
            return None
        claims, core = found
        numbers = self._with_definitions(self._with_enough_for(claims, core))
        rules = [self._cited[number] for number in numbers]
        words = set(re.findall(r"[\w']+", " ".join(rule.text for rule in rules)))
        if words & self._constants.keys():
            rules += self._constants.values()  # All, since one may be defined by another.
        return claims, sorted(rules, key=_place)

    def _with_enough_for(self, claims: Sequence[Claim], core: Collection[int]) -> set[int]:
        """Add the rules without which the claims could not hold, such as the choice of a pit."""

        def suffice(numbers: Collection[int]) -> bool:
            return self.allows(claims, self._with_definitions(numbers))

        kept = set(range(len(self.own_rules)))
        if suffice(core) or not suffice(kept):  # No rules suffice for a contradiction.
            return set(core)
        for number in sorted(kept - {*core}, reverse=True):
            if suffice(kept - {number}):
                kept.remove(number)
        return kept

    def _with_definitions(self, numbers: Iterable[int]) -> list[int]:
        """Add the rules that define the user's own predicates in some rules, and so on."""
        found, pending = set(), [*numbers, *self._always]
        while pending:
            if (number := pending.pop()) not in found:
                found.add(number)
                pending += self._needs.get(number, ())
        return sorted(found)

    def _definers(self, rule: ParsedRule) -> Iterator[int]:
        read = [
            a for literal in rule.reads() for a in literal.atoms if a.signature not in self._free
        ]
        for number, other in self._parsed.items():
            if any(self._may_match(head, atom) for head in other.defines() for atom in read):
                yield number

    def _may_match(self, one: Term, other: Term) -> bool:
        if any(term.kind != FUNCTION or term.text in self._constants for term in (one, other)):
            return True
        pairs = zip(one.arguments, other.arguments, strict=False)
        return one.signature == other.signature and all(self._may_match(*pair) for pair in pairs)

    def _freedom(self, setting: Setting, count: int) -> Iterator[str]:
        board = board_for(setting, ())
        for number, rule in self._parsed.items():
            for atom in rule.defines():
                if atom.signature not in self._free:
                    continue
                term = atom.arguments[0]
                names = board.kinds if atom.name == AT else board.indicators
                if not term.variables():
                    names = [term.text]
                elif term.kind == FUNCTION:  # Such as mines(N).
                    names = [name for name in names if name.startswith(f"{term.name}(")]
                for name in names:
                    body = f"cell(C), __waived({number}), __waived({count})"
                    yield f"{{ {atom.name}({name},C) }} :- {body}."


@cached(2)
def proof_board(setting: Setting, deeds: tuple[Atom, ...]) -> ProofBoard:
    return ProofBoard(setting, deeds)


def _place(rule: OwnRule) -> tuple[str, int]:
    file, _, line = rule.name.rpartition(":")
    return file, int(line)
