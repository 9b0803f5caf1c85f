"""Solving a slice, and remembering the answer for wherever its pattern comes up again."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from pywumpus.caves.grid import Cell
from pywumpus.caves.reasoning.observation import Observation
from pywumpus.caves.reasoning.premises import Premises
from pywumpus.caves.reasoning.verdict import LAIR, TRAP, WALL, Outlook, Verdict, read_verdict
from pywumpus.caves.vocabulary import Cave
from pywumpus.core.facts import Atom
from pywumpus.core.solver import Consequences, Program

CACHED_PATTERNS = 4096


@dataclass
class Slice:
    """A question for clingo that stands in for the whole history."""

    origin: Cell
    observations: set[Observation]
    cells: dict[Cell, Outlook | None]  # With the earlier answer about each, if any.
    premises: Premises
    has_wumpus: bool = False  # Whether all the evidence about the wumpus is here.


class _Pattern(NamedTuple):
    """A slice moved to the origin, with its steps renumbered from 0."""

    observations: frozenset[tuple[int, str, Cell, str, Cell]]
    cells: frozenset[tuple[Cell, Outlook | None]]
    premises: Premises


class _Symmetry(NamedTuple):
    """One of the eight ways to turn or mirror the grid, none of which the rules can tell apart."""

    swap: bool
    x_sign: int
    y_sign: int

    def apply(self, atom: Atom) -> Atom:
        return tuple(self._vector(*term) if isinstance(term, tuple) else term for term in atom)

    def undo(self, atoms: Iterable[Atom]) -> frozenset[Atom]:
        signed = ((term, x * self.x_sign, y * self.y_sign) for term, x, y in atoms)
        return frozenset((term, y, x) if self.swap else (term, x, y) for term, x, y in signed)

    def _vector(self, x: int, y: int) -> Cell:
        x, y = (y, x) if self.swap else (x, y)
        return x * self.x_sign, y * self.y_sign


_SYMMETRIES = [_Symmetry(swap, x, y) for swap in (False, True) for x in (1, -1) for y in (1, -1)]


def solve_slice(cave: Cave, question: Slice) -> Verdict | None:
    """Return clingo's verdict on a slice, or None if no world fits it."""
    verdict = _verdict(cave, _pattern(cave, question))
    if verdict is None:
        return None
    outlooks, safe, wall, trap_sign, stench, *_ = verdict
    stench = stench if question.has_wumpus else None
    return Verdict(outlooks, safe, wall, trap_sign, stench, question.origin)


def fewest_traps(cave: Cave, question: Slice) -> int | None:
    """Return how many traps the cells of a slice hold at least, or None if no world fits it."""
    return _fewest(cave, _upright(_pattern(cave, question))[0])


def slice_facts(cave: Cave, question: Slice) -> tuple[Atom, ...]:
    """Return the facts of a slice, with its cells given from its origin."""
    return tuple(sorted(_facts(_pattern(cave, question))))


def forget_patterns() -> None:
    """Empty the caches, for a benchmark that must start cold."""
    for cached in (_verdict, _upright, _consequences, _fewest):
        cached.cache_clear()


def _pattern(cave: Cave, question: Slice) -> _Pattern:
    ox, oy = question.origin
    premises = question.premises
    timeless = cave.trap_sign  # Traps never move, so it does not matter when one was sensed.
    steps = {seen.step for seen in question.observations if seen.indicator != timeless}
    if premises.slain is not None:
        steps.add(premises.slain)
    order = {step: rank for rank, step in enumerate(sorted(steps))}
    if premises.slain is not None:
        premises = Premises(order[premises.slain], *premises[1:])
    observations = [
        (0 if indicator == timeless else order[step], kind, (x - ox, y - oy), indicator, direction)
        for step, kind, (x, y), indicator, direction in question.observations
    ]
    cells = [((x - ox, y - oy), outlook) for (x, y), outlook in question.cells.items()]
    return _Pattern(frozenset(observations), frozenset(cells), premises)


@lru_cache(maxsize=CACHED_PATTERNS)
def _verdict(cave: Cave, pattern: _Pattern) -> Verdict | None:
    facts, symmetry = _upright(pattern)
    consequences = _consequences(cave, facts)
    if consequences is None:
        return None
    return read_verdict(cave, Consequences(*map(symmetry.undo, consequences)))


@lru_cache(maxsize=CACHED_PATTERNS // 4)
def _upright(pattern: _Pattern) -> tuple[tuple[Atom, ...], _Symmetry]:
    """Return the facts of a pattern, turned the one way that all its images share."""
    facts = list(_facts(pattern))
    return min((tuple(sorted(map(symmetry.apply, facts))), symmetry) for symmetry in _SYMMETRIES)


@lru_cache(maxsize=CACHED_PATTERNS)
def _consequences(cave: Cave, facts: tuple[Atom, ...]) -> Consequences | None:
    return Program((*cave.slice_encodings, "slice.lp"), facts).consequences()


@lru_cache(maxsize=CACHED_PATTERNS)
def _fewest(cave: Cave, facts: tuple[Atom, ...]) -> int | None:
    encodings = (*cave.slice_encodings, "slice.lp", "fewest.lp")
    answer = Program(encodings, facts, ["--opt-strategy=usc"]).solve()
    return None if answer.atoms is None else sum(answer.cost)


def _facts(pattern: _Pattern) -> Iterator[Atom]:
    yield from pattern.premises.facts()
    for fields in pattern.observations:
        yield Observation(*fields).fact()
    for cell, outlook in pattern.cells:
        yield "cell", cell
        if outlook is None:
            continue
        if TRAP not in outlook.possible:
            yield "no_trap", cell
        if TRAP in outlook.certain:
            yield "sure_trap", cell
        if LAIR not in outlook.possible:
            yield "no_lair", cell
        if WALL in outlook.certain:
            yield "sure_wall", cell
