"""`pywumpus check`."""

import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pywumpus.cli.options import Handout, RuleSettings, vary
from pywumpus.core.errors import CheckFailed, Contradiction, InputError, PywumpusError

if TYPE_CHECKING:
    from pywumpus.core.documents import Document
    from pywumpus.engine.scenario import Scenario
    from pywumpus.experiments.design import Experiment
    from pywumpus.files.histories import History

_SUFFIXES = (".yaml", ".yml", ".json", ".jsonl")
_CONTRADICTION = "contradiction"  # In a history's `expect`, the first step that no world fits.


def check(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE",
            help="Scenarios, histories, traces, experiments, rubrics, or folders of them.",
        ),
    ],
    update: Annotated[
        bool,
        typer.Option("--update", help="Write today's values into each file's 'expect'."),
    ] = False,
    plan: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Have clingo check this plan for the level (beebot)."),
    ] = None,
    rule: RuleSettings = None,
    handout: Handout = False,
) -> None:
    """Validate files, and hold each scenario and history to its 'expect'.

    A history must be free of contradiction, unless it expects one, and a trace must fit its world.
    The exit status is 1 if a value differs or a plan fails, and 2 if any file is wrong.
    """
    if plan is None and (rule or handout):
        raise InputError("--rule and --handout are for checking a plan", "Add --plan FILE.")
    if plan and update:
        raise InputError("--update does not apply to a plan", "Leave it out.")
    status = 0
    for file in [found for each in files for found in _files_in(each)]:
        try:
            if plan:
                lines = [f"ok, {_judge(file, plan, rule, handout)}"]
            else:
                lines = _check_with_warnings(file, update, is_named=file in files)
            typer.echo(f"{file}: " + "\n  ".join(lines))
            status = max(status, CheckFailed.exit_status * lines[0].startswith("differs"))
        except PywumpusError as error:
            typer.echo(f"error: {error}", err=True)
            status = max(status, error.exit_status)
    raise typer.Exit(status)


def _files_in(wanted: str) -> Iterator[str]:
    from pywumpus.experiments.folder import MANIFEST, RESULTS
    from pywumpus.files.scenarios import all_bundled

    if not os.path.isdir(wanted) or wanted.lower() in all_bundled():  # noqa: PTH112 - It never raises.
        yield wanted
        return
    inner = (p.relative_to(wanted) for p in Path(wanted).rglob("*") if p.is_file())
    found = sorted(p for p in inner if p.suffix.lower() in _SUFFIXES)
    found = [p for p in found if not any(part.startswith(".") for part in p.parts)]
    # What an experiment wrote is its record, and no test to be updated.
    records = {
        p.parent for p in found if p.name == MANIFEST and (wanted / p.parent / RESULTS).exists()
    }
    found = [p for p in found if records.isdisjoint(p.parents)]
    if not found:
        raise InputError(f"holds no {', '.join(_SUFFIXES)} file", "Check the path.", source=wanted)
    yield from (str(wanted / path) for path in found)


def _check_with_warnings(file: str, update: bool, is_named: bool) -> list[str]:
    """Count the file's warnings in its verdict. The warnings themselves go to standard error."""
    from pywumpus.core.text import counted

    try:
        with warnings.catch_warnings(record=True) as caught:
            verdict, *details = _check(file, update, is_named)
    finally:
        for warning in caught:
            warnings.warn(warning.message, stacklevel=1)
    if count := len({str(warning.message) for warning in caught}):
        verdict = verdict.replace(",", f" with {counted(count, 'warning')},", 1)
    return [verdict, *details]


def _judge(file: str, plan: Path, rule: list[str] | None, handout: bool) -> str:
    from pywumpus.core.text import read_text
    from pywumpus.files.scenarios import load_scenario

    scenario = vary(load_scenario(file), rule, handout)
    remedy = "Play the actions with 'pywumpus run --actions' instead."
    judge = scenario.game.require(scenario.game.plan_judge, "--plan", remedy)
    return judge(scenario.world(), read_text(plan), str(plan))


