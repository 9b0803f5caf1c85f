"""Minimal proofs, from unsatisfiable cores."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from pywumpus.caves.explaining.likeness import Question, likeness
from pywumpus.caves.grid import Cell, distance, neighbours
from pywumpus.caves.reasoning.frame import Frame
from pywumpus.caves.reasoning.observation import BUMPED, ON, PICKED, SHOT, Observation
from pywumpus.caves.reasoning.patterns import CACHED_PATTERNS
from pywumpus.caves.vocabulary import SCREAM, STENCH, Cave
from pywumpus.core.errors import PywumpusError
from pywumpus.core.facts import Atom
from pywumpus.core.solver import Program

SECONDS = 30

_LONGEST_CACHED = 60  # In observations.


class OutOfTime(PywumpusError):
    exit_status = 1

    def __init__(self) -> None:
        super().__init__(
            f"clingo found no explanation within {SECONDS} s",
            "One that rests on a stated count can involve the whole map; try an earlier --step.",
        )


class Proof(NamedTuple):
    """Observations and rules that force a conclusion, and would not with any one left out."""

    observations: Sequence[Observation]
    rules: Sequence[str]
    claim: str = ""  # Empty for a clash.


@dataclass(frozen=True)
class _Deadline:
    """All are equal, so that one can be passed through a cache."""

    time: float = field(compare=False)


class _Needed(NamedTuple):
    observations: Sequence[int]  # By their places in the question.
    rules: Sequence[str]


def prove(frame: Frame, claim: str, cell: Cell) -> Proof | None:
    """Return a proof of a claim of `asp/claim.lp` about `cell`, or None if it does not follow."""
    return _refute(frame, cell, [], claim)


def find_clash(frame: Frame, news: Sequence[Observation]) -> Proof | None:
    """Return a proof that `news` cannot follow the history, or None if it can."""
    return _refute(frame, news[0].cell, news, "")


def _refute(frame: Frame, centre: Cell, news: Sequence[Observation], claim: str) -> Proof | None:
    cave, deadline = frame.cave, _Deadline(time.monotonic() + SECONDS)
    for window in _windows(frame, centre):
        # The last items are dropped first, so what is kept is near and early.
        nearby = sorted({*window, *news}, key=lambda seen: (distance(seen.cell, centre), seen))
        question = Question(centre, tuple(nearby), frame.premises)
        if len(nearby) > _LONGEST_CACHED:
            needed = _needed(cave, question, claim, deadline)
        else:
            needed = _needed_again(cave, likeness(cave, question), claim, deadline)
        if needed:
            return Proof(sorted(nearby[n] for n in needed.observations), needed.rules, claim)
    return None


def _needed(cave: Cave, question: Question, claim: str, deadline: _Deadline) -> _Needed | None:
    return _Prover(cave, question, claim, deadline.time).minimal_proof()


_needed_again = lru_cache(maxsize=CACHED_PATTERNS)(_needed)


def _windows(frame: Frame, centre: Cell) -> Iterator[list[Observation]]:
    """Yield ever more of the history, so that a local proof costs the same on any map."""
    trail, (x, y) = frame.trail, centre
    screams = [s.step for s in trail.wumpus_evidence if (s.kind, s.indicator) == (ON, SCREAM)]

    def is_plain(seen: Observation) -> bool:
        """A scream shows a kill more plainly than a stench that has gone."""
        return not (screams and seen.step >= screams[0] and seen.indicator == STENCH)

    # One bump shows a whole side, however far along it.
    is_side = frame.cave.has_sides and centre in frame.knowledge.wall
    bumps = [seen for seen in trail.observations if seen.kind == BUMPED] if is_side else []
    in_line = [seen for seen in bumps if seen.cell[0] == x or seen.cell[1] == y]
    nearest = sorted(in_line, key=lambda seen: distance(seen.cell, centre))[:1]

    radius = 1
    while radius**2 < len(trail.at):
        span = range(-radius, radius + 1)
        cells = [(x + dx, y + dy) for dx in span for dy in span if abs(dx) + abs(dy) <= radius]
        near = [seen for cell in cells for seen in trail.at.get(cell, ())]
        yield [*filter(is_plain, near), *trail.wumpus_evidence, *nearest]
        radius *= 2
    yield list(filter(is_plain, trail.observations))
    yield trail.observations


class _Prover:
    def __init__(self, cave: Cave, question: Question, claim: str, deadline: float) -> None:
        centre, observations, premises = question
        self._rules = list(cave.laws)
        self._places = [n for n, seen in enumerate(observations) if seen.kind not in (SHOT, PICKED)]
        items: list[Atom] = [("rule", rule) for rule in self._rules]
        items += [observations[n].fact() for n in self._places]
        cells = {cell for seen in observations for cell in (seen.cell, *neighbours(seen.cell))}
        facts = [
            *premises.facts(),
            *([("deny", claim, centre)] if claim else []),
            *(seen.fact() for seen in observations if seen.kind in (SHOT, PICKED)),
            *(("cell", cell) for cell in sorted(cells)),
            *(("item", number, item) for number, item in enumerate(items)),
        ]
        self._program = Program((*cave.encodings, "claim.lp", "proof.lp"), facts)
        self._deadline = deadline

    def minimal_proof(self) -> _Needed | None:
        # Observations are minimised with every rule in force, and only then the rules.
        count = len(self._rules)
        rules = list(range(count))
        observations = self._minimal(list(range(count, count + len(self._places))), rules)
        if observations is None:
            return None
        return _Needed(
            tuple(self._places[n - count] for n in observations),
            tuple(self._rules[n] for n in self._minimal(rules, observations) or ()),
        )

    def _minimal(self, candidates: list[int], fixed: list[int]) -> list[int] | None:
        """A raw core is far from minimal, so try to do without each member in turn."""
        needed: list[int] = []
        core = self._core([*fixed, *candidates])
        if core is None:
            return None
        while candidates := [number for number in candidates if number in core]:
            doubted = candidates.pop()
            smaller = self._core([*fixed, *needed, *candidates])
            if smaller is None:
                needed.append(doubted)
            else:
                core = smaller
        return needed[::-1]

    def _core(self, numbers: Sequence[int]) -> set[int] | None:
        """Return some of the items that leave no world, or None if they all leave one."""
        assumptions = [("use", number) for number in numbers]
        answer = self._program.solve(assumptions, self._deadline - time.monotonic())
        if not answer.proved:
            raise OutOfTime
        return None if answer.atoms is not None else {number for _, number in answer.core}
