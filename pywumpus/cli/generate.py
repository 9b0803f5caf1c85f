"""`pywumpus generate`, whose flags are the keys of each game's `generate:` section."""

import inspect
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

import typer

from pywumpus.cli.options import RuleSettings, read_settings
from pywumpus.core.errors import InputError, unknown


def generate(
    game: Annotated[str, typer.Argument(metavar="GAME", help="Which game.")] = "wumpus2",
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed, the same world.")] = 0,
    file_format: Annotated[
        str, typer.Option("--format", metavar="NAME", help="yaml; or holder or uci (textbook).")
    ] = "yaml",
    rule: RuleSettings = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
    **options: Any,
) -> None:
    """Write the scenario of a seeded random world.

    With no options it is the game's standard world. Counts that are left out suit the size.
    """
    from pywumpus import api
    from pywumpus.core.io.text import write_whole
    from pywumpus.core.io.yaml import format_yaml
    from pywumpus.core.registry import all_games, find_game
    from pywumpus.core.scenario import standalone_keys

    chosen, given = find_game(game), {k: v for k, v in options.items() if v not in (None, False)}
    for key in given:
        if key not in chosen.recipe.model_fields:
            flags = ", ".join(map(_flag, chosen.recipe.model_fields))
            raise InputError(f"{_flag(key)} does not apply to {chosen.name}", f"It takes {flags}.")
    scenario = api.generate(game, seed=seed, **given)
    if rule:
        scenario = scenario.with_rules(read_settings(rule))
    world, name = scenario.world(), file_format.strip().lower()
    if name == "yaml":
        text = format_yaml(standalone_keys(chosen, world, seed))
    elif name not in (formats := [n for each in all_games() for n in each.writers()]):
        raise unknown("format", file_format, ["yaml", *formats])
    elif name not in chosen.writers():
        raise InputError(f"--format {file_format} does not apply to {chosen.name}", "Leave it out.")
    elif world.rules:
        raise InputError(f"--format {file_format} has no place for rules", "Give --rule to 'run'.")
    else:
        text = chosen.writers()[name](world)
    if out is None:
        typer.echo(text, nl=False)
    else:
        with write_whole(out) as file:
            file.write(text)


def game_flags() -> list[inspect.Parameter]:
    """Return an option for each key of any game's recipe. The game itself reads the value."""
    from pywumpus.core.registry import all_games

    helps: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    switches = set()
    for game in all_games():
        for key, field in game.recipe.model_fields.items():
            helps[key][field.description or key.capitalize().replace("_", " ")].append(game.name)
            switches |= {key} if field.annotation is bool else set()
    flags = []
    for key, texts in helps.items():
        text = " ".join(f"{words} ({', '.join(games)})." for words, games in texts.items())
        option = typer.Option(_flag(key), metavar=None if key in switches else "N", help=text)
        kind, default = (bool, False) if key in switches else (str | None, None)
        place = inspect.Parameter.KEYWORD_ONLY
        flags.append(
            inspect.Parameter(key, place, default=default, annotation=Annotated[kind, option])
        )
    return flags


def _flag(key: str) -> str:
    return "--" + key.replace("_", "-")
