"""Proofs in a built-in cave, for `explain`, for `ask` and for a contradiction."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from pywumpus.caves.drawing import draw_example
from pywumpus.caves.grid import COMPASS, DIRECTIONS, Cell, distance, neighbours
from pywumpus.caves.history import (
    BUMPED,
    ON,
    PICKED,
    SHOT,
    STOOD,
    TELEPORTED,
    News,
    Observation,
    Premises,
    Trail,
)
from pywumpus.caves.knowledge import CLEAR, SAFE, TRAP, WALL, WUMPUS, KnowledgeBase, cells_by_term
from pywumpus.caves.percepts import map_terms
from pywumpus.caves.vocabulary import SCREAM, STENCH, Cave
from pywumpus.core.agent import Beliefs
from pywumpus.core.caches import cached
from pywumpus.core.errors import InputError
from pywumpus.core.scene import Picture
from pywumpus.core.wording import join, listed, name
from pywumpus.logic.ask import Example, Inquiry
from pywumpus.logic.encodings import Encodings, OwnRule, as_beliefs, encoding, waivable
from pywumpus.logic.reasoner import Citations, Clash, Explanation
from pywumpus.logic.solver import Atom, OutOfTime, Program, Source, minimal_core

# Minimal proofs, from unsatisfiable cores.
#
# Unless a size is stated, the shipped rules ask only whether cells are near each other, in line or
# past one another, and which step came first. So one proof serves every question that looks the
# same once its steps are renumbered and the gaps between its distant cells are closed up.
#
# clingo reports a core: assumptions that suffice for there being no answer set. Each member is then
# dropped in turn, and kept only if a world appears without it. That is sound, since an observation
# can only ever remove worlds.

_FAR = 4  # At this distance, two cells' neighbours are not beside each other.

SECONDS = 30

_LONGEST_CACHED = 60  # In observations.


class ProofProblem(NamedTuple):
    """Some observations, and the cell that a proof is about."""

    centre: Cell
    observations: tuple[Observation, ...]
    premises: Premises


def canonical(cave: Cave, question: ProofProblem) -> ProofProblem:
    """Return the one question that stands for all like it, with observations in the same order."""
    centre, observations, premises = question
    if any((premises.min_width, premises.max_width, premises.min_height, premises.max_height)):
        return question
    cells = [centre, *(seen.cell for seen in observations)]
    corner = cave.start.cell if cave.starts_in_corner else None  # The rules name it.
    columns, rows = (
        _closed_up([cell[axis] for cell in cells], corner and corner[axis]) for axis in (0, 1)
    )
    steps = {seen.step for seen in observations} | {premises.slain}
    rank = {step: n for n, step in enumerate(sorted(s for s in steps if s is not None))}
    moved: Sequence[Cell] = [(columns[x], rows[y]) for x, y in cells]
    return ProofProblem(
        moved[0],
        tuple(
            seen._replace(step=rank[seen.step], cell=cell)
            for seen, cell in zip(observations, moved[1:], strict=True)
        ),
        premises if premises.slain is None else premises._replace(slain=rank[premises.slain]),
    )


def _closed_up(coordinates: Iterable[int], fixed: int | None) -> dict[int, int]:
    ordered = sorted({*coordinates} if fixed is None else {*coordinates, fixed})
    moved = {ordered[0]: 0}
    for before, after in pairwise(ordered):
        moved[after] = moved[before] + min(after - before, _FAR)
    shift = 0 if fixed is None else fixed - moved[fixed]
    return {old: new + shift for old, new in moved.items()}


def out_of_time() -> OutOfTime:
    return OutOfTime(
        f"clingo found no explanation within {SECONDS} s",
        "One that rests on a stated count can involve the whole map; try an earlier --step.",
    )


class Proof(NamedTuple):
    """Observations and rules that force a conclusion, and would not with any one left out."""

    observations: Sequence[Observation]
    rules: Sequence[str | OwnRule]
    claim: str = ""  # Empty for a clash.


@dataclass(frozen=True)
class _Deadline:
    """All are equal, so that one can be passed through a cache."""

    time: float = field(compare=False)


class _Needed(NamedTuple):
    """A proof, apart from where and when it arose."""

    observations: Sequence[int]  # By their places in the question.
    rules: Sequence[str | OwnRule]


def prove(base: KnowledgeBase, claim: str, cell: Cell) -> Proof | None:
    """Return a proof of a claim of `asp/claim.lp` about `cell`, or None if it does not follow."""
    return _refute(base, cell, [], claim)


def find_clash(base: KnowledgeBase, news: News) -> Proof | None:
    """Return a proof that `news` cannot follow the history, or None if it can."""
    return _refute(base, news[0].cell, news, "")


def refute_rules(base: KnowledgeBase, rules: Sequence[Source], centre: Cell) -> Proof | None:
    """Return a proof that no world fits some rules about beliefs, or None if one does."""
    nearby = sorted(base.trail.observations, key=lambda seen: (distance(seen.cell, centre), seen))
    question, deadline = ProofProblem(centre, tuple(nearby), base.trail.premises), time.monotonic()
    prover = _Prover(base.cave, base.encodings, question, "", deadline + SECONDS, rules)
    needed = prover.minimal_proof()
    return needed and Proof(sorted(nearby[n] for n in needed.observations), needed.rules, "query")


def _refute(base: KnowledgeBase, centre: Cell, news: News, claim: str) -> Proof | None:
    cave, encodings, deadline = base.cave, base.encodings, _Deadline(time.monotonic() + SECONDS)
    # Under other rules, a distant observation may bear on a cell, even by its absence.
    windows = _windows(base, centre, claim) if encodings.is_verified else [base.trail.observations]
    for window in windows:
        # The last items are dropped first, so what is kept is near and early.
        nearby = sorted({*window, *news}, key=lambda seen: (distance(seen.cell, centre), seen))
        question = ProofProblem(centre, tuple(nearby), base.trail.premises)
        if len(nearby) <= _LONGEST_CACHED and encodings.is_verified:
            needed = _needed_again(cave, encodings, canonical(cave, question), claim, deadline)
        else:
            needed = _needed(cave, encodings, question, claim, deadline)
        if needed:
            return Proof(sorted(nearby[n] for n in needed.observations), needed.rules, claim)
    return None


def _needed(
    cave: Cave, encodings: Encodings, question: ProofProblem, claim: str, deadline: _Deadline
) -> _Needed | None:
    return _Prover(cave, encodings, question, claim, deadline.time).minimal_proof()


_needed_again = cached()(_needed)


def _windows(base: KnowledgeBase, centre: Cell, claim: str) -> Iterator[list[Observation]]:
    """Yield ever more of the history, so that a local proof costs the same on any map."""
    trail, (x, y) = base.trail, centre
    screams = [s.step for s in trail.wumpus_evidence if (s.kind, s.indicator) == (ON, SCREAM)]

    def is_plain(seen: Observation) -> bool:
        """A scream shows a kill more plainly than a stench that has gone."""
        return not (screams and seen.step >= screams[0] and seen.indicator == STENCH)

    # One bump shows a whole side, however far along it.
    is_side = base.cave.has_sides and centre in base.knowledge.wall
    bumps = [seen for seen in trail.observations if seen.kind == BUMPED] if is_side else []
    in_line = [seen for seen in bumps if seen.cell[0] == x or seen.cell[1] == y]
    nearest = sorted(in_line, key=lambda seen: distance(seen.cell, centre))[:1]

    # Most proofs need little, and so few small windows differ that nearly all are cached.
    beside = sorted((c for c in neighbours(centre) if c in trail.at), key=lambda c: trail.at[c][0])
    if claim in (SAFE, WALL) and centre in trail.at:
        yield [*filter(is_plain, trail.at[centre]), *nearest]
    elif claim == SAFE:
        kill = [s for s in trail.wumpus_evidence if s.kind == SHOT or s.indicator == SCREAM]
        for cell in reversed(beside):
            yield [*filter(is_plain, trail.at[cell]), *kill * bool(screams)]
    elif claim == TRAP:
        signs = ("", base.cave.trap_sign)
        near = {seen for cell in beside for seen in _around(trail, cell, 2)}
        yield [seen for seen in near if seen.indicator in signs and seen.kind != SHOT]

    radius = 1
    while radius**2 < len(trail.at):
        yield [*filter(is_plain, _around(trail, centre, radius)), *trail.wumpus_evidence, *nearest]
        radius *= 2
    yield list(filter(is_plain, trail.observations))
    yield trail.observations


def _around(trail: Trail, centre: Cell, radius: int) -> list[Observation]:
    (x, y), span = centre, range(-radius, radius + 1)
    cells = [(x + dx, y + dy) for dx in span for dy in span if abs(dx) + abs(dy) <= radius]
    return [seen for cell in cells for seen in trail.at.get(cell, ())]


class _Prover:
    """One program, in which each observation and each rule can be assumed or left open."""

    def __init__(
        self,
        cave: Cave,
        encodings: Encodings,
        question: ProofProblem,
        claim: str,
        deadline: float,
        further: Sequence[Source] = (),
    ) -> None:
        centre, observations, premises = question
        sources, own = waivable(encodings, tuple(cave.laws))
        if further:
            sources = [*map(as_beliefs, sources), *further]
        self._rules: list[str | OwnRule] = [*cave.laws, *own]
        self._places = [n for n, seen in enumerate(observations) if seen.kind not in (SHOT, PICKED)]
        items: list[Atom] = [("rule", rule) for rule in (*cave.laws, *range(len(own)))]
        items += [observations[n].fact() for n in self._places]
        stands = [seen.cell for seen in observations if seen.kind in (STOOD, ON, SHOT)]
        cells = {seen.cell for seen in observations}.union(*map(neighbours, stands))
        facts = [
            *premises.facts(),
            *([("_deny", claim, centre)] if claim else []),
            *(seen.fact() for seen in observations if seen.kind in (SHOT, PICKED)),
            *(("cell", cell) for cell in sorted(cells)),
            *(("_item", number, item) for number, item in enumerate(items)),
        ]
        self._program = Program([*sources, encoding("claim.lp"), encoding("proof.lp")], facts)
        self._deadline = deadline

    def minimal_proof(self) -> _Needed | None:
        # Observations are minimised with every rule in force, and only then the rules.
        count = len(self._rules)
        rules = list(range(count))
        observations = minimal_core(
            self._core, list(range(count, count + len(self._places))), rules
        )
        if observations is None:
            return None
        return _Needed(
            tuple(self._places[n - count] for n in observations),
            tuple(self._rules[n] for n in minimal_core(self._core, rules, observations) or ()),
        )

    def _core(self, numbers: Sequence[int]) -> set[int] | None:
        """Return some of the items that leave no world, or None if they all leave one."""
        assumptions = [("_use", number) for number in numbers]
        answer = self._program.solve(assumptions, self._deadline - time.monotonic())
        if not answer.proved:
            raise out_of_time()
        return None if answer.atoms is not None else {number for _, number in answer.core}


# Proofs in plain words, and as JSON.

_EDITED = "This file is edited. Its rules that are not tests are all taken as they stand."


def cite(base: KnowledgeBase, proof: Proof, news: News = ()) -> Citations:
    """Return the `observations` and `rules` of a proof, and what it takes as `given`."""
    files = (file.name for file in base.encodings.files if not file.is_verified)
    edited = [OwnRule(file, _EDITED) for file in files if proof.observations or proof.rules]
    return {
        "observations": [
            {
                "step": seen.step,
                "kind": seen.kind,
                "cell": list(seen.cell),
                "indicator": seen.indicator or None,
                "text": _describe([seen], [*base.trail.wumpus_evidence, *news]),
            }
            for seen in proof.observations
        ],
        "given": [{"step": step, "text": text} for step, text in _deeds(base, proof, news)],
        "rules": [
            {"name": rule.name, "text": rule.text}
            if isinstance(rule, OwnRule)
            else {
                "name": rule,
                "text": base.cave.laws[rule].format(**base.trail.premises._asdict()),
            }
            for rule in (*proof.rules, *edited)
        ],
    }


def in_brief(base: KnowledgeBase, proof: Proof, news: News = ()) -> str:
    """Return the observations of a proof as one phrase."""

    def occasion(seen: Observation) -> tuple[object, ...]:
        is_event = seen.indicator == SCREAM or seen.occasion
        return seen.step, seen.kind, seen.cell, seen.indicator if is_event else ""

    context = [*base.trail.wumpus_evidence, *news]
    phrases = [
        (first.step, _describe([first, *rest], context))
        for _, (first, *rest) in groupby(sorted(proof.observations, key=occasion), occasion)
    ]
    phrases += _deeds(base, proof, news)
    dated = [f"{text} (step {step})" for step, text in sorted(phrases, key=lambda p: p[0])]
    own = [f"the rule at {rule.name}" for rule in proof.rules if isinstance(rule, OwnRule)]
    return "; ".join([*dated, *own])


def _deeds(base: KnowledgeBase, proof: Proof, news: News) -> list[tuple[int, str]]:
    """Return the steps at which the agent did something that the proof takes for granted."""
    stenches = [seen.step for seen in proof.observations if seen.indicator == STENCH]
    is_silent_on_wumpus = (
        proof.claim == "safe"
        and "empty_walls" not in proof.rules
        and not any(
            seen.kind in (STOOD, BUMPED) or seen.indicator in (STENCH, SCREAM)
            for seen in proof.observations
        )
    )
    deeds = []
    if base.trail.premises.slain is not None and (stenches or is_silent_on_wumpus):
        deeds.append((base.trail.premises.slain, "the agent killed the wumpus"))
    for deed in (*base.trail.wumpus_evidence, *news):
        if deed.kind == SHOT and is_silent_on_wumpus:
            deeds.append((deed.step, f"the agent shot {_aim(deed)}, and no wumpus there survives"))
        elif deed.kind == SHOT and deed.step <= max(stenches, default=-1):
            deeds.append((deed.step, f"the agent shot {_aim(deed)}"))
    for seen in proof.observations:
        for deed in (*base.trail.at.get(seen.cell, ()), *news):
            if deed[1:4] == (PICKED, seen.cell, seen.indicator) and deed.step <= seen.step:
                deeds.append((deed.step, f"the agent picked up what lay in {name(deed.cell)}"))
    return sorted(set(deeds))


def _aim(shot: Observation) -> str:
    return f"{COMPASS[DIRECTIONS.index(shot.direction)]} from {name(shot.cell)}"


def _describe(together: Sequence[Observation], context: Sequence[Observation]) -> str:
    """Describe observations of one kind, made in one cell at one step."""
    first = together[0]
    place = name(first.cell)
    if first.occasion and first.indicator != SCREAM:
        return f"{first.indicator} {first.occasion}"
    if first.kind == STOOD:
        return f"the agent stood in {place}"
    if first.kind == BUMPED:
        return f"the agent bumped into {place}"
    if first.kind == TELEPORTED:
        return f"{place} sent the agent elsewhere"
    shot = next((seen for seen in context if seen.kind == SHOT and seen.step == first.step), None)
    if shot and first.indicator == SCREAM:
        return f"the shot {_aim(shot)} {'hit' if first.kind == ON else 'missed'}"
    words = [seen.indicator for seen in together]
    return f"{join(words)} at {place}" if first.kind == ON else f"no {join(words, 'or')} at {place}"


# The explanation of one cell, and of a history that no world fits.

HAZARD, UNKNOWN = "hazard", "unknown"


class NoProof(InputError):
    """Edited rules show one thing of a cell, and their worlds say another."""

    def __init__(self, base: KnowledgeBase, cell: Cell) -> None:
        super().__init__(
            f"what the rules show of {name(cell)} does not follow from their worlds",
            f"Check what {', '.join(base.encodings.changes)} says of that cell.",
        )


def explain_clash(base: KnowledgeBase, news: News) -> Clash | None:
    """Return the error for `news` that no world fits, or None if no proof is found in time."""
    try:
        proof = find_clash(base, news)
    except OutOfTime:
        return None
    if proof is None:
        return None
    clash = Clash(news[0].step, f"no world fits all of: {in_brief(base, proof, news)}")
    clash.citations = cite(base, proof, news)
    return clash


def illustrated(
    base: KnowledgeBase, step: int, beliefs: Beliefs, cell: Cell
) -> tuple[Explanation, list[Picture]]:
    """Return the explanation of a cell, and a picture of each world in it."""
    explanation = explain_cell(base, step, cell)
    titles = f"{name(cell)} holds a hazard", f"{name(cell)} holds none"
    worlds = zip(explanation["worlds"], titles, strict=False)
    return explanation, [draw_example(base.cave, beliefs, w, cell, t) for w, t in worlds]


def explain_cell(base: KnowledgeBase, step: int, cell: Cell) -> Explanation:
    """Return a proof of what is known about `cell`, or two worlds that disagree about it."""
    claim = known_claim(base, cell)
    worlds = []
    if claim is None and base.cave.has_sides and not _example(base, WALL, cell):
        claim = WALL  # Beyond the agent's map, and past a side.
    if claim is None:
        # A cell may surely hold one hazard or the other, or be safe beyond the agent's map.
        harmful, harmless = _example(base, SAFE, cell), _example(base, HAZARD, cell)
        if harmful and harmless:
            claim, worlds = UNKNOWN, [harmful, harmless]
        elif harmful or harmless:
            claim = HAZARD if harmful else SAFE
        else:
            raise NoProof(base, cell)
    trap = base.cave.trap
    summary = {
        SAFE: f"{name(cell)} is safe.",
        WALL: f"{name(cell)} is a wall.",
        WUMPUS: f"{name(cell)} must hold the wumpus.",
        TRAP: f"{name(cell)} must hold a {trap}.",
        HAZARD: f"{name(cell)} must hold a hazard: the wumpus or a {trap}.",
        UNKNOWN: f"Nobody can tell whether {name(cell)} is safe: both worlds fit the history.",
    }[claim]
    return {
        "step": step,
        "cell": list(cell),
        "verdict": trap if claim == TRAP else claim,
        "summary": summary,
        **cite(base, Proof([], []) if worlds else _proof(base, claim, cell)),
        "worlds": worlds,
    }


def evidence_in_brief(base: KnowledgeBase, cell: Cell) -> str:
    """Return a sentence of evidence for what is known about `cell`; empty if nothing is."""
    claim = known_claim(base, cell)
    try:
        return f"Evidence: {in_brief(base, _proof(base, claim, cell))}." if claim else ""
    except OutOfTime:
        return "The proof is too large to find."
    except NoProof:
        return ""


def known_claim(base: KnowledgeBase, cell: Cell) -> str | None:
    knowledge = base.knowledge
    certain = knowledge.suspects.get(cell, CLEAR).certain
    claims = {
        WALL: cell in knowledge.wall,
        SAFE: cell in knowledge.safe,
        WUMPUS: WUMPUS in certain,
        TRAP: TRAP in certain,
    }
    return next((claim for claim, holds in claims.items() if holds), None)


def _proof(base: KnowledgeBase, claim: str, cell: Cell) -> Proof:
    proof = prove(base, claim, cell)
    if proof is None:
        raise NoProof(base, cell)
    return proof


def _example(base: KnowledgeBase, denied: str, cell: Cell) -> dict[str, list[list[int]]] | None:
    """Return a plain world that fits the whole history and in which a claim is false."""
    cave = base.cave
    sources = [*base.encodings.sources, encoding("claim.lp"), encoding("fewest.lp")]
    program = Program(
        sources, [*base.trail.facts(), ("_deny", denied, cell)], ["--opt-strategy=usc"]
    )
    answer = program.solve(seconds=SECONDS)
    if answer.atoms is None:
        if not answer.proved:
            raise out_of_time()
        return None

    shown = cells_by_term(answer.atoms)
    return {term: listed(shown[term]) for term in ("wumpus", "lair", cave.trap_term)}


# A built-in cave's side of a user's question.


class CaveInquiry(Inquiry):
    """In the terms of the agent's map."""

    scope = "Variables range over the visited cells and their neighbours; name any other cell."

    def __init__(self, base: KnowledgeBase, step: int, beliefs: Beliefs) -> None:
        self._base, self._beliefs, cave = base, beliefs, base.cave
        self.step, self.encodings = step, base.encodings
        self.facts = base.trail.facts()
        self.things = cave.trap_term, "wumpus"
        self.terms = dict.fromkeys([*self.things, *map_terms(cave)], 2)
        self.frontier = {n for cell in base.trail.visited for n in neighbours(cell)}
        self.cells = self.frontier | base.trail.visited
        if self.encodings.covers_board:
            self.cells |= base.latest.hazards.keys()
            self.scope = ""
        self.frontier -= base.trail.visited
        glue = encoding("ask_cave.lp")
        self.glue = glue if cave.has_sides else glue._replace(text=f"{glue.text}\n__no_sides.")

    def prove(self, sources: Sequence[Source], centre: Cell) -> Citations | None:
        proof = refute_rules(self._base, sources, centre)
        return proof and cite(self._base, proof)

    def draw(self, world: Example, centre: Cell | None) -> Picture:
        cave, beliefs = self._base.cave, self._beliefs
        focus = centre or tuple(beliefs["position"])
        return draw_example(cave, beliefs, world["things"], focus, world["title"], False)
