"""Loading scenarios."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pywumpus.core.documents import Document, whole_number
from pywumpus.core.errors import InputError
from pywumpus.core.limits import refuse_long_text
from pywumpus.core.text import read_text
from pywumpus.core.yaml import parse_yaml
from pywumpus.engine.game import all_games
from pywumpus.engine.scenario import Scenario
from pywumpus.files.locate import SCENARIO, bundled_scenarios, game_of, insist_on, locate
from pywumpus.files.traces import is_trace

Source = str | Path | Mapping[str, Any]  # A path, a bundled name, or what the file would hold.

_GAME_KEY = re.compile(r"""^[ \t{]*+["']?game["']?[ \t]*+:""", re.IGNORECASE | re.MULTILINE)


def load_scenario(source: Source) -> Scenario:
    """Return the scenario at a path, the bundled one of that name, or the one with those keys."""
    if isinstance(source, Mapping):
        return read_scenario("scenario", Document(dict(source)))
    path = locate(source, "scenario", bundled_scenarios())
    return read_scenario(path.stem, parse_document(read_text(path), str(path)))


def random_scenario(game: str, *, seed: int | None = None, **options: Any) -> Scenario:
    """Return the scenario of a random world. `options` are those of a `generate:` section."""
    whole_number("seed", seed)
    return read_scenario("generated", Document({"game": game, "seed": seed, "generate": options}))


def parse_document(text: str, source: str) -> Document:
    """Parse our own YAML, or a format of some game's course."""
    if is_trace(text):
        raise InputError("is a trace, not a scenario", "Try 'pywumpus replay'.", source=source)
    refuse_long_text(text, source)
    if not names_game(text):
        for game in all_games():
            if document := game.recognise(text, source):
                return document
    return parse_yaml(text, source)


def names_game(text: str) -> bool:
    return _GAME_KEY.search(text) is not None


def read_scenario(name: str, document: Document) -> Scenario:
    game = game_of(document)
    insist_on(SCENARIO, document, game)
    return Scenario.read(name, game, document)
