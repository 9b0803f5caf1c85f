"""`pywumpus assignment`."""

from pathlib import Path
from typing import Annotated

import typer


def assignment(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder for the files.")],
    language: Annotated[
        str, typer.Option(metavar="NAME", help="Of the starter agent: prolog or python.")
    ] = "prolog",
    rubric: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own, in place of the standard one.")
    ] = None,
    seed: Annotated[
        int | None,
        typer.Option(metavar="N", help="For marking; by default the rubric's, or a random one."),
    ] = None,
) -> None:
    """Write a handout, a rubric and a Gradescope autograder.

    The handout has a starter agent, sample worlds, and the rubric without its seed.
    """
    from pywumpus.grading.assignment import RUBRIC, write_assignment

    write_assignment(folder, language, rubric, seed)
    typer.echo(f"Hand out  {folder / 'handout'}")
    typer.echo(f"Upload    {folder / 'gradescope.zip'}")
    typer.echo(f"Keep      {folder / RUBRIC}, which has the seed for marking")
