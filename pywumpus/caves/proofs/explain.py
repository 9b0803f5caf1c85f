"""The explanation of one cell, and of a history that no world fits."""

from pywumpus.caves.drawing import draw_example
from pywumpus.caves.grid import Cell
from pywumpus.caves.history import News
from pywumpus.caves.proofs.cores import SECONDS, Proof, find_clash, out_of_time, prove
from pywumpus.caves.proofs.sentences import cite, in_brief
from pywumpus.caves.reasoner import (
    CLEAR,
    SAFE,
    TRAP,
    WALL,
    WUMPUS,
    CaveReasoner,
    KnowledgeBase,
    cells_by_term,
)
from pywumpus.core.encodings import encoding
from pywumpus.core.errors import InputError
from pywumpus.core.picture import Picture
from pywumpus.core.reasoner import Clash, Explanation
from pywumpus.core.solver import OutOfTime, Program
from pywumpus.core.wording import listed, name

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


def illustrated(reasoner: CaveReasoner, cell: Cell) -> tuple[Explanation, list[Picture]]:
    """Return the explanation of a cell, and a picture of each world in it."""
    explanation = explain_cell(reasoner, cell)
    titles = f"{name(cell)} holds a hazard", f"{name(cell)} holds none"
    worlds = zip(explanation["worlds"], titles, strict=False)
    return explanation, [
        draw_example(reasoner.cave, reasoner.beliefs(), w, cell, t) for w, t in worlds
    ]


def explain_cell(reasoner: CaveReasoner, cell: Cell) -> Explanation:
    """Return a proof of what is known about `cell`, or two worlds that disagree about it."""
    base = reasoner.base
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
        "step": reasoner.step,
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
