"""Minimal proofs in a custom cave, which cite the user's own rules by file and line."""

from collections.abc import Mapping, Sequence

from pywumpus.caves.custom.board import (
    DANGER,
    HARM,
    SENSED,
    STAYS,
    THERE,
    Claim,
    board_for,
)
from pywumpus.caves.custom.citing import ProofBoard, proof_board
from pywumpus.caves.custom.drawing import draw_example
from pywumpus.caves.custom.history import CustomHistory, Move, Standing
from pywumpus.caves.grid import COMPASS, Cell, distance
from pywumpus.caves.vocabulary import GLITTER, SCREAM
from pywumpus.core.errors import Contradiction, InputError
from pywumpus.core.picture import Picture
from pywumpus.core.reasoner import Citations, Cited, Clash, Explanation
from pywumpus.core.solver import GroundSolver
from pywumpus.core.wording import Cells, join, listed, name


def refute(
    history: CustomHistory,
    denial: Sequence[Claim],
    centre: Cell,
    board: ProofBoard | None = None,
    move: Move | None = None,
) -> Citations | None:
    """Return what leaves no layout in which `denial` holds, or None if there is such a layout."""
    standing, steps = history.standing, history.observations
    if move:
        standing, steps = move.standing, steps | dict.fromkeys(move.claims, move.standing.step)
    board = board or proof_board(history.setting, history.deeds(standing))
    # The last are dropped first, so what is kept is near and early.
    nearby = sorted(
        steps, key=lambda claim: (distance(claim.cell, centre), not claim.holds, steps[claim])
    )
    found = board.prove(nearby, denial)
    if found is None:
        return None
    observations = [_cited(claim, steps[claim], standing) for claim in found[0]]
    return {
        "observations": sorted(observations, key=lambda cited: cited["step"]),
        "given": [
            {"step": step, "text": f"shot {COMPASS[facing]} from {name(cell)}"}
            for step, (cell, facing) in standing.shots
        ],
        "rules": [{"name": place, "text": text} for place, text in found[1]],
    }


def in_brief(citations: Citations) -> str:
    cited = sorted([*citations["given"], *citations["observations"]], key=lambda c: c["step"])
    words = [f"{seen['text']} (step {seen['step']})" for seen in cited]
    return "; ".join([*words, *(rule["name"] for rule in citations["rules"])])


def explain_clash(history: CustomHistory, move: Move) -> Contradiction:
    citations = refute(history, [], move.standing.pose.cell, move=move)
    if citations is None:
        return Contradiction(move.standing.step, "no layout fits it")
    clash = Clash(move.standing.step, f"no layout fits all of: {in_brief(citations)}")
    clash.citations = citations
    return clash


def prove_cell(history: CustomHistory, cell: Cell) -> tuple[str, str, Citations] | None:
    """Return a verdict on a cell, a sentence and a proof; or None if nobody can tell."""
    harm, where = _harm(history, cell), name(cell)
    if proof := refute(history, [harm], cell):
        return "safe", f"{where} is safe.", proof
    kinds = list(board_for(history.setting, history.deeds(history.standing)).at(DANGER, cell))
    for kind in kinds:
        if proof := refute(history, [Claim(DANGER, cell, kind, holds=False)], cell):
            return kind, f"{where} must hold: {kind}.", proof
    proof = refute(history, [harm._replace(holds=False)], cell)
    return proof and ("hazard", f"{where} must hold a hazard: {join(kinds, 'or')}.", proof)


def explain_cell(history: CustomHistory, cell: Cell) -> tuple[Explanation, Sequence[Picture]]:
    """Return a proof of what is known about a cell, or two layouts that disagree about it."""
    if not history.setting.has(cell):
        remedy = "Name one from (1,1) to ({},{}).".format(*history.setting.size)
        raise InputError(f"{name(cell)} is not on the board", remedy)
    worlds, pictures, proved = [], [], prove_cell(history, cell)
    if proved is None:
        summary = f"Nobody can tell whether {name(cell)} is safe: both layouts fit the history."
        proved = "unknown", summary, {"observations": [], "given": [], "rules": []}
        for holds, title in ((True, "holds a hazard"), (False, "holds none")):
            worlds.append(_example(history, _harm(history, cell)._replace(holds=holds)))
            pictures.append(draw_example(history, worlds[-1], f"{name(cell)} {title}"))
    verdict, summary, citations = proved
    step = history.standing.step
    return Explanation(
        step=step, cell=[*cell], verdict=verdict, summary=summary, **citations, worlds=worlds
    ), pictures


def _harm(history: CustomHistory, cell: Cell) -> Claim:
    return Claim(HARM, cell, str(len(history.standing.shots)))


def _example(history: CustomHistory, claim: Claim) -> dict[str, Cells]:
    """Return a layout that fits the history and a claim, with nothing to spare."""
    board = board_for(history.setting, history.deeds(history.standing))
    things: Mapping[Claim, int] = {
        each: atom
        for each, atom in board.claims(THERE, STAYS)
        if (each.predicate == STAYS) == (each.cell in history.emptied)
    }
    solver = GroundSolver(board.ground.rules, things.values(), [-a for a in things.values()])
    atoms = solver.solve(list(map(board.literal, [*history.observations, claim])))[0] or set()
    found = [each for each, atom in things.items() if atom in atoms]
    return {kind: listed(each.cell for each in found if each.term == kind) for kind in board.kinds}


def _cited(claim: Claim, step: int, standing: Standing) -> Cited:
    predicate, cell, term, holds = claim
    if predicate == HARM:
        return {
            "step": step,
            "kind": "stood",
            "cell": list(cell),
            "indicator": None,
            "text": f"stood unharmed in {name(cell)}",
        }
    if predicate == SCREAM:
        cell = standing.shots[int(term) - 1].pose.cell
    indicator = term if predicate == SENSED else GLITTER if predicate == GLITTER else SCREAM
    text = f"{'' if holds else 'no '}{indicator} at {name(cell)}"
    kind = "on" if holds else "off"
    return {"step": step, "kind": kind, "cell": list(cell), "indicator": indicator, "text": text}
