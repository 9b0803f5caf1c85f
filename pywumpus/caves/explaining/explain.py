"""The explanation of one cell."""

from typing import Any

from pywumpus.caves.explaining.proofs import SECONDS, OutOfTime, Proof, prove
from pywumpus.caves.explaining.sentences import cite, in_brief
from pywumpus.caves.grid import Cell
from pywumpus.caves.reasoning.frame import Frame
from pywumpus.caves.reasoning.verdict import CLEAR, TRAP, WUMPUS
from pywumpus.core.cells import name
from pywumpus.core.solver import Program

Explanation = dict[str, Any]  # What `explain --json` prints.

SAFE, WALL, HAZARD, UNKNOWN = "safe", "wall", "hazard", "unknown"


def explain_cell(frame: Frame, cell: Cell) -> Explanation:
    """Return a proof of what is known about `cell`, or two worlds that disagree about it."""
    claim = known_claim(frame, cell)
    worlds = []
    if claim is None and frame.cave.has_sides and not _example(frame, WALL, cell):
        claim = WALL  # Beyond the agent's map, and past a side.
    if claim is None:
        # A cell may surely hold one hazard or the other, or be safe beyond the agent's map.
        harmful, harmless = _example(frame, SAFE, cell), _example(frame, HAZARD, cell)
        if harmful and harmless:
            claim, worlds = UNKNOWN, [harmful, harmless]
        else:
            claim = HAZARD if harmful else SAFE
    trap = frame.cave.trap
    summary = {
        SAFE: f"{name(cell)} is safe.",
        WALL: f"{name(cell)} is a wall.",
        WUMPUS: f"{name(cell)} must hold the wumpus.",
        TRAP: f"{name(cell)} must hold a {trap}.",
        HAZARD: f"{name(cell)} must hold a hazard: the wumpus or a {trap}.",
        UNKNOWN: f"Nobody can tell whether {name(cell)} is safe: both worlds fit the history.",
    }[claim]
    return {
        "cell": list(cell),
        "verdict": trap if claim == TRAP else claim,
        "summary": summary,
        **cite(frame, Proof([], []) if worlds else _proof(frame, claim, cell)),
        "worlds": worlds,
    }


def evidence_in_brief(frame: Frame, cell: Cell) -> str:
    """Return a sentence of evidence for what is known about `cell`; empty if nothing is."""
    claim = known_claim(frame, cell)
    try:
        return f"Evidence: {in_brief(frame, _proof(frame, claim, cell))}." if claim else ""
    except OutOfTime:
        return "The proof is too large to find."


def known_claim(frame: Frame, cell: Cell) -> str | None:
    knowledge = frame.knowledge
    certain = knowledge.suspects.get(cell, CLEAR).certain
    claims = {
        WALL: cell in knowledge.wall,
        SAFE: cell in knowledge.safe,
        WUMPUS: WUMPUS in certain,
        TRAP: TRAP in certain,
    }
    return next((claim for claim, holds in claims.items() if holds), None)


def _proof(frame: Frame, claim: str, cell: Cell) -> Proof:
    proof = prove(frame, claim, cell)
    assert proof is not None  # The whole history, its last resort, is known to force the claim.
    return proof


def _example(frame: Frame, denied: str, cell: Cell) -> dict[str, Any] | None:
    """Return a plain world that fits the whole history and in which a claim is false."""
    cave = frame.cave
    encodings = (*cave.encodings, "claim.lp", "fewest.lp")
    program = Program(encodings, [*frame.facts(), ("deny", denied, cell)], ["--opt-strategy=usc"])
    answer = program.solve(seconds=SECONDS)
    if answer.atoms is None:
        if not answer.proved:
            raise OutOfTime
        return None

    def cells(term: str) -> list[list[int]]:
        return sorted([x, y] for shown, x, y in answer.atoms or () if shown == term)

    return {"wumpus": cells("wumpus"), "lair": cells("lair"), cave.trap_term: cells(cave.trap_term)}
