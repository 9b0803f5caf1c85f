"""Following a plan in clingo, by the rules of `asp/beebot.lp`."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from pywumpus.beebot.level import Board, State
from pywumpus.beebot.rules import FAULTS
from pywumpus.beebot.widgets import Widget, letter
from pywumpus.core.encodings import encoding
from pywumpus.core.errors import InputError
from pywumpus.core.facts import Atom
from pywumpus.core.solver import Program

RULES = "beebot.lp"

_SHOWN = {"bee": 2, "facing": 2, "centre": 3, "lies": 3, "solved": 1, "cost": 3, "fault": 2}
_STEPS_PER_PROGRAM = 500  # Grounding takes time quadratic in the steps, so a long plan is split.


class Verdict(NamedTuple):
    """How far a plan gets: to its end, or to the action before its first invalid one."""

    steps: int
    state: State
    cost: int
    solved: bool
    fault: str | None  # Why the next action is invalid: as a rule, a key of `FAULTS`.


def plan_facts(board: Board, start: State, actions: Sequence[str] = ()) -> list[Atom]:
    facts: list[Atom] = [("size", board.rows, board.cols)]
    facts += [("handout",)] * board.handout
    facts += [("obstacle", cell) for cell in sorted(board.obstacles)]
    facts += [("target", cell) for cell in sorted(board.targets)]
    facts += [("bee", start.bee, 0), ("facing", start.facing, 0)]
    for index, (size, centre, orientation) in enumerate(start.widgets):
        name = letter(index)
        facts += [("widget", name, size), ("centre", name, centre, 0)]
        facts += [("lies", name, orientation, 0)]
    return facts + [("do", action, time) for time, action in enumerate(actions, 1)]


def follow(board: Board, start: State, actions: Sequence[str]) -> Verdict:
    steps, cost, state, rules = 0, 0, start, encoding(RULES)
    while True:
        part = actions[steps : steps + _STEPS_PER_PROGRAM] if rules.is_verified else actions
        atoms = Program([rules], plan_facts(board, state, part)).solve().atoms or frozenset()
        verdict = read_verdict(atoms, state, len(part))
        steps, cost, state = steps + verdict.steps, cost + verdict.cost, verdict.state
        if verdict.fault or steps == len(actions):
            return verdict._replace(steps=steps, cost=cost)


def read_verdict(atoms: Collection[Atom], start: State, length: int) -> Verdict:
    """Read the answer set for a plan of `length` actions."""
    try:
        return _read_verdict(
            [atom for atom in atoms if _SHOWN.get(atom[0]) == len(atom) - 1], start, length
        )
    except KeyError:
        cause = "these rules give no state of the board for this plan"
        remedy = "Forbid an action with a fault/2 rule, and not with a constraint."
        raise InputError(cause, remedy, source=encoding(RULES).name) from None


def _read_verdict(atoms: Collection[Atom], start: State, length: int) -> Verdict:
    faults = {(atom[2], str(atom[1])) for atom in atoms if atom[0] == "fault"}
    steps = min(faults)[0] - 1 if faults else length
    names = [*FAULTS, *sorted(name for _, name in faults)]
    now = {atom[:-2]: atom[-2] for atom in atoms if atom[-1] == steps}
    widgets = tuple(
        Widget(widget.size, now["centre", letter(index)], now["lies", letter(index)])
        for index, widget in enumerate(start.widgets)
    )
    return Verdict(
        steps,
        State(now["bee",], now["facing",], widgets),
        cost=sum(atom[2] for atom in atoms if atom[0] == "cost" and atom[3] <= steps),
        solved=("solved", steps) in atoms,
        fault=next((fault for fault in names if (steps + 1, fault) in faults), None),
    )
