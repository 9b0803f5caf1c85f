"""`pywumpus generate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pywumpus.cli.options import RuleSettings, read_settings
from pywumpus.core.errors import InputError, unknown

if TYPE_CHECKING:
    from pywumpus.core.game import World


def _count(help_text: str) -> Any:
    return typer.Option(metavar="N", help=help_text)


def generate(
    game: Annotated[str, typer.Argument(metavar="GAME", help="Which game.")] = "wumpus2",
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed, the same world.")] = 0,
    width: Annotated[int | None, _count("Columns; in wumpus2, outer walls included.")] = None,
    height: Annotated[int | None, _count("Rows, likewise.")] = None,
    portals: Annotated[int | None, _count("Portals (wumpus2).")] = None,
    coins: Annotated[int | None, _count("Coins (wumpus2).")] = None,
    walls: Annotated[int | None, _count("Inner walls (wumpus2).")] = None,
    loops: Annotated[int | None, _count("Extra openings that close a loop (money-maze).")] = None,
    rooms: Annotated[int | None, _count("Open rooms (money-maze).")] = None,
    widgets: Annotated[int | None, _count("Widgets (beebot).")] = None,
    obstacles: Annotated[int | None, _count("Obstacles (beebot).")] = None,
    targets: Annotated[int | None, _count("Target cells (beebot).")] = None,
    reachable: Annotated[
        bool,
        typer.Option("--reachable", help="Insist that provably safe moves reach every coin."),
    ] = False,
    pits: Annotated[int | None, _count("Pits (gun-cave).")] = None,
    pit_chance: Annotated[
        str | None, typer.Option(metavar="P", help="The chance of a pit in a room (textbook).")
    ] = None,
    file_format: Annotated[
        str, typer.Option("--format", metavar="NAME", help="yaml; or holder or uci (textbook).")
    ] = "yaml",
    rule: RuleSettings = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
) -> None:
    """Write the scenario of a seeded random world.

    With no options it is the game's standard world. Counts that are left out suit the size.
    """
    from pywumpus import api
    from pywumpus.core.scenario import standalone_keys
    from pywumpus.core.text import write_whole
    from pywumpus.core.yaml_io import format_yaml
    from pywumpus.games import find_game

    options = {
        "width": width,
        "height": height,
        "portals": portals,
        "coins": coins,
        "walls": walls,
        "loops": loops,
        "rooms": rooms,
        "widgets": widgets,
        "obstacles": obstacles,
        "targets": targets,
        "reachable": reachable or None,
        "pits": pits,
        "pit_chance": pit_chance,
    }
    given = {key: value for key, value in options.items() if value is not None}
    for key in given:
        if key not in (chosen := find_game(game)).recipe_keys:
            flags = ", ".join(map(_flag, chosen.recipe_keys))
            raise InputError(f"{_flag(key)} does not apply to {chosen.name}", f"It takes {flags}.")
    scenario = api.generate(game, seed=seed, **given)
    if rule:
        scenario = scenario.with_rules(read_settings(rule))
    if file_format.strip().lower() == "yaml":
        text = format_yaml(standalone_keys(scenario.game, scenario.world(), seed))
    else:
        text = _world_file(scenario.game.name, scenario.world(), file_format)
    if out is None:
        typer.echo(text, nl=False)
    else:
        with write_whole(out) as file:
            file.write(text)


def _flag(key: str) -> str:
    return "--" + key.replace("_", "-")


def _world_file(game: str, world: "World", file_format: str) -> str:
    from pywumpus.caves.textbook.world import TextbookWorld
    from pywumpus.caves.textbook.world_files import WRITERS

    if (write := WRITERS.get(file_format.strip().lower())) is None:
        raise unknown("format", file_format, ["yaml", *WRITERS])
    if not isinstance(world, TextbookWorld):
        raise InputError(f"--format {file_format} does not apply to {game}", "Leave it out.")
    if world.rules:
        raise InputError(f"--format {file_format} has no place for rules", "Give --rule to 'run'.")
    return write(world.layout)
