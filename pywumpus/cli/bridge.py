"""`pywumpus bridge`."""

from pathlib import Path
from typing import Annotated

import typer

from pywumpus.core.errors import InputError


def bridge(
    out: Annotated[
        Path, typer.Argument(metavar="FILE", help="The file that your driver consults.")
    ] = Path("Agent.pl"),
    fail_when_done: Annotated[
        bool,
        typer.Option("--fail-when-done", help="At the end, explore(L) fails instead of giving []."),
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace FILE even if it is not a bridge.")
    ] = False,
) -> None:
    """Write an Agent.pl that lends our reasoner to your driver.

    The file offers every term of the Wumpus World II lab. It calls this installation of pywumpus,
    so write it on the machine where the driver runs.
    """
    from pywumpus.bridge.writing import bridge_text, is_bridge
    from pywumpus.core.text import read_text, write_whole

    if out.is_file() and not force and not is_bridge(read_text(out)):
        remedy = "Choose another name, or add --force."
        raise InputError("holds something else, perhaps your own agent", remedy, source=str(out))
    with write_whole(out) as file:
        file.write(bridge_text(fail_when_done))
    typer.echo(f"Wrote {out}. Consult it from your driver.", err=True)
