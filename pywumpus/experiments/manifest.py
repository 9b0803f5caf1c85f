"""The record of which experiment a folder holds, and of what played it."""

import hashlib
import json
import platform
import re
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from pywumpus import __version__
from pywumpus.core.game import Game
from pywumpus.core.schema import FORMAT_VERSION
from pywumpus.experiments.design import Experiment, Setting

FORMAT = "pywumpus-experiment"


def describe(experiment: Experiment) -> dict[str, Any]:
    """Return all that decides the results. Two experiments are the same if this is."""
    seeds = experiment.seeds
    return {
        "game": experiment.game.name,
        "scenarios": {setting.name: scenario_keys(setting) for setting in experiment.settings},
        "seeds": {"first": seeds[0], "count": len(seeds)} if isinstance(seeds, range) else seeds,
        "agents": [
            {"name": player.name, "sha256": _digest(player.source)} for player in experiment.players
        ],
        "limits": {
            "seconds": experiment.limits.seconds,
            "memory_mb": experiment.limits.memory_mb,
            "search_seconds": experiment.search_seconds,
        },
        "yardsticks": list(experiment.yardsticks),
    }


def scenario_keys(setting: Setting) -> dict[str, Any]:
    """Return a setting's scenario, with numbers as numbers however the file wrote them."""
    scenario = setting.scenario
    keys = {key: value for key, value in scenario.document.data.items() if key != "description"}
    plain: dict[str, Any] = _plain(keys | {"game": scenario.game.name})
    return plain


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, str) and re.fullmatch(r"-?(0|[1-9]\d{0,17})|true|false", value):
        return json.loads(value)
    return value


def versions(game: Game) -> dict[str, Any]:
    """Return what plays the games. Added rules are a part of the scenarios."""
    return {
        "pywumpus": __version__,
        "clingo": version("clingo"),
        "python": platform.python_version(),
        "encodings": game.encodings({}).digests(),
    }


def new_manifest(experiment: Experiment, columns: Sequence[str]) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "name": experiment.name,
        "description": experiment.description,
        "games": len(experiment),
        "columns": list(columns),
        "played_with": [versions(experiment.game)],
        "experiment": describe(experiment),
    }


def _digest(source: bytes | None) -> str | None:
    return None if source is None else hashlib.sha256(source).hexdigest()
