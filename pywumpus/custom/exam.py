"""Marks for a student's cave file, against the instructor's. See docs/cave-grading.md."""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from typing import Any, NamedTuple

from pywumpus.caves.grid import Cell
from pywumpus.core.errors import CheckFailed, InputError, PywumpusError
from pywumpus.core.processes import run_apart
from pywumpus.core.text import counted
from pywumpus.core.wording import join, listed, name, names
from pywumpus.core.yaml import format_yaml
from pywumpus.custom.board import GroundBoard, board_for
from pywumpus.custom.comparison import FileComparison, FileDifference, Side
from pywumpus.custom.counterexamples import Deadline
from pywumpus.custom.rules import RuleKeys, Setting
from pywumpus.custom.slips import find_slips
from pywumpus.engine.marks import Area, Assessment, Entry, Mark
from pywumpus.logic.added_rules import RuleFile
from pywumpus.logic.grounder import Runaway
from pywumpus.logic.solver import SOLVE_SECONDS, OutOfTime

LAYOUTS, PERCEPTS, BELIEFS = AREAS = (
    Area("layouts", "Layouts", 40),
    Area("percepts", "Percepts", 30),
    Area("beliefs", "Brave and cautious answers", 30),
)
KEY = "A world is a board, a start and where things lie. (1,1) is the south-west room."

LONGEST_SIDE, LONGEST_WITH_EVERY_START = 8, 4
SECONDS = 120  # Of CPU, for one student's file.

_CLOCK_SECONDS = 480  # For the same, with its groundings and any wait for a core.
_SHARES = 3  # Most searches end at once, so each may take a few boards' share of the time left.
_BOARDS_NAMED = 5


class Grid(NamedTuple):
    """The size of a board, and the start on it."""

    size: Cell
    start: Cell

    def __str__(self) -> str:
        return f"{self.size[0]}x{self.size[1]}, starting in {name(self.start)}"

    def covers(self, other: "Grid") -> bool:
        return self.size[0] >= other.size[0] and self.size[1] >= other.size[1]

    def setting(self, file: RuleFile) -> Setting:
        keys = RuleKeys.read({"name": file["name"], "program": file["text"]})
        return Setting.of(keys.told(self.size, self.start))

    def ground(self, file: RuleFile) -> GroundBoard:
        return board_for(self.setting(file), ())


def _grids() -> Iterator[Grid]:
    """Yield the boards with the fewest rooms first, and of those the squarest."""
    sizes = product(range(1, LONGEST_SIDE + 1), repeat=2)
    for width, height in sorted(sizes, key=lambda s: (s[0] * s[1], max(s), s[1])):
        if max(width, height) <= LONGEST_WITH_EVERY_START:
            for start in product(range(1, width + 1), range(1, height + 1)):
                yield Grid((width, height), start)
        else:
            yield Grid((width, height), (1, 1))


BOARDS = tuple(_grids())
_USUAL_BOARD = Grid((4, 4), (1, 1))


class Trial(NamedTuple):
    """The outcome in one area on one board."""

    area: Area
    grid: Grid
    differences: Sequence[FileDifference] = ()
    is_finished: bool = True

    @property
    def is_unproved(self) -> bool:
        return not (self.is_finished or self.differences)