def _check(file: str, update: bool, is_named: bool) -> list[str]:
    """Return the verdict on a file, and its details. A folder may hold files that are not ours."""
    from pywumpus.core.text import counted, read_text
    from pywumpus.engine.scenario import EXPECT
    from pywumpus.experiments.reading import read_experiment
    from pywumpus.files.histories import history_of_trace, read_history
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
    from pywumpus.files.traces import parse_trace
    from pywumpus.grading.rubric import is_rubric
    from pywumpus.view.replay import Rerun, why_beliefs_are_withheld

    path = locate(file, "scenario", all_bundled())
    text = read_text(path)
    if is_trace(text):
        trace = parse_trace(text, str(path))
        verdict = [f"ok, a {trace.game.name} trace to step {len(trace.steps)}"]
        if withheld := why_beliefs_are_withheld(trace):
            verdict.append(withheld)
        else:
            history_of_trace(trace).reasoner()
        Rerun(trace).result()
        return verdict
    if not is_named and (path.suffix == ".jsonl" or not (names_game(text) or f"{EXPECT}:" in text)):
        return ["passed over, since it is no trace and names no game"]
    if not is_named and path.suffix == ".json" and f'"{EXPECT}"' not in text:  # As in a report.
        return [f"passed over, since it is JSON without '{EXPECT}'"]
    document = parse_document(text, str(path))
    if is_rubric(document):
        return [_check_rubric(path)]
    kind, is_tested = kind_of(document, game_of(document)), bool(document.data.get(EXPECT))
    if kind == EXPERIMENT:
        experiment = read_experiment(path.stem, document)
        experiment.check_added_rules()
        _make_a_world_of_each_file(experiment)
        return [f"ok, a {experiment.game.name} experiment of {counted(len(experiment), 'game')}"]
    if update and path != Path(file):
        raise InputError("is bundled, and cannot be updated", "Give a path.", source=file)
    if update and not names_game(text):
        raise InputError("is in a course's format, which has no 'expect'", source=file)
    if kind == HISTORY:
        history = read_history(document)
        what = f"a {history.game.name} history to step {len(history.entries) - 1}"
        found = _solved(history, document, update)
    else:
        scenario = read_scenario(path.stem, document)
        world = scenario.world()
        scenario.game.encodings(world.rules)  # Only now is it known whether the agent has the size.
        remarks = scenario.game.remarks(world)
        what = "; ".join([f"a {scenario.game.name} scenario", *(f"note: {r}" for r in remarks)])
        found = _played(scenario, document) if is_tested or update else {}
    return _compare(what, document, found, text if update else None)


def _check_rubric(path: Path) -> str:
    from pywumpus.files.scenarios import game_of
    from pywumpus.grading.rubric import listed_scenarios, load_rubric

    keys, document = load_rubric(path)
    if keys.game:
        game_of(document)
    listed_scenarios(keys, document)
    if document.data.keys() <= {"version", "game", "description", "seed", "generate"}:
        return "ok, a rubric; note: a scenario would need both 'game' and a world"
    return "ok, a rubric"


def _solved(history: "History", document: "Document", update: bool) -> dict[str, Any]:
    """Return the beliefs; or the step of a contradiction that is expected, or is to be."""
    from pywumpus.engine.scenario import EXPECT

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


def _make_a_world_of_each_file(experiment: "Experiment") -> None:
    """A slip in a cave file shows only once a world is made."""
    scenarios = {each.scenario.document.source: each.scenario for each in experiment.settings}
    for scenario in scenarios.values():
        scenario.world(experiment.seeds[0])


def _played(scenario: "Scenario", document: "Document") -> dict[str, Any]:
    """Return the result, with the last beliefs if more is expected; or else the result's gist."""
    from pywumpus.engine.scenario import EXPECT
    from pywumpus.files.histories import history_of_result
    from pywumpus.outside.naming import begin

    match = begin(scenario)
    report = match.report()
    if not (expected := document.data.get(EXPECT)):
        return {key: report[key] for key in ("outcome", scenario.game.score_name, "steps")}
    if expected.keys() <= report.keys():
        return report
    return {**history_of_result(match.result()).reasoner().full_beliefs(), **report}


def _compare(what: str, document: "Document", found: dict[str, Any], text: str | None) -> list[str]:
    """Hold a document to what was found; or given its `text`, write that in."""
    from pywumpus.core.text import counted, read_bytes, write_whole
    from pywumpus.engine.scenario import EXPECT
    from pywumpus.files.expect import differences, with_expect, with_values

    changes, expected = differences(document, found), document.data.get(EXPECT)
    lines = [f"line {document.line(change.place)}: {change}" for change in changes]
    if text is not None and (changes or not expected):
        source = document.source
        new = with_values(text, changes, source) if changes else with_expect(text, found, source)
        with write_whole(Path(source)) as file:
            file.write(new.replace("\n", "\r\n") if b"\r\n" in read_bytes(Path(source)) else new)
        return [f"updated, {what}", *lines]
    if changes:
        return [f"differs, {what}", *lines]
    return [
        f"ok, {what}" + f"; {counted(len(expected or ()), 'value')} as expected" * bool(expected)
    ]
