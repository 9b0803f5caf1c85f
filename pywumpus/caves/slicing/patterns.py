"""Solving a slice, and remembering the answer for wherever its pattern comes up again."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from pywumpus.caves.grid import Cell
from pywumpus.caves.history import PICKED, SHOT, Observation
from pywumpus.caves.reasoner import LAIR, TRAP, WALL, Hazards, Verdict, read_verdict
from pywumpus.caves.vocabulary import Cave
from pywumpus.core.caches import cached
from pywumpus.core.encodings import encoding
from pywumpus.core.facts import Atom
from pywumpus.core.solver import Consequences, Program, Source

OUTSIDE = Hazards(frozenset(), frozenset({WALL}))  # How a slice is told of a side.


class Slice(NamedTuple):
    """A small question for clingo, in which earlier answers stand in for the rest of a history."""

    origin: Cell
    observations: Collection[Observation]
    cells: Mapping[Cell, Hazards]  # With the earlier answer about each.
    died: int | None = None  # The step of the kill, if that bears on it.
    counts: tuple[Atom, ...] = ()  # What the stated counts leave for these cells.


class _Pattern(NamedTuple):
    """A slice moved to the origin, with its steps renumbered."""

    placed: frozenset[
        tuple[int, int, Cell, tuple[Any, ...]]
    ]  # x, y, a direction, and what is there.
    others: tuple[Atom, ...]


class _Symmetry(NamedTuple):
    """A turn or a mirror image of the grid, and then a shift."""

    swap: bool
    x_sign: int
    y_sign: int
    shift: Cell = (0, 0)

    def undo(self, atoms: Iterable[Atom]) -> frozenset[Atom]:
        swap, x_sign, y_sign, (dx, dy) = self
        signed = ((term, (x - dx) * x_sign, (y - dy) * y_sign) for term, x, y in atoms)
        return frozenset((term, y, x) if swap else (term, x, y) for term, x, y in signed)


def solve_slice(cave: Cave, question: Slice) -> Verdict | None:
    """Return clingo's verdict on a slice, or None if no world fits it."""
    verdict = _verdict(cave, _pattern(cave, question))
    if verdict is None:
        return None
    dx, dy = question.origin
    return Verdict(
        {(x + dx, y + dy): hazards for (x, y), hazards in verdict.hazards.items()},
        {term: {(x + dx, y + dy) for x, y in cells} for term, cells in verdict.known.items()},
    )


def fewest_traps(cave: Cave, question: Slice) -> int:
    """Return how many traps the cells of a slice hold at least. Some world must fit it."""
    return _fewest(cave, _canonical(_pattern(cave, question))[0])


def slice_facts(cave: Cave, question: Slice) -> tuple[Atom, ...]:
    """Return the facts of a slice, with its cells given from its origin."""
    placed, others = _pattern(cave, question)
    return (*_facts(sorted(placed)), *others)


def slice_sources(cave: Cave, *more: str) -> list[Source]:
    return [encoding(name) for name in (*cave.slice_encodings, "slice.lp", *more)]


def _pattern(cave: Cave, question: Slice) -> _Pattern:
    (ox, oy), observations, cells, died, others = question
    # Only deeds change the world, so of any other step it matters only which deeds came before.
    deeds = [seen.step for seen in observations if seen.kind in (SHOT, PICKED)]
    deeds = sorted({*deeds} if died is None else {*deeds, died})

    def time(step: int) -> int:
        return bisect_left(deeds, step) + bisect_right(deeds, step)

    timeless = cave.trap_sign
    placed: list[tuple[int, int, Cell, tuple[Any, ...]]] = [
        (x - ox, y - oy, aim, (kind, word, time(step) if deeds and word != timeless else 0))
        for step, kind, (x, y), word, aim, _ in observations
    ]
    placed += [(x - ox, y - oy, (0, 0), _answers(hazards)) for (x, y), hazards in cells.items()]
    return _Pattern(frozenset(placed), others if died is None else (*others, ("died", time(died))))


@cached()
def _answers(hazards: Hazards) -> tuple[str, ...]:
    """Return the predicates of `asp/slice.lp` that hold of a cell."""
    impossible = [f"no_{hazard}" for hazard in (TRAP, LAIR) if hazard not in hazards.possible]
    return ("cell", *impossible, *(f"sure_{h}" for h in (TRAP, LAIR, WALL) if h in hazards.certain))


def _facts(placed: Iterable[tuple[int, int, Cell, tuple[Any, ...]]]) -> Iterator[Atom]:
    for x, y, aim, what in placed:
        if what[0] == "cell":
            yield from ((predicate, (x, y)) for predicate in what)
        else:
            kind, indicator, time = what
            yield Observation(time, kind, (x, y), indicator, aim).fact()


@cached()
def _verdict(cave: Cave, pattern: _Pattern) -> Verdict | None:
    facts, symmetry = _canonical(pattern)
    consequences = _consequences(cave, facts)
    if consequences is None:
        return None
    hazards, known = read_verdict(cave, Consequences(*map(symmetry.undo, consequences)))
    return Verdict(hazards, {term: known[term] for term in cave.deduced if known.get(term)})


@cached(1024)
def _canonical(pattern: _Pattern) -> tuple[tuple[Atom, ...], _Symmetry]:
    """Return the facts of a pattern in the one position that all its images share."""
    images = []
    mirrored = [(y, x, (v, u), what) for x, y, (u, v), what in pattern.placed]
    for swap, placed in ((False, pattern.placed), (True, mirrored)):
        for a, b in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
            turned = sorted([(a * x, b * y, (a * u, b * v), what) for x, y, (u, v), what in placed])
            dx, dy = -turned[0][0], -turned[0][1]
            moved = [(x + dx, y + dy, aim, what) for x, y, aim, what in turned]
            images.append((moved, _Symmetry(swap, a, b, (dx, dy))))
    least, symmetry = min(images)
    return (*_facts(least), *pattern.others), symmetry


@cached()
def _consequences(cave: Cave, facts: tuple[Atom, ...]) -> Consequences | None:
    return Program(slice_sources(cave), facts).consequences()


@cached()
def _fewest(cave: Cave, facts: tuple[Atom, ...]) -> int:
    return sum(
        Program(slice_sources(cave, "fewest.lp"), facts, ["--opt-strategy=usc"]).solve().cost
    )
