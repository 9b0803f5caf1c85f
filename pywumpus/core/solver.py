"""The one module that talks to clingo. Only plain values go in and come out."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import clingo

from pywumpus.core.facts import Atom, format_facts
from pywumpus.core.resources import ASP


class Consequences(NamedTuple):
    brave: frozenset[Atom]  # Shown in some answer set: possible.
    cautious: frozenset[Atom]  # Shown in every answer set: known.


@cache
def encoding(name: str) -> str:
    """Return the text of a file in `asp/`. No `#include`: it prefers the working directory."""
    return (ASP / name).read_text(encoding="utf-8")


class Program:
    """Encodings and facts, grounded once and ready for any number of questions."""

    def __init__(self, encodings: Sequence[str], facts: Iterable[Atom]) -> None:
        self._control = clingo.Control(["--warn=none"])
        self._control.add("".join(map(encoding, encodings)) + format_facts(facts))
        self._control.ground()

    def consequences(self) -> Consequences | None:
        """Return what is possible and what is known, or None if there is no answer set."""
        brave = self._last_model("brave")
        cautious = None if brave is None else self._last_model("cautious")
        return None if brave is None or cautious is None else Consequences(brave, cautious)

    def _last_model(self, mode: str) -> frozenset[Atom] | None:
        # Consequences are refined model by model; only the last of them all is the answer.
        settings: Any = self._control.configuration.solve
        settings.enum_mode, settings.models = mode, 0
        with self._control.solve(yield_=True) as handle:
            for _ in handle:
                pass
            model = handle.last()
            return None if model is None else _shown(model)


def _shown(model: clingo.Model) -> frozenset[Atom]:
    return frozenset(map(_atom, model.symbols(shown=True)))


@lru_cache(maxsize=2**14)
def _atom(symbol: clingo.Symbol) -> Atom:
    return (symbol.name, *map(_term, symbol.arguments))


def _term(symbol: clingo.Symbol) -> Any:
    if symbol.type == clingo.SymbolType.Number:
        return symbol.number
    if symbol.type == clingo.SymbolType.String:
        return symbol.string
    if not symbol.name:
        return tuple(map(_term, symbol.arguments))
    return _atom(symbol) if symbol.arguments else symbol.name
