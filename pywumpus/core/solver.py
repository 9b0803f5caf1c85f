"""The one module that talks to clingo. Only plain values go in and come out."""

import math
import time
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import clingo

from pywumpus.core.facts import Atom, format_atom, format_facts
from pywumpus.core.resources import ASP

_POLL_SECONDS = 0.1  # Python notices Ctrl-C only between waits.


class Consequences(NamedTuple):
    brave: frozenset[Atom]  # Shown in some answer set: possible.
    cautious: frozenset[Atom]  # Shown in every answer set: known.


class Answer(NamedTuple):
    atoms: frozenset[Atom] | None  # Shown in the answer set found; None if none was.
    cost: tuple[int, ...]  # Its sums under `#minimize`, highest priority first.
    proved: bool  # Unless time ran out: that it is the best, or that there is none.
    core: tuple[Atom, ...] = ()  # If there is none, assumptions that suffice for that.


class GroundRule(NamedTuple):
    """Atoms are numbers, and a negative literal is `not` that atom."""

    head: int | None  # None in a constraint.
    body: Sequence[tuple[int, int]]  # Literals with their weights.
    bound: int  # The body holds when its true literals weigh this much.


class GroundProgram(NamedTuple):
    choices: dict[Atom, int]  # The atoms that may be chosen freely, with their numbers.
    rules: list[GroundRule]


@cache
def encoding(name: str) -> str:
    """Return the text of a file in `asp/`. No `#include`: it prefers the working directory."""
    return (ASP / name).read_text(encoding="utf-8")


def ground(encodings: Sequence[str], facts: Iterable[Atom]) -> GroundProgram:
    """Return the rules that clingo would solve. No choice may hang on another choice."""
    control, recorder = clingo.Control(["--warn=none"]), _Recorder()
    control.register_observer(recorder, replace=True)
    control.add("".join(map(encoding, encodings)) + format_facts(facts))
    control.ground()
    chosen = (atom for atom in control.symbolic_atoms if atom.literal in recorder.choices)
    return GroundProgram({_atom(atom.symbol): atom.literal for atom in chosen}, recorder.rules)


class _Recorder(clingo.Observer):
    def __init__(self) -> None:
        self.choices: set[int] = set()
        self.rules: list[GroundRule] = []

    def rule(self, choice: bool, head: Sequence[int], body: Sequence[int]) -> None:
        self.weight_rule(choice, head, len(body), [(literal, 1) for literal in body])

    def weight_rule(
        self, choice: bool, head: Sequence[int], lower_bound: int, body: Sequence[tuple[int, int]]
    ) -> None:
        if choice and not body:
            self.choices.update(head)
        elif choice or len(head) > 1:
            raise ValueError("a conditional choice or a disjunction cannot be counted")
        else:
            self.rules.append(GroundRule(head[0] if head else None, list(body), lower_bound))


class Program:
    """Encodings and facts, grounded once and ready for any number of questions."""

    def __init__(
        self, encodings: Sequence[str], facts: Iterable[Atom], options: Sequence[str] = ()
    ) -> None:
        self._control = clingo.Control(["--warn=none", *options])
        self._control.add("".join(map(encoding, encodings)) + format_facts(facts))
        self._control.ground()
        self._literals: dict[Atom, int] = {}

    def consequences(self) -> Consequences | None:
        """Return what is possible and what is known, or None if there is no answer set."""
        brave = self._last_model("brave")
        cautious = None if brave is None else self._last_model("cautious")
        return None if brave is None or cautious is None else Consequences(brave, cautious)

    def solve(self, assumptions: Sequence[Atom] = (), seconds: float | None = None) -> Answer:
        """Find an answer set that holds `assumptions`: the best, if the program minimises."""
        self._configure("auto", models=-1)
        assumed = {self._literal(atom): atom for atom in assumptions}
        found = Answer(None, (), proved=False)

        def keep(model: clingo.Model) -> None:
            nonlocal found
            found = Answer(_shown(model), tuple(model.cost), proved=False)

        with self._control.solve(list(assumed), keep, async_=True) as handle:
            deadline = time.monotonic() + (math.inf if seconds is None else seconds)
            while not handle.wait(max(0, min(_POLL_SECONDS, deadline - time.monotonic()))):
                if time.monotonic() >= deadline:
                    handle.cancel()
            result = handle.get()
            core = set(handle.core()) if result.unsatisfiable else set()
        return found._replace(
            proved=result.exhausted or (found.atoms is not None and not found.cost),
            core=tuple(atom for literal, atom in assumed.items() if literal in core),
        )

    def _last_model(self, mode: str) -> frozenset[Atom] | None:
        # Consequences are refined model by model; only the last of them all is the answer.
        self._configure(mode, models=0)
        with self._control.solve(yield_=True) as handle:
            for _ in handle:
                pass
            model = handle.last()
            return None if model is None else _shown(model)

    def _configure(self, mode: str, models: int) -> None:
        settings: Any = self._control.configuration.solve
        settings.enum_mode, settings.models = mode, models

    def _literal(self, atom: Atom) -> int:
        if atom not in self._literals:
            known = self._control.symbolic_atoms[clingo.parse_term(format_atom(atom))]
            if known is None:  # clingo would take it for false, and "prove" anything.
                raise ValueError(f"{format_atom(atom)} is not an atom of the program")
            self._literals[atom] = known.literal
        return self._literals[atom]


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
