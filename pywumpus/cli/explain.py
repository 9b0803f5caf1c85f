"""`pywumpus explain`."""

import json
import re
from typing import Annotated

import typer

from pywumpus.cli.options import AsJson, AtStep, HistoryArgument, WithFiles
from pywumpus.core.errors import InputError, quote

_CELL = re.compile(r"[(\[]?\s*([-+]?\d{1,9})[\s,]+([-+]?\d{1,9})\s*[)\]]?")


def explain(
    history: HistoryArgument,
    cell: Annotated[
        list[str] | None,
        typer.Argument(metavar="CELL", help="X,Y in the agent's own coordinates, such as -1,2."),
    ] = None,
    step: AtStep = None,
    as_json: AsJson = False,
    with_files: WithFiles = None,
) -> None:
    """Say why a cell is safe, or unsafe, or why nobody can tell.

    For a history that contradicts itself, it gives the percepts that clash, and needs no CELL.
    """
    from pywumpus.cli.screen import Screen
    from pywumpus.core.added_rules import open_added
    from pywumpus.explanations import explain_history
    from pywumpus.files.histories import load_history

    place = _read_cell(" ".join(cell)) if cell else None
    loaded = load_history(history).adding(open_added(with_files))
    explanation, pictures = explain_history(loaded, place, step)
    if as_json:
        typer.echo(json.dumps(explanation))
        return
    screen = Screen()
    screen.say(explanation["summary"], style="bold")
    if pictures:
        screen.say()
        screen.pictures(pictures)
        screen.say("Any hazard that is not drawn is out of sight.")
    for heading, key in (
        ("Given:", "given"),
        ("Observations, none of which can be left out:", "observations"),
        ("Rules, likewise:", "rules"),
    ):
        if rows := [(i.get("name") or f"step {i['step']}", i["text"]) for i in explanation[key]]:
            screen.say()
            screen.say(heading)
            screen.table(rows, indent="  ")


def _read_cell(text: str) -> tuple[int, int]:
    match = _CELL.fullmatch(text.strip())
    if match is None:
        raise InputError(f"{quote(text)} is neither a cell nor an option", "Write a cell as X,Y.")
    return int(match[1]), int(match[2])
