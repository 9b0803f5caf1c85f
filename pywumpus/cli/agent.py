"""`pywumpus agent`."""

import sys
from typing import Annotated

import typer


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
    from pywumpus.core.errors import look_up
    from pywumpus.games import GAME_NAMES, find_game
    from pywumpus.protocol.server import Server

    if name is not None:
        look_up("agent", name, {a: a for game in GAME_NAMES for a in find_game(game).agents})
    server = Server(
        lambda game: look_up(f"{game.name} agent", name or game.default_agent, game.agents)()
    )
    server.serve(sys.stdin.buffer, sys.stdout)
