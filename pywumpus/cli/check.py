"""`pywumpus check`."""

from pathlib import Path
from typing import Annotated

import typer

from pywumpus.cli.options import Handout, RuleSettings, vary
from pywumpus.core.errors import InputError, PywumpusError


def check(
    files: Annotated[
        list[str],
        typer.Argument(metavar="FILE", help="Scenarios, histories, traces or experiments."),
    ],
    plan: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Have clingo check this plan for the level (beebot)."),
    ] = None,
    rule: RuleSettings = None,
    handout: Handout = False,
) -> None:
    """Validate files without playing them.

    A history must also be free of contradiction, and a trace must fit its world. The exit status
    is 2 if any file is wrong. With --plan it is 1 if the plan has a bad step or falls short.
    """
    if plan is None and (rule or handout):
        raise InputError("--rule and --handout are for checking a plan", "Add --plan FILE.")
    status = 0
    for file in files:
        try:
            verdict = _describe(file) if plan is None else _judge(file, plan, rule, handout)
            typer.echo(f"{file}: ok, {verdict}")
        except PywumpusError as error:
            typer.echo(f"error: {error}", err=True)
            status = max(status, error.exit_status)
    raise typer.Exit(status)


def _judge(file: str, plan: Path, rule: list[str] | None, handout: bool) -> str:
    from pywumpus.core.io.text import read_text
    from pywumpus.files.scenarios import load_scenario

    scenario = vary(load_scenario(file), rule, handout)
    return scenario.game.plan_judge()(scenario.world(), read_text(plan), str(plan))


def _describe(file: str) -> str:
    from pywumpus.core.io.text import counted, read_text
    from pywumpus.experiments.reading import read_experiment
    from pywumpus.files.histories import history_of_trace, read_history
    from pywumpus.files.locate import EXPERIMENT, HISTORY, all_bundled, game_of, kind_of, locate
    from pywumpus.files.scenarios import parse_document, read_scenario
    from pywumpus.files.traces import is_trace, parse_trace
    from pywumpus.replay.rerun import Rerun

    path = locate(file, "scenario", all_bundled())
    text = read_text(path)
    if is_trace(text):
        trace = parse_trace(text, str(path))
        history_of_trace(trace).reasoner()
        Rerun(trace).result()
        return f"a {trace.game.name} trace to step {len(trace.steps)}"
    document = parse_document(text, str(path))
    kind = kind_of(document, game_of(document))
    if kind == EXPERIMENT:
        experiment = read_experiment(path.stem, document)
        return f"a {experiment.game.name} experiment of {counted(len(experiment), 'game')}"
    if kind == HISTORY:
        history = read_history(document)
        history.reasoner()
        return f"a {history.game.name} history to step {len(history.entries) - 1}"
    scenario = read_scenario(path.stem, document)
    remarks = scenario.game.remarks(scenario.world())
    return "; ".join([f"a {scenario.game.name} scenario", *(f"note: {r}" for r in remarks)])
