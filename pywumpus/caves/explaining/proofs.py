"""Minimal proofs, from unsatisfiable cores."""

import time
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pywumpus.caves.grid import Cell, distance, neighbours
from pywumpus.caves.reasoning.frame import Frame
from pywumpus.caves.reasoning.observation import ON, PICKED, SHOT, Observation
from pywumpus.caves.vocabulary import SCREAM, STENCH
from pywumpus.core.errors import PywumpusError
from pywumpus.core.facts import Atom
from pywumpus.core.solver import Program

SECONDS = 30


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


def prove(frame: Frame, claim: str, cell: Cell) -> Proof | None:
    """Return a proof of a claim of `asp/claim.lp` about `cell`, or None if it does not follow."""
    proof = _refute(frame, cell, [], [("deny", claim, cell)])
    return proof and proof._replace(claim=claim)


def find_clash(frame: Frame, news: Sequence[Observation]) -> Proof | None:
    """Return a proof that `news` cannot follow the history, or None if it can."""
    return _refute(frame, news[0].cell, news, [])


def _refute(
    frame: Frame, centre: Cell, news: Sequence[Observation], denial: Sequence[Atom]
) -> Proof | None:
    deadline = time.monotonic() + SECONDS
    for window in _windows(frame, centre):
        # The last items are dropped first, so what is kept is near and early.
        nearby = sorted({*window, *news}, key=lambda seen: (distance(seen.cell, centre), seen))
        if proof := _Prover(frame, nearby, denial, deadline).minimal_proof():
            return proof
    return None


def _windows(frame: Frame, centre: Cell) -> Iterator[list[Observation]]:
    """Yield ever more of the history, so that a local proof costs the same on any map."""
    trail, (x, y) = frame.trail, centre
    screams = [s.step for s in trail.wumpus_evidence if (s.kind, s.indicator) == (ON, SCREAM)]

    def is_plain(seen: Observation) -> bool:
        """A scream shows a kill more plainly than a stench that has gone."""
        return not (screams and seen.step >= screams[0] and seen.indicator == STENCH)

    radius = 1
    while radius**2 < len(trail.at):
        span = range(-radius, radius + 1)
        cells = [(x + dx, y + dy) for dx in span for dy in span if abs(dx) + abs(dy) <= radius]
        near = [seen for cell in cells for seen in trail.at.get(cell, ())]
        yield [*filter(is_plain, near), *trail.wumpus_evidence]
        radius *= 2
    yield list(filter(is_plain, trail.observations))
    yield trail.observations


class _Prover:
    def __init__(
        self,
        frame: Frame,
        observations: Sequence[Observation],
        denial: Sequence[Atom],
        deadline: float,
    ) -> None:
        deeds = [seen for seen in observations if seen.kind in (SHOT, PICKED)]
        self._items: list[str | Observation] = [
            *frame.cave.laws,
            *(seen for seen in observations if seen.kind not in (SHOT, PICKED)),
        ]
        cells = {cell for seen in observations for cell in (seen.cell, *neighbours(seen.cell))}
        facts = [
            *frame.premises.facts(),
            *denial,
            *(seen.fact() for seen in deeds),
            *(("cell", cell) for cell in sorted(cells)),
            *(
                ("item", number, ("rule", item) if isinstance(item, str) else item.fact())
                for number, item in enumerate(self._items)
            ),
        ]
        self._program = Program((*frame.cave.encodings, "claim.lp", "proof.lp"), facts)
        self._rule_count = len(frame.cave.laws)
        self._deadline = deadline

    def minimal_proof(self) -> Proof | None:
        # Observations are minimised with every rule in force, and only then the rules.
        rules = list(range(self._rule_count))
        observations = self._minimal(list(range(self._rule_count, len(self._items))), rules)
        if observations is None:
            return None
        items = [
            self._items[n] for n in [*observations, *(self._minimal(rules, observations) or ())]
        ]
        return Proof(
            sorted(item for item in items if not isinstance(item, str)),
            [item for item in items if isinstance(item, str)],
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
