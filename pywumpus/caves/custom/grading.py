"""Marks for a student's cave file, against the instructor's.

Each area has one trial on each of nine boards, from 2 x 1 to 5 x 5:

- Layouts: each file must allow the other's 300 sparsest layouts, and 24 random ones.
- Percepts: in up to 60 shared layouts, what is sensed where an agent could stand, and what kills,
  glitters and can be shot.
- Brave and cautious answers: after each step of up to six walks of 30 steps.
"""

from collections.abc import Iterator
from typing import Any

from pywumpus.caves.custom.comparison import Difference, Side, compare
from pywumpus.caves.custom.rules import RuleKeys, load_encodings
from pywumpus.caves.grid import Cell
from pywumpus.core.added_rules import RuleFile
from pywumpus.core.agent import Rules
from pywumpus.core.errors import InputError, PywumpusError
from pywumpus.core.grading import Area, Assessment, Entry, Mark
from pywumpus.core.grounder import Runaway
from pywumpus.core.io.yaml import format_yaml
from pywumpus.core.seeds import stream
from pywumpus.core.solver import OutOfTime
from pywumpus.core.wording import listed, names

AREAS = (
    Area("layouts", "Layouts", 40),
    Area("percepts", "Percepts", 30),
    Area("beliefs", "Brave and cautious answers", 30),
)
KEY = "A world is a board, a start and where things lie. (1,1) is the south-west room."

# Each a size and a start, the smallest first.
BOARDS: tuple[tuple[Cell, Cell], ...] = (
    *(((width, height), (1, 1)) for width, height in ((2, 1), (3, 1), (2, 2), (3, 2), (2, 3))),
    ((3, 3), (1, 1)),
    ((3, 3), (2, 2)),
    ((4, 4), (1, 1)),
    ((5, 5), (1, 1)),
)


class CaveExam:
    """One trial in each area for each board on which the instructor's file is a cave."""

    def __init__(self, right: RuleFile, seed: int) -> None:
        self._seed, self._sides, faults = seed, [], []
        for board in BOARDS:
            try:
                self._sides.append((board, Side(_rules(right, *board))))
            except Runaway:
                raise
            except InputError as error:  # Such as a thing that it places off a small board.
                faults.append(error)
        if not any(side.board.opening for _, side in self._sides):
            cause = "no layout fits on any board up to 5 x 5"
            raise faults[-1] if faults else InputError(cause, source=right["name"])

    def __call__(self, own: RuleFile) -> Assessment:
        try:
            load_encodings(_rules(own, *BOARDS[0]))
            trials = list(self._trials(own))
        except PywumpusError as error:
            trials = [(rules, [_unusable(error)] * len(AREAS)) for rules in self._boards(own)]
        marks: list[Mark] = []
        failures: list[Entry] = []
        for index, (area, title, weight) in enumerate(AREAS):
            failed: dict[str, list[tuple[Rules, Difference]]] = {}
            for rules, differences in trials:
                if difference := differences[index]:
                    failed.setdefault(difference.check, []).append((rules, difference))
            failures += [_entry(area, len(each), *each[0]) for each in failed.values()]
            lost = {f"{area}:{check}": len(each) for check, each in failed.items()}
            passed = len(trials) - sum(lost.values())
            score = round(weight * passed / len(trials), 2)
            marks.append(
                Mark(
                    area=area,
                    title=title,
                    score=score,
                    max_score=weight,
                    trials=len(trials),
                    trials_passed=passed,
                    lost=lost,
                )
            )
        return {"areas": marks, "failures": failures, "advice": [], "notes": []}

    def _boards(self, own: RuleFile) -> list[Rules]:
        return [_rules(own, *board) for board, _ in self._sides]

    def _trials(self, own: RuleFile) -> Iterator[tuple[Rules, list[Difference | None]]]:
        for rules, (board, right) in zip(self._boards(own), self._sides, strict=True):
            try:
                side = Side(rules)
            except (Runaway, OutOfTime):
                raise
            except InputError as error:
                yield rules, [_unusable(error)] * len(AREAS)
            else:
                yield rules, compare(side, right, stream(self._seed, f"grading {board}"))


def _rules(file: RuleFile, size: Cell, start: Cell) -> Rules:
    return RuleKeys.read({"name": file["name"], "program": file["text"]}).told(size, start)


def _unusable(error: PywumpusError) -> Difference:
    return Difference("unusable", frozenset(), str(error), "A cave file gives layouts here.")


def _entry(area: str, trials: int, rules: Rules, difference: Difference) -> Entry:
    """The scenario or history names the student's own file, so it can be tried on that."""
    check, layout, said, truth, steps = difference
    at = {kind: [c for k, c in layout if k == kind] for kind, _ in sorted(layout)}
    keys: dict[str, Any] = {"game": "custom"}
    keys["rules"] = {"cave": rules["name"], "size": rules["size"], "start": rules["start"]}
    sensed = [[word for word in percept if percept[word]] for _, percept in steps]
    actions = [str(action) for action, _ in steps[1:]]
    if steps:
        keys["start"] = sensed[0]
        keys["steps"] = [{a: on} for a, on in zip(actions, sensed[1:], strict=True)]
    else:
        keys["at"] = {kind: listed(cells) for kind, cells in at.items()}
    board = "{}, starting in ({},{})".format(rules["size"], *rules["start"])
    things = [f"{kind} at {names(cells)}" for kind, cells in at.items()] or ["nothing anywhere"]
    return Entry(
        area=area,
        check=check,
        trials=trials,
        when=f"after step {len(actions)}" if actions else "at the start",
        step=len(actions),
        actions=actions,
        said=said,
        truth=truth,
        explanation="No smaller board that was tried shows this difference.",
        world="\n".join([board, *things]),
        scenario=format_yaml(keys),
    )
