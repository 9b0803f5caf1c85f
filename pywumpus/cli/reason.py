"""`pywumpus reason` and `pywumpus facts`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pywumpus.cli.options import AsJson, AtStep, HistoryArgument, WithFiles
from pywumpus.core.cells import name

if TYPE_CHECKING:
    from pywumpus.cli.screen import Screen

_LONGEST_FRACTION = 15  # In characters; --json has the longer ones.


def reason(
    history: HistoryArgument,
    step: AtStep = None,
    as_json: AsJson = False,
    with_files: WithFiles = None,
) -> None:
    """Show what is known, possible and likely after a history."""
    from pywumpus.core.added_rules import open_added
    from pywumpus.files.histories import load_history

    loaded = load_history(history).adding(open_added(with_files))
    reasoner = loaded.reasoner(step)
    beliefs = reasoner.full_beliefs()
    if as_json:
        typer.echo(json.dumps(beliefs))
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
    odds = beliefs.pop("probabilities", None)
    screen.table([(key.replace("_", " "), plain(value)) for key, value in beliefs.items()])
    if odds and (odds["cells"] or odds["note"]):
        _show_probabilities(screen, odds)


def _show_probabilities(screen: "Screen", odds: dict[str, Any]) -> None:
    prior = ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in odds["prior"].items())
    screen.say()
    if odds["cells"]:
        screen.say(f"Probabilities, with {prior}", style="bold")
        terms = [key for key in odds["cells"][0] if key not in ("cell", "exact")]
        rows = [
            [name(entry["cell"]), *(_chance(entry, term) for term in terms)]
            for entry in odds["cells"]
        ]
        screen.columns(["cell", *terms], rows)
    if odds["note"]:
        screen.say(odds["note"])


def _chance(entry: dict[str, Any], term: str) -> str:
    if entry["exact"] is None:
        return f"about {entry[term]:.2f}"
    fraction = entry["exact"][term] or ""
    if fraction in ("0", "1"):
        return fraction
    # Rounding must not make a doubt look like a certainty.
    rounded = {"0.000": "<0.001", "1.000": ">0.999"}.get(text := f"{entry[term]:.3f}", text)
    return f"{rounded}  {fraction}" if len(fraction) <= _LONGEST_FRACTION else rounded


def facts(
    history: HistoryArgument,
    step: AtStep = None,
    standalone: Annotated[
        bool, typer.Option("--standalone", help="Add the encodings, to make one whole program.")
    ] = False,
    with_files: WithFiles = None,
) -> None:
    """Print a history as ASP facts, for plain clingo."""
    from pywumpus.core.added_rules import open_added
    from pywumpus.core.facts import format_facts
    from pywumpus.core.text import printable
    from pywumpus.files.histories import load_history

    loaded = load_history(history).adding(open_added(with_files))
    encodings, atoms = loaded.game.encodings(loaded.rules), loaded.facts(step)
    files = "" if standalone else "".join(f"{file.name} " for file in encodings.files)
    for question, mode in (("known:   ", "cautious"), ("possible:", "brave")):
        typer.echo(
            f"% What is {question} python -m clingo {files}FILE --enum-mode={mode} --quiet=1"
        )
    typer.echo(format_facts(atoms), nl=False)
    for file in encodings.sources if standalone else encodings.added:
        typer.echo(f"\n% ---- {printable(file.name)}\n{file.text.rstrip()}")
