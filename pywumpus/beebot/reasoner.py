"""Following a plan or a history in clingo, by the rules of `asp/beebot.lp`.

Nothing is hidden, so what follows is the state and the cost so far.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from pywumpus.beebot.drawing import draw
from pywumpus.beebot.files import read_plan
from pywumpus.beebot.rules import (
    DIRECTIONS,
    FAULTS,
    BeePercept,
    BeeState,
    HexBoard,
    Level,
    Widget,
    decimal,
    letter,
    name_cells,
    why_invalid,
    write_state,
)
from pywumpus.core.agent import Percept
from pywumpus.core.errors import CheckFailed, Contradiction, InputError
from pywumpus.core.scene import Picture
from pywumpus.core.wording import Cells, counted, listed, name
from pywumpus.logic.encodings import encoding
from pywumpus.logic.reasoner import Reasoner
from pywumpus.logic.solver import Atom, Program

RULES = "beebot.lp"

# The predicates that are read from an answer set, with their numbers of arguments.
_SHOWN = {"bee": 2, "facing": 2, "centre": 3, "lies": 3, "solved": 1, "cost": 3, "fault": 2}
_STEPS_PER_PROGRAM = 500  # Grounding takes time quadratic in the steps, so a long plan is split.


class BeeBeliefs(BeePercept):
    """What `reason --json` prints."""

    cost: float
    solved: bool
    uncovered: Cells


class BeeReasoner(Reasoner):
    """Has clingo work out the result of each action, and checks the percept against it."""

    def __init__(self, level: Level) -> None:
        self._board, self._start, _ = level
        self._now = self._start
        self._cost = 0
        self._actions: list[str] = []

    def observe(self, action: str, percept: Percept) -> None:
        if encoding(RULES).is_verified:
            result = follow(self._board, self._now, [action])
            result = result._replace(cost=self._cost + result.cost)
        else:
            result = follow(self._board, self._start, [*self._actions, action])
        step = len(self._actions) + 1
        self._now = check_step(step, action, percept, result.fault or result.state)
        self._cost = result.cost
        self._actions.append(action)

    def beliefs(self) -> BeeBeliefs:
        return beliefs_about(self._board, self._now, self._cost)

    def draw(self) -> Sequence[Picture]:
        return [draw("Board", self._board, self._now)]


def check_step(step: int, action: str, percept: Percept, expected: BeeState | str) -> BeeState:
    """Return the `expected` state, or raise `Contradiction` if the percept shows another.

    For an invalid action, `expected` is the name of the fault, and this raises too.
    """
    if isinstance(expected, str):
        raise Contradiction(step, f"{action} is invalid, as {why_invalid(expected)}")
    for key, value in write_state(expected).items():
        if percept[key] != value:
            raise Contradiction(step, f"after {action}, '{key}' is {value}, not {percept[key]}")
    return expected


def beliefs_about(board: HexBoard, state: BeeState, cost: int) -> BeeBeliefs:
    return {
        **write_state(state),
        "cost": decimal(cost),
        "solved": board.is_solved(state),
        "uncovered": listed(board.targets - state.covered),
    }


# Following a whole plan.


class PlanResult(NamedTuple):
    """How far a plan gets: to its end, or to the action before its first invalid one."""

    steps: int
    state: BeeState
    cost: int
    solved: bool
    fault: str | None  # Why the next action is invalid: normally a key of `FAULTS`.


def plan_facts(board: HexBoard, start: BeeState, actions: Sequence[str] = ()) -> list[Atom]:
    """Return the facts of a level and a plan, for `asp/beebot.lp`."""
    facts: list[Atom] = [("size", board.rows, board.cols)]
    if board.handout:
        facts.append(("handout",))
    facts += [("obstacle", cell) for cell in sorted(board.obstacles)]
    facts += [("target", cell) for cell in sorted(board.targets)]
    facts += [("bee", start.bee, 0), ("facing", start.facing, 0)]
    for index, (size, centre, orientation) in enumerate(start.widgets):
        name = letter(index)
        facts += [("widget", name, size), ("centre", name, centre, 0)]
        facts += [("lies", name, orientation, 0)]
    return facts + [("do", action, time) for time, action in enumerate(actions, 1)]


def follow(board: HexBoard, start: BeeState, actions: Sequence[str]) -> PlanResult:
    """Have clingo carry out a plan, as far as its first invalid action."""
    rules = encoding(RULES)
    state = start
    steps = cost = 0
    while True:
        part = actions[steps : steps + _STEPS_PER_PROGRAM] if rules.is_verified else actions
        atoms = Program([rules], plan_facts(board, state, part)).solve().atoms or frozenset()
        result = read_result(atoms, state, len(part))
        state = result.state
        steps += result.steps
        cost += result.cost
        if result.fault or steps == len(actions):
            return result._replace(steps=steps, cost=cost)


def read_result(atoms: Collection[Atom], start: BeeState, length: int) -> PlanResult:
    """Read the answer set for a plan of `length` actions."""
    shown = [atom for atom in atoms if _SHOWN.get(atom[0]) == len(atom) - 1]
    try:
        return _read_result(shown, start, length)
    except KeyError:
        cause = "these rules give no state of the board for this plan"
        remedy = "Forbid an action with a fault/2 rule, and not with a constraint."
        raise InputError(cause, remedy, source=encoding(RULES).name) from None


def _read_result(atoms: Collection[Atom], start: BeeState, length: int) -> PlanResult:
    faults = {(atom[2], str(atom[1])) for atom in atoms if atom[0] == "fault"}
    steps = min(faults)[0] - 1 if faults else length
    names = [*FAULTS, *sorted(name for _, name in faults)]
    now = {atom[:-2]: atom[-2] for atom in atoms if atom[-1] == steps}
    widgets = tuple(
        Widget(widget.size, now["centre", letter(index)], now["lies", letter(index)])
        for index, widget in enumerate(start.widgets)
    )
    return PlanResult(
        steps,
        BeeState(now["bee",], now["facing",], widgets),
        cost=sum(atom[2] for atom in atoms if atom[0] == "cost" and atom[3] <= steps),
        solved=("solved", steps) in atoms,
        fault=next((fault for fault in names if (steps + 1, fault) in faults), None),
    )


def judge_plan(level: Level, text: str, source: str) -> str:
    """Say what the plan in `text` costs, or raise `CheckFailed` at its first bad step."""
    plan = read_plan(text, source)
    actions = [action for action, _ in plan]
    steps, state, cost, solved, fault = follow(level.board, level.start, actions)
    if fault:
        raise CheckFailed(
            f"step {steps + 1}, {actions[steps]}, is invalid: {why_invalid(fault)}",
            f"The bee is then at {name(state.bee)}, facing {DIRECTIONS[state.facing]}.",
            source=source,
            line=plan[steps][1],
        )
    if not solved:
        raise CheckFailed(
            f"the plan of {counted(steps, 'step')} is valid, but does not solve the level",
            f"No widget covers {name_cells(level.board.targets - state.covered)}.",
            source=source,
        )
    target = level.marking.target_cost
    beside = "" if target is None else f" (the target is {target})"
    return f"{steps} steps solve the level at cost {decimal(cost)}{beside}"
