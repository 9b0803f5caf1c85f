"""`pywumpus list` and `generate`."""

import inspect
import json
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Annotated, Any

import typer

from pywumpus.cli.options import AsJson, RuleSettings, read_settings
from pywumpus.core.errors import InputError, unknown

# `pywumpus list`.


def list_bundled(
    game: Annotated[
        str | None, typer.Argument(metavar="GAME", help="List only this game's.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the agents and the bundled files."""
    from pywumpus.cli.screen import Screen
    from pywumpus.engine.game import all_games, find_game
    from pywumpus.experiments.reading import load_experiment
    from pywumpus.files.histories import load_history
    from pywumpus.files.scenarios import (
        bundled,
        bundled_experiments,
        bundled_histories,
        load_scenario,
    )

    games = [find_game(game)] if game else list(all_games())
    histories = {name: load_history(path) for name, path in bundled_histories().items()}
    experiments = {name: load_experiment(path) for name, path in bundled_experiments().items()}
    agents = {each.name: list(each.agents) for each in games}
    files = {
        each.name: {
            "scenarios": {
                n: load_scenario(path).description for n, path in bundled(each.folder).items()
            },
            "histories": {n: h.description for n, h in histories.items() if h.game is each},
            "experiments": {n: e.description for n, e in experiments.items() if e.game is each},
        }
        for each in games
    }
    if as_json:
        typer.echo(json.dumps({name: {"agents": agents[name], **files[name]} for name in files}))
        return
    screen = Screen()
    for index, each in enumerate(games):
        if index:
            screen.say()
        screen.say(f"{each.title} ({each.name})", style="bold underline")
        screen.say(f"Agents: {', '.join(agents[each.name])}")
        for kind, command in (
            ("scenarios", "run"),
            ("histories", "reason"),
            ("experiments", "experiment"),
        ):
            if descriptions := files[each.name][kind]:
                screen.say(f"{kind.capitalize()}, for 'pywumpus {command}':")
                screen.table(list(descriptions.items()), indent="  ")


# `pywumpus generate`, whose flags are the keys of each game's `generate:` section.


def generate(
    game: Annotated[str, typer.Argument(metavar="GAME", help="Which game.")] = "wumpus2",
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed, the same world.")] = 0,
    file_format: Annotated[
        str,
        typer.Option(
            "--format", metavar="NAME", help="yaml; holder or uci (textbook); comp3702 (beebot)."
        ),
    ] = "yaml",
    rule: RuleSettings = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Any key of 'generate:', as in a file."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write here, not to standard output.")
    ] = None,
    **options: Any,
) -> None:
    """Write the scenario of a seeded random world.

    With no options it is the game's standard world. Counts that are left out suit the size.
    """
    from pywumpus.core.documents import Document
    from pywumpus.core.text import write_whole
    from pywumpus.core.yaml import format_yaml
    from pywumpus.engine.game import all_games, find_game
    from pywumpus.engine.scenario import standalone_keys
    from pywumpus.files.scenarios import read_scenario

    chosen, given = find_game(game), {k: v for k, v in options.items() if v not in (None, False)}
    given |= read_settings(settings, "--set")
    for key in given:
        if key not in chosen.recipe.model_fields:
            flags = ", ".join(map(_flag, chosen.recipe.model_fields)) or "no such flag"
            raise InputError(f"{_flag(key)} does not apply to {chosen.name}", f"It takes {flags}.")
    given |= {  # A flag's value is text, which a mapping cannot be.
        key: read_settings([f"{key}={value}"], _flag(key))[key]
        for key, value in given.items()
        if isinstance(value, str) and value.startswith(("{", "["))
    }
    scenario = read_scenario("generated", Document({"game": game, "seed": seed, "generate": given}))
    varied = scenario.with_rules(read_settings(rule)) if rule else scenario
    world, name = varied.world(), file_format.strip().lower()
    if name == "yaml":
        text = format_yaml(standalone_keys(chosen, world, seed))
    elif name not in (formats := [n for each in all_games() for n in each.writers()]):
        raise unknown("format", file_format, ["yaml", *formats])
    elif name not in chosen.writers():
        raise InputError(f"--format {file_format} does not apply to {chosen.name}", "Leave it out.")
    elif world.rules != scenario.world().rules:
        raise InputError(f"--format {file_format} has no place for rules", "Give --rule to 'run'.")
    else:
        with warnings.catch_warnings(action="always"):
            text = chosen.writers()[name](world)
    if out is None:
        typer.echo(text, nl=False)
    else:
        with write_whole(out) as file:
            file.write(text)


def game_flags() -> list[inspect.Parameter]:
    """Return an option for each key of any game's recipe. The game itself reads the value."""
    from pywumpus.engine.game import all_games

    helps: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    kinds: dict[str, object] = {}  # The first game with a key settles the form of its flag.
    for game in all_games():
        for key, field in game.recipe.model_fields.items():
            helps[key][field.description or key.capitalize().replace("_", " ")].append(game.name)
            kinds.setdefault(key, field.annotation)
    flags = []
    for key, texts in helps.items():
        text = " ".join(f"{words} ({', '.join(games)})." for words, games in texts.items())
        kind, default = (bool, False) if kinds[key] is bool else (str | None, None)
        metavar = None if kind is bool else "P" if key.endswith("chance") else "N"
        option = typer.Option(_flag(key), metavar=metavar, help=text)
        place = inspect.Parameter.KEYWORD_ONLY
        flags.append(
            inspect.Parameter(key, place, default=default, annotation=Annotated[kind, option])
        )
    return flags


def _flag(key: str) -> str:
    return "--" + key.replace("_", "-")
