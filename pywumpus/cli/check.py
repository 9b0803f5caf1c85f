"""`pywumpus check`."""

from typing import Annotated

import typer

from pywumpus.core.errors import PywumpusError


def check(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE", help="Scenarios, histories or traces.")
    ],
) -> None:
    """Validate files without playing them.

    A history or trace must also be free of contradiction. Every file is checked, and the exit
    status is 2 if any is wrong.
    """
    status = 0
    for file in files:
        try:
            typer.echo(f"{file}: ok, {_describe(file)}")
        except PywumpusError as error:
            typer.echo(f"error: {error}", err=True)
            status = max(status, error.exit_status)
    raise typer.Exit(status)


def _describe(file: str) -> str:
    from pywumpus.core.text import read_text
    from pywumpus.files.histories import history_of_trace, is_history, read_history
    from pywumpus.files.locate import bundled_histories, bundled_scenarios, locate
    from pywumpus.files.scenarios import parse_document, read_scenario
    from pywumpus.files.traces import is_trace, parse_trace

    path = locate(file, "scenario", bundled_scenarios() | bundled_histories())
    text = read_text(path)
    if is_trace(text):
        trace = parse_trace(text, str(path))
        history_of_trace(trace).reasoner()
        return f"a {trace.game.name} trace to step {len(trace.steps)}"
    document = parse_document(text, str(path))
    if is_history(document):
        history = read_history(document)
        history.reasoner()
        return f"a {history.game.name} history to step {len(history.entries) - 1}"
    scenario = read_scenario(path.stem, document)
    remarks = scenario.game.remarks(scenario.world())
    return "; ".join([f"a {scenario.game.name} scenario", *(f"note: {r}" for r in remarks)])
