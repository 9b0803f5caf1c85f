"""Solving a slice, and remembering the answer for wherever its pattern comes up again."""

from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from pywumpus.caves.grid import Cell
from pywumpus.caves.reasoning.observation import Observation
from pywumpus.caves.reasoning.verdict import LAIR, TRAP, Outlook, Verdict, read_verdict
from pywumpus.caves.vocabulary import Cave
from pywumpus.core.facts import Atom
from pywumpus.core.solver import Program

CACHED_PATTERNS = 4096


class Slice(NamedTuple):
    """A question for clingo that stands in for the whole history."""

    observations: Collection[Observation]
    cells: Mapping[Cell, Outlook | None]  # With the earlier answer about each, if any.
    slain_at: int | None  # The step of a kill that the observations leave out.
    has_wumpus: bool  # Whether all the evidence about the wumpus is here.


class _Pattern(NamedTuple):
    """A slice moved to the origin, with its steps renumbered from 0."""

    observations: frozenset[tuple[int, str, Cell, str, Cell]]
    cells: frozenset[tuple[Cell, Outlook | None]]
    slain_at: int | None
    has_wumpus: bool


def solve_slice(cave: Cave, question: Slice, origin: Cell) -> Verdict | None:
    """Return clingo's verdict on a slice, or None if no world fits it."""
    ox, oy = origin
    timeless = cave.trap_sign  # Traps never move, so it does not matter when one was sensed.
    steps = {seen.step for seen in question.observations if seen.indicator != timeless}
    if question.slain_at is not None:
        steps.add(question.slain_at)
    order = {step: rank for rank, step in enumerate(sorted(steps))}
    observations = frozenset(
        (0 if indicator == timeless else order[step], kind, (x - ox, y - oy), indicator, direction)
        for step, kind, (x, y), indicator, direction in question.observations
    )
    cells = frozenset(((x - ox, y - oy), outlook) for (x, y), outlook in question.cells.items())
    slain_at = None if question.slain_at is None else order[question.slain_at]
    verdict = _solve(cave, _Pattern(observations, cells, slain_at, question.has_wumpus))
    return None if verdict is None else Verdict(*verdict[:-1], origin)


@lru_cache(maxsize=CACHED_PATTERNS)
def _solve(cave: Cave, pattern: _Pattern) -> Verdict | None:
    program = Program((*cave.encodings, "slice.lp"), sorted(_facts(pattern), key=str))
    consequences = program.consequences()
    if consequences is None:
        return None
    verdict = read_verdict(cave, consequences)
    return verdict if pattern.has_wumpus else verdict._replace(stench=None)


def _facts(pattern: _Pattern) -> Iterator[Atom]:
    if pattern.slain_at is not None:
        yield "slain", pattern.slain_at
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
