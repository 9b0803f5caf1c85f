"""What `pywumpus check` does with each kind of file."""

import os
import warnings
from pathlib import Path
from typing import Any, NamedTuple

from pywumpus.core.documents import Document
from pywumpus.core.errors import Contradiction, InputError
from pywumpus.core.text import read_bytes, read_text, write_text
from pywumpus.core.wording import counted
from pywumpus.engine.scenario import EXPECT, Scenario
from pywumpus.experiments.design import read_experiment
from pywumpus.experiments.folder import MANIFEST, RESULTS
from pywumpus.files.expect import differences, with_expect, with_values
from pywumpus.files.histories import History, history_of_result, history_of_trace, read_history
from pywumpus.files.scenarios import (
    EXPERIMENT,
    HISTORY,
    all_bundled,
    game_of,
    is_trace,
    kind_of,
    locate,
    names_game,
    parse_document,
    read_scenario,
)
from pywumpus.files.traces import Trace, parse_trace
from pywumpus.grading.rubric import is_rubric, listed_scenarios, load_rubric
from pywumpus.outside.naming import begin
from pywumpus.view.replay import Rerun, why_beliefs_are_withheld

OK, DIFFERS, UPDATED, SKIPPED = "ok", "differs", "updated", "passed over"

_SUFFIXES = (".yaml", ".yml", ".json", ".jsonl")
_CONTRADICTION = "contradiction"  # In a history's `expect`, the first step that no world fits.
_KEYS_OF_RUBRIC_AND_SCENARIO = {"version", "game", "description", "seed", "generate"}


class FileReport(NamedTuple):
    """The result of checking one file. A file that is invalid raises an error instead."""

    status: str  # OK, DIFFERS, UPDATED or SKIPPED.
    summary: str
    details: tuple[str, ...] = ()
    warning_count: int = 0

    def __str__(self) -> str:
        status = self.status
        if self.warning_count:
            status += f" with {counted(self.warning_count, 'warning')}"
        return "\n  ".join([f"{status}, {self.summary}", *self.details])


def files_to_check(argument: str) -> list[str]:
    """Return the files in a folder, or the argument itself if it names no folder."""
    # Unlike Path.is_dir, isdir does not raise an error for a name that is too long.
    if not os.path.isdir(argument) or argument.lower() in all_bundled():  # noqa: PTH112
        return [argument]
    folder = Path(argument)
    paths = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    paths = [path for path in paths if path.suffix.lower() in _SUFFIXES and not _is_hidden(path)]
    # The files that an experiment wrote are its record, so they must not be updated.
    result_folders = {
        path.parent
        for path in paths
        if path.name == MANIFEST and (folder / path.parent / RESULTS).exists()
    }
    paths = [path for path in paths if result_folders.isdisjoint(path.parents)]
    if not paths:
        cause = f"holds no {', '.join(_SUFFIXES)} file"
        raise InputError(cause, "Check the path.", source=argument)
    return [str(folder / path) for path in paths]


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)


def check_file(file: str, update: bool, is_named: bool) -> FileReport:
    """Check a file, and count its warnings. It `is_named` unless it was found in a folder."""
    try:
        with warnings.catch_warnings(record=True) as caught:
            report = _check_by_kind(file, update, is_named)
    finally:
        for warning in caught:  # The user must still see them.
            warnings.warn(warning.message, stacklevel=1)
    return report._replace(warning_count=len({str(warning.message) for warning in caught}))


def check_plan(scenario: Scenario, plan: Path) -> FileReport:
    """Have the game check a plan for a scenario. A plan that fails raises an error."""
    remedy = "Play the actions with 'pywumpus run --actions' instead."
    judge = scenario.game.require(scenario.game.plan_judge, "--plan", remedy)
    return FileReport(OK, judge(scenario.world(), read_text(plan), str(plan)))


def _check_by_kind(file: str, update: bool, is_named: bool) -> FileReport:
    path = locate(file, "scenario", all_bundled())
    text = read_text(path)
    if is_trace(text):
        return _check_trace(parse_trace(text, str(path)))
    if not is_named and (why := _why_skipped(path, text)):
        return FileReport(SKIPPED, why)
    document = parse_document(text, str(path))
    if is_rubric(document):
        return _check_rubric(path)
    kind = kind_of(document, game_of(document))
    if kind == EXPERIMENT:
        return _check_experiment(path.stem, document)

    if update and path != Path(file):
        raise InputError("is bundled, and cannot be updated", "Give a path.", source=file)
    if update and not names_game(text):
        raise InputError("is in a course's format, which has no 'expect'", source=file)
    if kind == HISTORY:
        history = read_history(document)
        summary = f"a {history.game.name} history to step {len(history.entries) - 1}"
        found = _values_of_history(history, document, update)
    else:
        scenario = read_scenario(path.stem, document)
        summary = _validate_scenario(scenario)
        found = _values_of_scenario(scenario, document, update)
    return _compare_with_expect(summary, document, text, found, update)


