"""The command line. Each command imports what it needs when it runs, so `--help` is quick."""

from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from pywumpus import __version__
from pywumpus.cli import (
    agent,
    best,
    bridge,
    check,
    experiment,
    explain,
    generate,
    grade,
    listing,
    play,
    reason,
    replay,
    run,
)
from pywumpus.core.errors import PywumpusError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_COMMANDS: dict[str, Callable[..., None]] = {
    "run": run.run,
    "reason": reason.reason,
    "facts": reason.facts,
    "explain": explain.explain,
    "replay": replay.replay,
    "play": play.play,
    "best": best.best,
    "list": listing.list_bundled,
    "generate": generate.generate,
    "check": check.check,
    "grade": grade.grade,
    "agent": agent.agent,
    "bridge": bridge.bridge,
    "experiment": experiment.experiment,
}


def _print_version(wanted: bool) -> None:
    if wanted:
        typer.echo(f"pywumpus {__version__}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """An exact reasoner, on clingo, for the agent worlds of AI courses.

    Start with 'pywumpus run'. Exit status: 0 the job was done (a lost game included), 1 a check
    failed or there is no solution, 2 bad input or usage.
    """


def _reporting_errors(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def guarded(**arguments: Any) -> None:
        try:
            command(**arguments)
        except PywumpusError as error:
            typer.echo(f"error: {error}", err=True)
            raise typer.Exit(error.exit_status) from None

    return guarded


for _name, _command in _COMMANDS.items():
    # A cell such as -1,2 looks like an option.
    _settings = {"ignore_unknown_options": _name == "explain"}
    app.command(_name, context_settings=_settings)(_reporting_errors(_command))
