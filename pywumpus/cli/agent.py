"""`pywumpus agent` and `bridge`, which lend our agents to someone else's driver."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from pywumpus.core.errors import InputError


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
    from pywumpus.agents.server import Server
    from pywumpus.core.errors import look_up
    from pywumpus.core.registry import all_games

    if name is not None:
        look_up("agent", name, {a: a for game in all_games() for a in game.agents})
    server = Server(
        lambda game: look_up(f"{game.name} agent", name or game.default_agent, game.agents)()
    )
    server.serve(sys.stdin.buffer, sys.stdout)


def bridge(
    out: Annotated[
        Path, typer.Argument(metavar="FILE", help="The file that your driver consults.")
    ] = Path("Agent.pl"),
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
    """Write an Agent.pl that lends our reasoner to your driver.

    The file offers every term of the Wumpus World II lab. It calls this installation of pywumpus,
    so write it on the machine where the driver runs.
    """
    from pywumpus.bridge.writing import bridge_text, is_bridge
    from pywumpus.core.io.text import read_text, write_whole

    if out.is_file() and not force and not is_bridge(read_text(out)):
        remedy = "Choose another name, or add --force."
        raise InputError("holds something else, perhaps your own agent", remedy, source=str(out))
    with write_whole(out) as file:
        file.write(bridge_text(fail_when_done, no_shoot))
    typer.echo(f"Wrote {out}. Consult it from your driver.", err=True)
