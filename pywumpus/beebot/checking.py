"""Following a plan in clingo, by the rules of `asp/beebot.lp`."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from pywumpus.beebot.level import Board, State
from pywumpus.beebot.rules import FAULTS
from pywumpus.beebot.widgets import Widget, letter
from pywumpus.core.facts import Atom
from pywumpus.core.solver import Program

RULES = "beebot.lp"

_STEPS_PER_PROGRAM = 500  # Grounding takes time quadratic in the steps, so a long plan is split.


class Verdict(NamedTuple):
    """How far a plan gets: to its end, or to the action before its first invalid one."""

    steps: int
    state: State
    cost: int
    solved: bool
    fault: str | None  # Why the next action is invalid: a key of `FAULTS`.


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
    steps, cost, state = 0, 0, start
    while True:
        part = actions[steps : steps + _STEPS_PER_PROGRAM]
        atoms = Program([RULES], plan_facts(board, state, part)).solve().atoms
        assert atoms is not None, "the rules have an answer set for every plan"
        verdict = read_verdict(atoms, state, len(part))
        steps, cost, state = steps + verdict.steps, cost + verdict.cost, verdict.state
        if verdict.fault or steps == len(actions):
            return verdict._replace(steps=steps, cost=cost)


def read_verdict(atoms: Collection[Atom], start: State, length: int) -> Verdict:
    """Read the answer set for a plan of `length` actions."""
    faults = {(atom[2], atom[1]) for atom in atoms if atom[0] == "fault"}
    steps = min(faults)[0] - 1 if faults else length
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
        fault=next((fault for fault in FAULTS if (steps + 1, fault) in faults), None),
    )