def _why_skipped(path: Path, text: str) -> str:
    """Say why a file in a folder seems to be of no kind that is checked, or return ""."""
    if path.suffix == ".jsonl" or not (names_game(text) or f"{EXPECT}:" in text):
        return "since it is no trace and names no game"
    if path.suffix == ".json" and f'"{EXPECT}"' not in text:  # A grading report, for example.
        return f"since it is JSON without '{EXPECT}'"
    return ""


def _check_trace(trace: Trace) -> FileReport:
    withheld = why_beliefs_are_withheld(trace)
    if not withheld:
        history_of_trace(trace).reasoner()  # Raises an error if the percepts contradict each other.
    Rerun(trace).result()  # Raises an error if the trace does not fit its world.
    summary = f"a {trace.game.name} trace to step {len(trace.steps)}"
    return FileReport(OK, summary, (withheld,) if withheld else ())


def _check_rubric(path: Path) -> FileReport:
    keys, document = load_rubric(path)
    if keys.game:
        game_of(document)
    listed_scenarios(keys, document)
    if document.data.keys() <= _KEYS_OF_RUBRIC_AND_SCENARIO:
        return FileReport(OK, "a rubric; note: a scenario would need both 'game' and a world")
    return FileReport(OK, "a rubric")


def _check_experiment(name: str, document: Document) -> FileReport:
    experiment = read_experiment(name, document)
    experiment.check_added_rules()
    # A mistake in a cave file shows only once a world is made, so make one for each file.
    scenarios = {each.scenario.document.source: each.scenario for each in experiment.variants}
    for scenario in scenarios.values():
        scenario.world(experiment.seeds[0])
    games = counted(len(experiment), "game")
    return FileReport(OK, f"a {experiment.game.name} experiment of {games}")


def _validate_scenario(scenario: Scenario) -> str:
    """Make a scenario's world and load its rules, and return a description of it."""
    world = scenario.world()
    scenario.game.encodings(world.rules)  # Added rules may need the size, which a world tells.
    notes = [f"note: {remark}" for remark in scenario.game.remarks(world)]
    return "; ".join([f"a {scenario.game.name} scenario", *notes])


def _values_of_history(history: History, document: Document, update: bool) -> dict[str, Any]:
    """Return the beliefs after a history, or the step of a contradiction that is meant."""
    expected = document.data.get(EXPECT) or {}
    try:
        reasoner = history.reasoner()
    except Contradiction as error:
        if expected.keys() == {_CONTRADICTION} or (update and not expected):
            return {_CONTRADICTION: error.step}
        error.remedy += f" If it is meant, expect only '{_CONTRADICTION}: {error.step}'."
        raise
    if not expected:
        return dict(reasoner.beliefs())
    return {**reasoner.full_beliefs(), _CONTRADICTION: None}


def _values_of_scenario(scenario: Scenario, document: Document, update: bool) -> dict[str, Any]:
    """Play a scenario, and return the values to compare with its `expect` or to write there."""
    expected = document.data.get(EXPECT)
    if not expected and not update:
        return {}
    match = begin(scenario)
    report = match.report()
    if not expected:
        return {key: report[key] for key in ("outcome", scenario.game.score_name, "steps")}
    if expected.keys() <= report.keys():
        return report
    return {**history_of_result(match.result()).reasoner().full_beliefs(), **report}


def _compare_with_expect(
    summary: str, document: Document, text: str, found: dict[str, Any], update: bool
) -> FileReport:
    """Compare a file's `expect` with the values found. With `update`, write those into it."""
    expected = document.data.get(EXPECT)
    changes = differences(document, found)
    details = tuple(f"line {document.line(change.place)}: {change}" for change in changes)
    if update and changes:
        _rewrite(Path(document.source), with_values(text, changes, document.source))
        return FileReport(UPDATED, summary, details)
    if update and not expected:
        _rewrite(Path(document.source), with_expect(text, found, document.source))
        return FileReport(UPDATED, summary)
    if changes:
        return FileReport(DIFFERS, summary, details)
    if expected:
        summary += f"; {counted(len(expected), 'value')} as expected"
    return FileReport(OK, summary)


def _rewrite(path: Path, text: str) -> None:
    """Replace a file's text, and keep its kind of line ending."""
    write_text(path, text.replace("\n", "\r\n") if b"\r\n" in read_bytes(path) else text)
