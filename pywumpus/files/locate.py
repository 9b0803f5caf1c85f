"""From what a user types, a path or a bundled name, to a file and its game."""

import os
from difflib import get_close_matches
from pathlib import Path

from pywumpus.core.document import Document
from pywumpus.core.errors import InputError, quote
from pywumpus.core.game import Game
from pywumpus.core.resources import SCENARIOS
from pywumpus.core.schema import check_version
from pywumpus.games import GAME_NAMES, find_game

DEMONSTRATION = "demo"


def bundled(*folders: str) -> dict[str, Path]:
    """Return the files that ship in some folders of `scenarios/`, by name."""
    return {p.stem: p for folder in folders for p in sorted((SCENARIOS / folder).glob("*.yaml"))}


def bundled_scenarios() -> dict[str, Path]:
    return bundled(*GAME_NAMES)


def bundled_histories() -> dict[str, Path]:
    return bundled("histories")


def bundled_experiments() -> dict[str, Path]:
    return bundled("experiments")


def all_bundled() -> dict[str, Path]:
    return bundled_scenarios() | bundled_histories() | bundled_experiments()


def locate(wanted: str | Path, kind: str, shipped: dict[str, Path]) -> Path:
    """Return the file that `wanted` names. A user's own file comes before a bundled one."""
    text = str(wanted)
    # Unlike Path's, these tests say no to a name that is too long or holds a NUL.
    exists, is_folder = os.path.exists(text), os.path.isdir(text)  # noqa: PTH110, PTH112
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
    if text.lower() in GAME_NAMES:
        cause = f"{quote(text)} is a game, not {noun}"
        raise InputError(cause, f"Choose one from 'pywumpus list {text.lower()}'.")
    close = get_close_matches(text[:100].lower(), shipped, n=1)
    remedy = f"Did you mean {close[0]!r}?" if close else "'pywumpus list' names the bundled ones."
    raise InputError(f"there is no file or bundled {kind} {quote(text)}", remedy)


def game_of(document: Document) -> Game:
    """Return the game that a file is about."""
    check_version(document)
    if document.data.get("game") is None:
        remedy = f"Add a line 'game: ...' with one of: {', '.join(GAME_NAMES)}."
        raise document.missing("game", remedy)
    with document.blaming("game"):
        return find_game(document.data["game"])
