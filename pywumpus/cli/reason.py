"""`pywumpus reason` and `pywumpus facts`."""

import json
from typing import Annotated

import typer

from pywumpus.cli.options import AsJson, AtStep, HistoryArgument


def reason(history: HistoryArgument, step: AtStep = None, as_json: AsJson = False) -> None:
    """Show what is known and what is possible after a history."""
    from pywumpus.files.histories import load_history

    loaded = load_history(history)
    reasoner = loaded.reasoner(step)
    if as_json:
        typer.echo(json.dumps(reasoner.beliefs()))
        return

    from pywumpus.cli.screen import Screen, plain

    screen = Screen()
    last = len(loaded.entries) - 1 if step is None else step
    screen.say(f"{loaded.game.title}: beliefs at step {last}", style="bold")
    if loaded.description:
        screen.say(loaded.description)
    screen.say()
    screen.pictures([reasoner.draw()])
    screen.say()
    screen.table([(key.replace("_", " "), plain(v)) for key, v in reasoner.beliefs().items()])


def facts(
    history: HistoryArgument,
    step: AtStep = None,
    standalone: Annotated[
        bool, typer.Option("--standalone", help="Add the encodings, to make one whole program.")
    ] = False,
) -> None:
    """Print a history as ASP facts, for plain clingo."""
    from pywumpus.core.facts import format_facts
    from pywumpus.core.solver import encoding
    from pywumpus.files.histories import load_history

    reasoner = load_history(history).reasoner(step)
    files = "" if standalone else "".join(f"asp/{name} " for name in reasoner.encodings)
    for question, mode in (("known:   ", "cautious"), ("possible:", "brave")):
        typer.echo(
            f"% What is {question} python -m clingo {files}FILE --enum-mode={mode} --quiet=1"
        )
    typer.echo(format_facts(reasoner.facts()), nl=False)
    for name in reasoner.encodings if standalone else ():
        typer.echo(f"\n% ---- asp/{name}\n{encoding(name)}", nl=False)
