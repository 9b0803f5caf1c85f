"""`pywumpus grade`."""

import json
import os
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pywumpus.cli.options import AsJson, memory_limit_option, time_limit_option
from pywumpus.core.errors import InputError

if TYPE_CHECKING:
    from pywumpus.grading.grader import Grader


def _option(metavar: str, help_text: str, *names: str, **bounds: Any) -> Any:
    return typer.Option(*names, metavar=metavar, help=help_text, **bounds)


def grade(
    agent: Annotated[
        str,
        typer.Argument(
            metavar="AGENT",
            help="A built-in name, FILE.pl, FILE.py, MODULE:Class or 'cmd:COMMAND'; "
            "or a folder of submissions.",
        ),
    ],
    game: Annotated[
        str | None, _option("GAME", "Which cave; by default the scenario's, or wumpus2.", "--game")
    ] = None,
    seed: Annotated[int, _option("N", "Seed for the random worlds.")] = 0,
    worlds: Annotated[int | None, _option("N", "How many random worlds.", min=0)] = None,
    scenario: Annotated[
        list[str] | None,
        _option("FILE", "Grade on this scenario only, such as a counterexample. Repeatable."),
    ] = None,
    gambles: Annotated[
        bool | None,
        typer.Option(
            "--gambles/--no-gambles",
            help="Allow a risk once no safe cell is left; by default, only in caves with pits.",
        ),
    ] = None,
    time_limit: Annotated[float | None, time_limit_option("For each reply of the agent.")] = None,
    memory_limit: Annotated[int | None, memory_limit_option("For each of its processes.")] = None,
    as_json: AsJson = False,
    printout: Annotated[
        bool, typer.Option("--printout", help="Print the lab's printout of the trials instead.")
    ] = False,
    out: Annotated[
        Path | None, _option("DIR", "Also write reports and counterexamples to this folder.")
    ] = None,
    gradescope: Annotated[Path | None, _option("FILE", "Also write a results.json.")] = None,
    csv: Annotated[
        Path | None, _option("FILE", "Write a folder's marks here, not to standard output.")
    ] = None,
) -> None:
    """Grade an agent against the true world and the reasoner.

    Wrong beliefs and unsafe or unfinished play are failures, each with a counterexample, and make
    the exit status 1. Subtle deductions that the agent misses are advice. The agent runs with your
    own rights: its limits are no sandbox.
    """
    from pywumpus.grading.grader import Grader

    is_folder = os.path.isdir(agent)  # noqa: PTH112 - Path's test raises for a long command.
    if is_folder and (as_json or printout or gradescope):
        remedy = "Leave them out; --out writes a report for each submission."
        raise InputError("--json, --printout and --gradescope are for one agent", remedy)
    if csv and not is_folder:
        raise InputError("--csv is for a folder of submissions", "Give the folder as AGENT.")
    if printout and (as_json or out or gradescope):
        raise InputError("--printout gives no marks", "Leave out --json, --out and --gradescope.")
    grader = Grader(game, seed, worlds, scenario or (), gambles, time_limit, memory_limit)
    if printout:
        for line in grader.printout(agent):
            typer.echo(line)
    elif is_folder:
        raise typer.Exit(0 if _grade_folder(grader, Path(agent), csv, out) else 1)
    else:
        raise typer.Exit(0 if _grade_one(grader, agent, as_json, out, gradescope) else 1)


def _grade_one(
    grader: "Grader", spec: str, as_json: bool, out: Path | None, gradescope: Path | None
) -> bool:
    from pywumpus.agents.naming import agent_file, agent_sources
    from pywumpus.core.io.text import write_whole
    from pywumpus.grading.reports import (
        gradescope_refusal,
        gradescope_results,
        make_folder,
        report_text,
        save_report,
    )

    if gradescope and (source := agent_file(spec)) and not source.is_file():
        why = f"The submission has no {source.name}. Check the name of your file."
        with write_whole(gradescope, grader.sources) as file:  # Or the student would see nothing.
            file.write(json.dumps(gradescope_refusal(why), indent=2) + "\n")
        typer.echo(why)
        return False
    grader.check(spec)
    if out:
        make_folder(out)
    with ExitStack() as stack:
        if gradescope:  # Opened first, so that a bad path costs no wait.
            inputs = [*agent_sources(spec), *grader.sources]
            file = stack.enter_context(write_whole(gradescope, inputs))
        report = grader.grade(spec)
        if gradescope:
            file.write(json.dumps(gradescope_results(report), indent=2) + "\n")
    if out:
        save_report(report, out, grader.sources)
    typer.echo(json.dumps(report) if as_json else report_text(report).rstrip())
    if report["failures"] and not (out or as_json):
        typer.echo("Add --out DIR to keep each counterexample as a scenario file.", err=True)
    return bool(report["passed"])


def _grade_folder(grader: "Grader", folder: Path, csv: Path | None, out: Path | None) -> bool:
    from pywumpus.agents.naming import agent_sources
    from pywumpus.agents.process import one_line
    from pywumpus.core.io.text import write_whole
    from pywumpus.grading.reports import headline, make_folder, save_report
    from pywumpus.grading.submissions import find_submissions, spreadsheet

    submissions = find_submissions(folder, leaving_out=out)
    for submission in submissions:  # What is missing on this machine is no student's fault.
        if submission.file:
            grader.check(str(submission.file.absolute()))
    if out:
        make_folder(out)
    with ExitStack() as stack:
        if csv:
            code = {path for s in submissions if s.file for path in agent_sources(str(s.file))}
            file = stack.enter_context(write_whole(csv, [*code, *grader.sources]))
        rows = []
        for number, submission in enumerate(submissions, 1):
            progress = f"[{number}/{len(submissions)}] {one_line(submission.name)}: "
            typer.echo(progress, nl=False, err=True)
            report = grader.grade(str(submission.file.absolute())) if submission.file else None
            typer.echo(headline(report) if report else one_line(submission.problem), err=True)
            if report and out:
                save_report(report, out / submission.name, grader.sources)
            rows.append((submission, report))
        if csv:
            file.write(spreadsheet(grader.rubric.areas, rows))
        else:
            typer.echo(spreadsheet(grader.rubric.areas, rows), nl=False)
    return all(report and report["passed"] for _, report in rows)
