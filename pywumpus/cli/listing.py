"""`pywumpus list`."""

import json
from typing import Annotated

import typer

from pywumpus.cli.options import AsJson


def list_bundled(
    game: Annotated[
        str | None, typer.Argument(metavar="GAME", help="List only this game's.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the agents and the bundled files."""
    from pywumpus.cli.screen import Screen
    from pywumpus.core.registry import all_games, find_game
    from pywumpus.experiments.reading import load_experiment
    from pywumpus.files.histories import load_history
    from pywumpus.files.locate import bundled, bundled_experiments, bundled_histories
    from pywumpus.files.scenarios import load_scenario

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
