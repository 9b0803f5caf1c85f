"""Experiment files."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, FiniteFloat

from pywumpus.core.documents import (
    FORMAT_VERSION,
    Document,
    Place,
    Section,
    Version,
    in_lower_case,
    validate,
)
from pywumpus.core.errors import InputError, look_up, quote
from pywumpus.core.limits import Limits
from pywumpus.core.text import read_bytes, read_text
from pywumpus.core.yaml import parse_yaml
from pywumpus.engine.game import AnyGame
from pywumpus.engine.priors import REGRET
from pywumpus.engine.scenario import Scenario
from pywumpus.experiments.design import Experiment, Player, Setting, with_file
from pywumpus.experiments.workers import yardsticks_of
from pywumpus.files.scenarios import EXPERIMENT, bundled_experiments, game_of, load_scenario, locate
from pywumpus.outside.agent import one_line
from pywumpus.outside.naming import agent_file, open_agent
from pywumpus.outside.submissions import Finder

MAX_SETTINGS = 20_000
MAX_SEEDS = 10**9
MAX_AGENTS = 100  # The summary compares every pair.
MAX_ENTRANTS = 2000  # In a tournament, whose summary does not.


def _as_names(value: object) -> object:
    """A list may lack its brackets. A command or a path with spaces keeps its commas."""
    if not isinstance(value, str):
        return value
    return re.split(r", +", value) if re.fullmatch(r"[^\s,:]+(, +[^\s,]+)+", value) else [value]


Names = Annotated[tuple[str, ...], BeforeValidator(_as_names)]


class _SeedRange(Section):
    """Seeds as a first and a count."""

    first: int = 0
    count: Annotated[int, Field(ge=1, le=MAX_SEEDS)]


class _SeedList(Section):
    """Seeds one by one."""

    seeds: Annotated[list[int], Field(min_length=1)]


class _SeedCount(Section):
    """Seeds from 0."""

    seeds: Annotated[int, Field(ge=1, le=MAX_SEEDS)]


class _LimitKeys(Section):
    """The `limits` section."""

    seconds: Annotated[float, Field(gt=0, le=10**6)] = Limits.seconds
    memory_mb: Annotated[int, Field(gt=0, le=10**9)] = Limits.memory_mb
    search_seconds: Annotated[float, Field(gt=0, le=10**6)] = 60


class _Keys(Section):
    """The keys of an experiment."""

    version: Version = FORMAT_VERSION
    game: str
    description: str = ""
    generate: Any = None
    scenarios: Names = ()
    agents: Names = ()
    seeds: Any = None
    rules: dict[str, Any] | None = None
    max_steps: Annotated[int, Field(ge=0)] | None = None
    limits: _LimitKeys = _LimitKeys()
    yardsticks: Names = ()
    file: Names = ()
    crash_score: FiniteFloat | None = None


def load_experiment(wanted: str | Path) -> Experiment:
    """Return the experiment at a path, or the bundled one of that name."""
    path = locate(wanted, "experiment", bundled_experiments())
    return read_experiment(path.stem, parse_yaml(read_text(path), str(path)))


def read_experiment(name: str, document: Document) -> Experiment:
    game = game_of(document, EXPERIMENT)
    keys = validate(_Keys, document)
    if "generate" in document.data and keys.scenarios:
        raise document.error(
            ("scenarios",), "'scenarios' cannot stand beside 'generate'", "Keep one."
        )
    if len(keys.agents) > MAX_AGENTS:
        raise document.error(("agents",), f"there are over {MAX_AGENTS} agents", "Split them.")
    found = _listed(document, game, keys) if keys.scenarios else _swept(document, game, keys)
    settings = _name_apart([_adapt(setting, document, keys) for setting in found])
    yardsticks = list(dict.fromkeys(word.strip().lower() for word in keys.yardsticks))
    with document.blaming("yardsticks"):
        for yardstick in yardsticks:
            look_up("yardstick", yardstick, yardsticks_of(game))
        for setting in settings if REGRET in yardsticks else ():
            game.critic_of(setting.scenario.world())
    names = keys.agents or [game.default_agent]
    is_tournament = any(_class_folder(document, game, name) for name in names)
    if keys.file and not is_tournament:
        raise document.error(("file",), "'file' applies to a class's folder", "Remove it.")
    finder = Finder(game, keys.file) if is_tournament else None
    players, not_entered = _read_players(document, game, names, finder)
    with document.blaming("agents"):
        for setting, player in product(settings, (p for p in players if p.spec in game.agents)):
            game.check_agent(player.spec, setting.scenario.world)
    return Experiment(
        name=name,
        description=" ".join(keys.description.split()),
        game=game,
        settings=settings,
        seeds=_read_seeds(document, keys),
        players=players,
        limits=Limits(keys.limits.seconds, keys.limits.memory_mb),
        search_seconds=keys.limits.search_seconds,
        yardsticks=yardsticks,
        crash_score=keys.crash_score,
        finder=finder,
        not_entered=not_entered,
    )


def _swept(document: Document, game: AnyGame, keys: _Keys) -> Iterator[Setting]:
    """Yield a setting for each combination of the lists in each `generate` mapping."""
    is_list = isinstance(keys.generate, list)
    recipes: list[tuple[Place, dict[str, Any]]] = []
    for index, recipe in enumerate(keys.generate if is_list else [keys.generate or {}]):
        place: Place = ("generate", index) if is_list else ("generate",)
        if not isinstance(recipe, dict) or [] in recipe.values():
            remedy = "Write keys with a value or a list of values, as {width: [8, 12], height: 8}."
            raise document.error(place, f"{quote(recipe)} is not a recipe for worlds", remedy)
        choices = [value if isinstance(value, list) else [value] for value in recipe.values()]
        if len(recipes) + prod(map(len, choices)) > MAX_SETTINGS:
            raise document.error(
                place, f"the sweep has over {MAX_SETTINGS:,} settings", "Split it."
            )
        recipes += [(place, dict(zip(recipe, values, strict=True))) for values in product(*choices)]
    if not recipes:
        raise document.error(("generate",), "'generate' is an empty list", "Give it a recipe.")

    scenarios = [_generated(document, game, place, recipe) for place, recipe in recipes]
    names = dict.fromkeys(key for _, recipe in recipes for key in recipe)
    varying = [key for key in names if len({repr(recipe.get(key)) for _, recipe in recipes}) > 1]
    for scenario, (_, recipe) in zip(scenarios, recipes, strict=True):
        swept = {key: recipe.get(key) for key in varying}
        parts = in_lower_case(swept).items()
        name = "_".join(f"{key}-{value}" for key, value in parts if value is not None)
        yield Setting(name or "generated", scenario, swept)


def _generated(document: Document, game: AnyGame, place: Place, recipe: dict[str, Any]) -> Scenario:
    lines: dict[Place, int] = {("generate", k): document.line((*place, k)) or 1 for k in recipe}
    lines["generate",] = document.line(place) or 1
    own = Document({"game": game.name, "generate": recipe}, document.source, lines)
    return Scenario.read("generated", game, own)


def _listed(document: Document, game: AnyGame, keys: _Keys) -> Iterator[Setting]:
    folder, seen = Path(document.source).parent, set()
    for index, pattern in enumerate(keys.scenarios):
        with document.blaming("scenarios", index):
            for wanted in _matches(folder, pattern):
                scenario = load_scenario(wanted)
                if scenario.game is not game:
                    cause = f"{quote(scenario.name)} is a {scenario.game.name} scenario"
                    raise InputError(cause, f"List only {game.name} ones.")
                if (path := Path(scenario.document.source).resolve()) not in seen:
                    seen.add(path)
                    yield Setting(scenario.name, scenario, {})
                if len(seen) > MAX_SETTINGS:
                    raise InputError(f"there are over {MAX_SETTINGS:,} scenarios", "Split them.")


def _matches(folder: Path, pattern: str) -> Sequence[str | Path]:
    """Paths start from the experiment's own folder; a bare name may be a bundled scenario."""
    if not pattern.isprintable():
        raise InputError(f"{quote(pattern)} holds a control character", "Remove it.")
    literal = [pattern] if glob.glob(glob.escape(pattern), root_dir=folder) else []  # noqa: PTH207
    names = literal or sorted(glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207
    if files := [folder / name for name in names if (folder / name).is_file()]:
        return files
    if re.fullmatch(r"[\w-]+", pattern):
        return [pattern]
    raise InputError(f"no file matches {quote(pattern)}", "Paths start from this file's folder.")


def _adapt(setting: Setting, document: Document, keys: _Keys) -> Setting:
    """Give a scenario the experiment's rules and step limit, and take its own player away."""
    scenario = setting.scenario
    own = scenario.document.without(["agent", "actions"])
    if keys.max_steps is not None:
        own = replace(own, data={**own.data, "max_steps": keys.max_steps})
    if keys.rules:
        own = replace(own, data={**own.data, "rules": own.section("rules").data | keys.rules})
    # The scenario was sound, so any fault is on a line of the experiment.
    adapted = Scenario.read(scenario.name, scenario.game, replace(document, data=own.data))
    return setting._replace(
        scenario=replace(adapted, document=replace(own, data=adapted.document.data))
    )


def _name_apart(settings: Sequence[Setting]) -> list[Setting]:
    named: dict[str, Setting] = {}
    for setting in settings:
        name = re.sub(r"[^\w.-]+", "-", setting.name).strip("-.")[:100] or "scenario"
        while name.lower() in named:  # Some file systems ignore letter case.
            name = f"{name}-{len(named) + 1}"
        named[name.lower()] = setting._replace(name=name)
    return list(named.values())


def _read_seeds(document: Document, keys: _Keys) -> Sequence[int | None]:
    if keys.seeds is None:
        return [None]
    if isinstance(keys.seeds, dict):
        span = validate(_SeedRange, document.section("seeds"))
        return range(span.first, span.first + span.count)
    if isinstance(keys.seeds, range) and 0 < len(keys.seeds) <= MAX_SEEDS and keys.seeds.step == 1:
        return keys.seeds
    if isinstance(keys.seeds, str) and re.search(r"\d\s*(-|\.\.|,|:| )\s*\d", keys.seeds):
        remedy = "Write a count, a list in brackets, or {first: 1, count: 3}."
        raise document.error(("seeds",), f"'seeds' cannot be {quote(keys.seeds)}", remedy)
    if not isinstance(keys.seeds, list | tuple):
        return range(validate(_SeedCount, document.only(["seeds"])).seeds)
    seeds = validate(_SeedList, document.only(["seeds"])).seeds
    if len(set(seeds)) < len(seeds):
        raise document.error(("seeds",), "a seed is listed twice", "List each once.")
    return seeds


def _class_folder(document: Document, game: AnyGame, name: str) -> Path | None:
    """Return the folder that an entry of `agents` names. A built-in name comes before one."""
    folder = Path(document.source).parent / name
    is_folder = os.path.isdir(folder)  # noqa: PTH112 - Path's test raises for a long command.
    return folder if name and is_folder and name.lower() not in game.agents else None


def _read_players(
    document: Document, game: AnyGame, names: Sequence[str], finder: Finder | None
) -> tuple[list[Player], dict[str, str]]:
    """Return the players, and why each submission that is not among them is not."""
    players: dict[str, Player] = {}
    not_entered = {}

    def enter(name: str, spec: str, file: Path | None) -> None:
        with open_agent(spec, game):
            if name in players or not name.isprintable():
                fault = "is listed twice" if name in players else "holds a control character"
                raise InputError(f"agent {quote(name)} {fault}", "Remove it.")
            players[name] = Player(name, spec, read_bytes(file) if file else None)

    for index, written in enumerate(names):
        with document.blaming("agents", index):
            if finder and (folder := _class_folder(document, game, written)):
                for student, file, problem, _ in finder.in_class(folder):
                    if file:
                        enter(one_line(student), str(file), file)
                    else:
                        not_entered[one_line(student)] = one_line(problem)
                continue
            name = written.lower() if written.lower() in game.agents else written
            if file := agent_file(name):
                file = (Path(document.source).parent / file).absolute()
            enter(name, with_file(name, file) if file else name, file)
    if not players:
        student, problem = next(iter(not_entered.items()))
        raise document.error(("agents",), "no submission has an agent", f"{student}: {problem}.")
    if len(players) > MAX_ENTRANTS:
        raise document.error(("agents",), f"there are over {MAX_ENTRANTS:,} agents", "Split them.")
    return list(players.values()), not_entered
