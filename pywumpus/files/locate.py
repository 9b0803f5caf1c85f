"""From what a user types, a path or a bundled name, to a file, its game and its kind."""

import os
from difflib import get_close_matches
from pathlib import Path

from pywumpus.core.documents import Document, check_version
from pywumpus.core.errors import InputError, quote
from pywumpus.core.text import SCENARIOS
from pywumpus.engine.game import OURS, AnyGame, find_game, game_names, other_games

SCENARIO, HISTORY, EXPERIMENT = "a scenario", "a history", "an experiment"

_USES = {
    SCENARIO: "Play it with 'pywumpus run'; '--trace FILE' then records its history.",
    HISTORY: "Try 'pywumpus reason'.",
    EXPERIMENT: "Try 'pywumpus experiment'.",
}

DEMONSTRATION = "demo"


def kind_of(document: Document, game: AnyGame) -> str | None:
    """Return what the keys show a file to be, or None if they would suit more than one kind."""
    keys, recipe = document.data.keys(), document.data.get("generate")
    has_map, has_recipe = (key in keys or document.misspelling(key) for key in ("map", "generate"))
    if has_map:
        return SCENARIO
    if keys & {"start", "steps"} and not has_recipe:
        return HISTORY
    values = recipe.values() if isinstance(recipe, dict) else [recipe]
    is_swept = any(isinstance(value, list) for value in values)
    if is_swept or keys & {"agents", "seeds", "scenarios", "yardsticks", "limits"}:
        return EXPERIMENT
    return (
        SCENARIO
        if keys & (game.scenario_keys.model_fields.keys() - {"generate", "rules"})
        else None
    )


def insist_on(wanted: str, document: Document, game: AnyGame) -> None:
    kind = kind_of(document, game)
    if kind is None and wanted == HISTORY and "generate" in document.data:
        kind = SCENARIO
    if kind not in (None, wanted):
        raise document.error((), f"this is {kind}, not {wanted}", _USES[kind])


def bundled(folder: Path | None) -> dict[str, Path]:
    """Return the files that ship in a folder, by name."""
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))} if folder else {}


def bundled_scenarios() -> dict[str, Path]:
    """Return those of our own games."""
    return {name: path for game in OURS for name, path in bundled(SCENARIOS / game).items()}


def others_scenarios() -> dict[str, Path]:
    """Return those of the games in other packages, which takes a search."""
    return {name: path for game in other_games() for name, path in bundled(game.folder).items()}


def bundled_histories() -> dict[str, Path]:
    return bundled(SCENARIOS / "histories")


def bundled_experiments() -> dict[str, Path]:
    return bundled(SCENARIOS / "experiments")


def all_bundled() -> dict[str, Path]:
    return bundled_scenarios() | bundled_histories() | bundled_experiments()


def locate(wanted: str | Path, kind: str, shipped: dict[str, Path]) -> Path:
    """Return the file that `wanted` names. A user's own file comes before a bundled one."""
    text = str(wanted)
    # Unlike Path's, these tests say no to a name that is too long or holds a NUL.
    exists, is_folder = os.path.exists(text), os.path.isdir(text)  # noqa: PTH110, PTH112
    if kind == "scenario" and text.lower() not in shipped and (is_folder or not exists):
        shipped = others_scenarios() | shipped
    if text.lower() in shipped and (is_folder or not exists):
        return shipped[text.lower()]
    if exists:
        return Path(text)
    if os.path.exists(f"{text}.yaml"):  # noqa: PTH110
        raise InputError("no such file", f"Did you mean {quote(text + '.yaml')}?", source=text)
    noun = f"an {kind}" if kind[0] in "aeiou" else f"a {kind}"
    if text.lower() in all_bundled():
        raise InputError(f"{quote(text)} is not {noun}", "'pywumpus list' shows which is which.")
    if "." in text or Path(text).name != text:
        raise InputError("no such file", "Check the path.", source=text)
    if text.lower() in game_names():
        cause = f"{quote(text)} is a game, not {noun}"
        raise InputError(cause, f"Choose one from 'pywumpus list {text.lower()}'.")
    close = get_close_matches(text[:100].lower(), shipped, n=1)
    remedy = f"Did you mean {close[0]!r}?" if close else "'pywumpus list' names the bundled ones."
    raise InputError(f"there is no file or bundled {kind} {quote(text)}", remedy)


def game_of(document: Document) -> AnyGame:
    """Return the game that a file is about."""
    check_version(document)
    if document.data.get("game") is None:
        remedy = f"Add a line 'game: ...' with one of: {', '.join(game_names())}."
        raise document.missing("game", remedy)
    with document.blaming("game"):
        return find_game(document.data["game"])
