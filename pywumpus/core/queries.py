"""A user's question, as a conjunction of literals. Only names and numbers reach clingo."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pywumpus.core.errors import InputError, quote, unknown
from pywumpus.core.limits import MAX_SIDE

MOST_LITERALS = 100

_LITERAL = re.compile(r"\s*(not\s+)?(\w+)\s*\(((?:[^()]|\([^()]*\))*)\)\s*(?:[,;]|\.?\s*$)")
_NUMBER, _VARIABLE, _CONSTANT = r"-?\d{1,9}", r"[A-Z]\w*", r"(?!not$)[a-z]\w*"


class Literal(NamedTuple):
    """A belief term about the cell that its first two arguments give, or its denial."""

    holds: bool
    term: str
    arguments: tuple[str, ...]

    def __str__(self) -> str:
        return "not " * (not self.holds) + self.atom

    @property
    def atom(self) -> str:
        return f"{self.term}({','.join(self.arguments)})"

    @property
    def variables(self) -> list[str]:
        return [word for word in self.arguments if word[0].isupper()]

    @property
    def cell(self) -> tuple[int, int] | None:
        x, y, *_ = self.arguments
        return None if {x, y} & {*self.variables} else (int(x), int(y))


def read_query(text: object, terms: Mapping[str, int]) -> list[Literal]:
    """Read literals in some `terms`, each of which has its number of arguments."""
    literals = list(_literals(text, terms))
    if len(literals) > MOST_LITERALS:
        raise InputError(f"a query has at most {MOST_LITERALS} literals", "Split it.")
    bound = {v for each in literals for v in each.arguments[: None if each.holds else 2]}
    for variable in (v for each in literals for v in each.variables if v not in bound):
        raise InputError(f"{variable} stands only under 'not'", "Give it a value.")
    return literals


def _literals(text: object, terms: Mapping[str, int]) -> Iterator[Literal]:
    rest = text if isinstance(text, str) and text.strip() else None
    while rest != "":
        match = _LITERAL.match(rest) if rest else None
        if rest is None or match is None:
            remedy = f"Write literals with commas between them, as '{next(iter(terms))}(2,2)'."
            raise InputError(f"{quote(rest or text)} is not a query", remedy)
        term, rest = match[2], rest[match.end() :].strip()
        if term not in terms:
            raise unknown("term", term, terms)
        words = re.sub(r"[()\s]", "", match[3]).split(",")  # A cell may be a pair: pit((2,2)).
        forms = [f"{_NUMBER}|{_VARIABLE}"] * 2 + [f"{_NUMBER}|{_VARIABLE}|{_CONSTANT}"] * len(words)
        is_plain = all(re.fullmatch(f, w, re.ASCII) for f, w in zip(forms, words, strict=False))
        if len(words) != terms[term] or not is_plain:
            form = f"{term}({','.join(['X', 'Y', *'N' * (terms[term] - 2)])})"
            remedy = f"Write {form}, with numbers or with variables in capitals."
            raise InputError(f"{quote(match[0].strip(' ,;'))} is not a literal", remedy)
        arguments = tuple(str(int(w)) if re.fullmatch(_NUMBER, w) else w for w in words)
        literal = Literal(not match[1], term, arguments)
        if max(map(abs, literal.cell or (0,))) > MAX_SIDE:
            raise InputError(f"{literal.atom} is beyond any map", f"Sides are at most {MAX_SIDE}.")
        yield literal
