"""Following a plan or a history in clingo, by the rules of `asp/beebot.lp`.

Nothing is hidden, so what follows is the state and the cost so far.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from pywumpus.beebot.drawing import draw
from pywumpus.beebot.rules import (
    ACTIONS,
    DIRECTIONS,
    FAULTS,
    BeePercept,
    Board,
    Level,
    State,
    Widget,
    decimal,
    letter,
    name_cells,
    why_invalid,
    write_state,
)
from pywumpus.core.agent import Percept
from pywumpus.core.documents import check_version
from pywumpus.core.errors import CheckFailed, Contradiction, InputError, quote, unknown
from pywumpus.core.limits import refuse_long_text
from pywumpus.core.scene import Picture
from pywumpus.core.text import counted
from pywumpus.core.wording import Cells, listed
from pywumpus.core.yaml import parse_yaml
from pywumpus.engine.scenario import unroll
from pywumpus.logic.encodings import encoding
from pywumpus.logic.reasoner import Reasoner
from pywumpus.logic.solver import Atom, Program

RULES = "beebot.lp"

_SHOWN = {"bee": 2, "facing": 2, "centre": 3, "lies": 3, "solved": 1, "cost": 3, "fault": 2}
_STEPS_PER_PROGRAM = 500  # Grounding takes time quadratic in the steps, so a long plan is split.


class BeeBeliefs(BeePercept):
    """What `reason --json` prints."""

    cost: float
    solved: bool
    uncovered: Cells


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


class BeeReasoner(Reasoner):
    """Has clingo follow each action, and holds the percept to the outcome."""

    def __init__(self, level: Level) -> None:
        self._board, self._start, _ = level
        self._now = self._start
        self._cost = 0
        self._actions: list[str] = []

    def observe(self, action: str, percept: Percept) -> None:
        if encoding(RULES).is_verified:
            verdict = follow(self._board, self._now, [action])
            verdict = verdict._replace(cost=self._cost + verdict.cost)
        else:
            verdict = follow(self._board, self._start, [*self._actions, action])
        self._now = insist(len(self._actions) + 1, action, percept, verdict.fault or verdict.state)
        self._cost = verdict.cost
        self._actions.append(action)

    def beliefs(self) -> BeeBeliefs:
        return beliefs_about(self._board, self._now, self._cost)

    def draw(self) -> Sequence[Picture]:
        return [draw("Board", self._board, self._now)]


def insist(step: int, action: str, percept: Percept, expected: State | str) -> State:
    """Return the state that the rules expect. Raise for a fault, or for another `percept`."""
    if isinstance(expected, str):
        raise Contradiction(step, f"{action} is invalid, as {why_invalid(expected)}")
    for key, value in write_state(expected).items():
        if percept[key] != value:
            raise Contradiction(step, f"after {action}, '{key}' is {value}, not {percept[key]}")
    return expected


def beliefs_about(board: Board, state: State, cost: int) -> BeeBeliefs:
    return {
        **write_state(state),
        "cost": decimal(cost),
        "solved": board.is_solved(state),
        "uncovered": listed(board.targets - state.covered),
    }


# Reading someone's plan, and judging it.
#
# A plan is action names or numbers, parted by commas, spaces or lines, in brackets or not.
# `forward*3` repeats an action and `#` starts a comment. A JSON or YAML object with the list under
# `actions` or `plan` will do too. Names and numbers cannot share a line, since the 3 of `forward 3`
# might be a count.

MAX_ACTIONS = 20_000

_SPELLINGS = {name: name for name in ACTIONS} | {str(n): name for n, name in enumerate(ACTIONS)}
_WORD = re.compile(r"""(?:spin[ -](?=left|right))?[^\s,;\[\]()"']+""", re.IGNORECASE)
_KEY = re.compile(r"""^[ \t{]*+["']?[a-z_]++["']?[ \t]*+:""", re.IGNORECASE | re.MULTILINE)


class _Entry(NamedTuple):
    """One action of a plan, as it was written."""

    word: object
    line: int | None


def read_action(text: object) -> str:
    """Return the action that a name, or one of the course's numbers 0 to 3, stands for."""
    spelt = re.sub("(?<=spin)[ -]", "_", str(text).lower()) if isinstance(text, str | int) else text
    if not isinstance(spelt, str) or spelt.strip() not in _SPELLINGS:
        raise unknown("action", spelt, ACTIONS)  # A number is never a good guess at what was meant.
    return _SPELLINGS[spelt.strip()]


def judge_plan(level: Level, text: str, source: str) -> str:
    """Say what the plan in `text` costs, or raise `CheckFailed` at its first bad step."""
    refuse_long_text(text, source)
    entries = list(islice(_entries(text, source), MAX_ACTIONS + 1))
    if len(entries) > MAX_ACTIONS:
        raise InputError(f"has over {MAX_ACTIONS:,} actions", "Shorten the plan.", source=source)
    actions = [_read_entry(entry, source) for entry in entries]
    steps, state, cost, solved, fault = follow(level.board, level.start, actions)
    if fault:
        raise CheckFailed(
            f"step {steps + 1}, {actions[steps]}, is invalid: {why_invalid(fault)}",
            f"The bee is then at {name_cells([state.bee])}, facing {DIRECTIONS[state.facing]}.",
            source=source,
            line=entries[steps].line,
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


def _entries(text: str, source: str) -> Iterator[_Entry]:
    """Yield the actions of a bare list, or those under a key, as `run --json` writes them."""
    if _KEY.search(text):
        document = parse_yaml(text, source)
        check_version(document)
        keys = list(document.only(["actions", "plan"]).data)
        if not keys:
            raise document.missing("actions", "Write the plan as 'actions: [a, b, c]'.")
        key, *others = keys
        if others:
            raise document.error(tuple(others), "there is a second plan", "Keep one of the two.")
        listed = document.data.get(key)
        if not isinstance(listed, list):
            raise document.error((key,), f"'{key}' is not a list", "Write it as [a, b, c].")
        yield from (
            _Entry(each, document.line((key, n)))
            for n, word in enumerate(listed)
            for each in unroll(word)
        )
        return
    for number, line in enumerate(text.split("\n"), 1):
        found_words = _WORD.finditer(line.partition("#")[0].strip().removeprefix("- "))
        words = [word[0] for word in islice(found_words, MAX_ACTIONS + 1)]
        _refuse_mixture(words, source, number)
        yield from (_Entry(each, number) for word in words for each in unroll(word))


def _refuse_mixture(words: list[str], source: str, line: int) -> None:
    """Beside a name, a number is more likely a count or the line's number than an action."""
    numbers = [word for word in words if word.isdigit()]
    if numbers and any(word[0].isalpha() for word in words):
        cause = f"the number {quote(numbers[0])} stands among names of actions"
        remedy = "Use only names or only numbers on a line, and repeat an action as 'forward*3'."
        raise InputError(cause, remedy, source=source, line=line)


def _read_entry(entry: _Entry, source: str) -> str:
    try:
        return read_action(entry.word)
    except InputError as error:
        error.locate(source, entry.line)
        raise