class CaveExam:
    """One trial in each area for each board on which the instructor's file is a cave."""

    def __init__(self, right: RuleFile) -> None:
        self._boards: dict[Grid, GroundBoard] = {}
        self._too_large: list[Grid] = []
        self._playable: list[Grid] = []
        faults: list[PywumpusError] = []
        for grid in BOARDS:
            if any(map(grid.covers, self._too_large)):
                self._too_large.append(grid)
                continue
            try:
                board = grid.ground(right)
                if Side(board).can_be_played(Deadline(SOLVE_SECONDS)):
                    self._playable.append(grid)
                self._boards[grid] = board
            except (Runaway, OutOfTime) as error:
                self._too_large.append(grid)
                faults.append(error)
            except InputError as error:  # Such as a thing that it places off a small board.
                faults.append(error)
        if not self._playable:
            cause = f"no layout fits on any board up to {LONGEST_SIDE} x {LONGEST_SIDE}"
            raise faults[-1] if faults else InputError(cause, source=right["name"])

    def __call__(self, own: RuleFile) -> Assessment:
        """Judge a file in a process of its own. Raise an error if no board could be tried."""
        done: list[list[Trial]] = []
        end = time.monotonic() + _CLOCK_SECONDS
        try:
            job = partial(self._try_boards, own, SECONDS)
            run_apart(job, done.append, lambda: time.monotonic() < end)
        except CheckFailed:  # The process died, as when memory runs out on a large board.
            if not done:
                raise
        if not done:
            raise OutOfTime(f"clingo found no answer within {_CLOCK_SECONDS} s")
        done += map(self._untried, list(self._boards)[len(done) :])
        found = self._assessment(own["name"], [trial for trials in done for trial in trials])
        if found["failures"]:
            with suppress(InputError):  # The trials have reported any error.
                slips = find_slips(_USUAL_BOARD.setting(own))
                found["notes"] += [f"A possible slip: {slip}" for slip in slips]
        return found

    def _try_boards(
        self, own: RuleFile, seconds: float, tell: Callable[[list[Trial]], None]
    ) -> None:
        """Tell each board's trials in turn."""
        self._refuse_endless(own)
        end = time.process_time() + seconds
        too_large: list[Grid] = []
        shown: set[str] = set()
        for number, grid in enumerate(self._boards):
            left = end - time.process_time()
            share = left / max(len(AREAS), (len(self._boards) - number) / _SHARES)
            trials = self._untried(grid)
            if left > 0 and not any(map(grid.covers, too_large)):
                try:
                    trials = list(self._compare(grid, Side(grid.ground(own)), shown, share))
                except Runaway:
                    too_large.append(grid)
                except InputError as error:
                    trials = self._unusable(grid, error)
            shown.update(found.check for trial in trials for found in trial.differences)
            tell(trials)

    def _refuse_endless(self, own: RuleFile) -> None:
        """Raise an error if the file passes a limit by itself on the smallest board.

        Such a file can play no game, and must not pass for lack of a counterexample.
        """
        try:
            Side(self._playable[0].ground(own)).can_be_played(Deadline(SOLVE_SECONDS))
        except Runaway:
            raise
        except InputError:  # The trials report this, and other boards may do better.
            return

    def _compare(self, grid: Grid, own: Side, shown: set[str], seconds: float) -> Iterator[Trial]:
        comparison = FileComparison(own, Side(self._boards[grid]), shown)
        searches = {LAYOUTS: comparison.layouts}
        if grid in self._playable:
            searches |= {PERCEPTS: comparison.percepts, BELIEFS: comparison.beliefs}
        for area, search in searches.items():
            differences: list[FileDifference] = []
            try:
                for difference in search(Deadline(seconds)):
                    differences.append(difference)
            except OutOfTime:
                yield Trial(area, grid, differences, is_finished=False)
            else:
                # Where there is no game, a file earns nothing by having no layout either.
                if differences or grid in self._playable:
                    yield Trial(area, grid, differences)

    def _unusable(self, grid: Grid, error: InputError) -> list[Trial]:
        said = f"{str(error).rstrip('.')}."
        difference = FileDifference("unusable", None, said, "Your file should work on this board.")
        return [Trial(area, grid, [difference]) for area in AREAS if grid in self._playable]

    def _untried(self, grid: Grid) -> list[Trial]:
        return [Trial(area, grid, is_finished=False) for area in AREAS if grid in self._playable]

    def _assessment(self, file: str, trials: Sequence[Trial]) -> Assessment:
        found: Assessment = {"areas": [], "failures": [], "advice": [], "notes": []}
        for area in AREAS:
            own = [trial for trial in trials if trial.area == area]
            found["areas"].append(_mark(area, own))
            examples = defaultdict(list)
            for trial in own:
                for difference in trial.differences:
                    examples[difference.check].append((trial.grid, difference))
            for each in examples.values():
                found["failures"].append(_entry(area, len(each), file, *each[0]))
            if unproved := [t.grid for t in own if t.is_unproved]:
                found["notes"].append(
                    f"{area.title}: left unproved on {_boards(unproved)}. The search found no "
                    "difference before it reached its limit. That costs no marks."
                )
        if self._too_large:
            found["notes"].append(
                f"The instructor's file is too large or slow on {_boards(self._too_large)}. "
                "Those were not tried."
            )
        return found


def _boards(grids: Sequence[Grid]) -> str:
    words = [f"{width}x{height} from {name(start)}" for (width, height), start in grids]
    if len(words) > _BOARDS_NAMED:
        words[_BOARDS_NAMED - 1 :] = [f"{len(words) - _BOARDS_NAMED + 1} more"]
    return f"{counted(len(grids), 'board')}: {join(words)}"


def _mark(area: Area, trials: Sequence[Trial]) -> Mark:
    lost = Counter(f"{area.name}:{t.differences[0].check}" for t in trials if t.differences)
    passed = len(trials) - lost.total()
    mark = Mark(
        area=area.name,
        title=area.title,
        score=round(area.weight * passed / len(trials), 2),
        max_score=area.weight,
        trials=len(trials),
        trials_passed=passed,
        lost=dict(lost),
    )
    if unproved := sum(trial.is_unproved for trial in trials):
        mark["summary"] = f"{passed} of {len(trials)} trials passed, {unproved} of them unproved"
    return mark


def _entry(area: Area, trials: int, file: str, grid: Grid, difference: FileDifference) -> Entry:
    """The scenario or history names the student's own file, so it can be tried on that."""
    check, layout, said, truth, steps = difference
    at: dict[str, list[Cell]] = {}
    for claim in sorted(layout or (), key=lambda claim: claim.term):
        at.setdefault(claim.term, []).append(claim.cell)
    keys: dict[str, Any] = {"game": "custom"}
    keys["rules"] = {"cave": file, "size": "{}x{}".format(*grid.size), "start": list(grid.start)}
    actions = [str(step.action) for step in steps[1:]]
    things = [f"{kind} at {names(cells)}" for kind, cells in at.items()] or ["nothing anywhere"]
    if steps:
        keys["start"] = steps[0].on
        keys["steps"] = [{step.action: step.on} for step in steps[1:]]
    elif layout is None:
        keys["generate"], things = {}, []
    else:
        keys["at"] = {kind: listed(cells) for kind, cells in at.items()}
    return Entry(
        area=area.name,
        check=check,
        trials=trials,
        when=f"after step {len(actions)}" if actions else "at the start",
        step=len(actions),
        actions=actions,
        said=said,
        truth=truth,
        explanation="No smaller board was found to show this difference.",
        world="\n".join([str(grid), *things]),
        scenario=format_yaml(keys),
    )
