"""The commands that connect pywumpus to another program: `agent` and `bridge`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pywumpus.core.errors import InputError, look_up


def agent(
    name: Annotated[
        str | None,
        typer.Argument(metavar="NAME", help="A built-in agent; by default, each game's own."),
    ] = None,
) -> None:
    """Serve a built-in agent to your own driver.

    Requests and replies are JSON Lines, on standard input and output:

    \b
    {"op": "start", "game": "wumpus2", "percept": {"confounded": true}}
    {"op": "decide"}
    {"op": "observe", "action": "moveforward", "percept": {"stench": true}}
    {"op": "beliefs"}
    """
    from pywumpus.engine.game import all_games
    from pywumpus.outside.server import Server

    if name is not None:
        look_up("agent", name, {a: a for game in all_games() for a in game.agents})
    server = Server(
        lambda game: look_up(f"{game.name} agent", name or game.default_agent, game.agents)()
    )
    server.serve(sys.stdin.buffer, sys.stdout)


def bridge(
    out: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="The file to write; by default, the course's name."),
    ] = None,
    game: Annotated[
        str, typer.Option(metavar="NAME", help="wumpus2, gun-cave or money-maze.")
    ] = "wumpus2",
    fail_when_done: Annotated[
        bool,
        typer.Option("--fail-when-done", help="At the end, explore(L) fails instead of giving []."),
    ] = False,
    no_shoot: Annotated[
        bool, typer.Option("--no-shoot", help="Never plan a shot, for a driver that ignores one.")
    ] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Replace FILE even if it is not a bridge.")
    ] = False,
) -> None:
    """Write the Prolog file through which a course's program calls pywumpus.

    For wumpus2 that is an Agent.pl, which lends our reasoner to your driver. For gun-cave and
    money-maze it is the controller, wumpus.pl or MoneyMazeController.pl, for playing in swipl.
    The file calls this installation of pywumpus, so write it on the machine where it is to run.
    """
    from pywumpus.bridge.writing import bridge_file, is_bridge
    from pywumpus.core.text import read_text, write_text

    name, text, use = bridge_file(game, fail_when_done, no_shoot)
    out = out or Path(name)
    if out.is_file() and not force and not is_bridge(read_text(out)):
        remedy = "Choose another name, or add --force."
        raise InputError("holds something else, perhaps your own work", remedy, source=str(out))
    write_text(out, text)
    typer.echo(f"Wrote {out}. {use}", err=True)
