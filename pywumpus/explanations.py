"""Explaining a history: one of its cells, or the contradiction in it."""

from pywumpus.caves.drawing import draw_example
from pywumpus.caves.game import CaveGame
from pywumpus.caves.grid import Cell
from pywumpus.caves.proofs.explain import Clash, Explanation, explain_cell
from pywumpus.caves.reasoner import CaveReasoner
from pywumpus.core.cells import name
from pywumpus.core.errors import InputError
from pywumpus.core.limits import MAX_SIDE
from pywumpus.core.picture import Picture
from pywumpus.files.histories import History


def explain_history(
    history: History, cell: Cell | None, step: int | None
) -> tuple[Explanation, list[Picture]]:
    """Return the explanation, and a picture of each world in it."""
    if not isinstance(history.game, CaveGame):
        cause = f"'explain' does not apply to {history.game.name}, which has no hazards"
        raise InputError(cause, "Try 'pywumpus reason'.", source=history.source)
    try:
        reasoner = history.reasoner(step)
    except Clash as clash:
        summary = f"The history contradicts itself at step {clash.step}: no world fits it."
        verdict = {"cell": None, "verdict": "contradiction", "summary": summary}
        return {"step": clash.step, **verdict, **clash.citations, "worlds": []}, []
    if cell is None:
        raise InputError("the history has no contradiction to explain", "Name a cell, such as 1,2.")
    x, y = cell
    if max(abs(x), abs(y)) > MAX_SIDE:
        raise InputError(f"{name(cell)} is beyond any cave", f"Sides are at most {MAX_SIDE}.")
    assert isinstance(reasoner, CaveReasoner)
    explanation = {"step": reasoner.step, **explain_cell(reasoner.base, (x, y))}
    titles = f"{name(cell)} holds a hazard", f"{name(cell)} holds none"
    pictures = [
        draw_example(reasoner.cave, reasoner.beliefs(), world, (x, y), title)
        for world, title in zip(explanation["worlds"], titles, strict=False)
    ]
    return explanation, pictures
