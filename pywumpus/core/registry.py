"""The games, which packages offer through the entry point group `pywumpus.games`."""

import warnings
from collections.abc import Iterator
from pkgutil import resolve_name

from pywumpus.core.caches import cached
from pywumpus.core.errors import InputError, look_up
from pywumpus.core.game import SHARED_KEYS, AnyGame, Game

GROUP = "pywumpus.games"
DEFAULT_GAME = "wumpus2"

_MEND = "Mend or uninstall its package."

# Our own entry points. Knowing them spares most commands a search of every installed package.
OURS = {
    "wumpus2": "pywumpus.caves.wumpus2.game:GAME",
    "gun-cave": "pywumpus.caves.gun_cave:GAME",
    "textbook": "pywumpus.caves.textbook.game:GAME",
    "money-maze": "pywumpus.maze.game:GAME",
    "beebot": "pywumpus.beebot.game:GAME",
    "custom": "pywumpus.caves.custom.game:GAME",
}


def find_game(name: object) -> AnyGame:
    """Return a game, which is imported only now."""
    return _load(OURS.get(str(name).strip().lower()) or look_up("game", name, _entry_points()))


def game_names() -> list[str]:
    return list(_entry_points())


def all_games() -> Iterator[AnyGame]:
    """Yield ours, and then the others. One that is broken must not spoil the rest."""
    yield from map(_load, OURS.values())
    yield from other_games()


def other_games() -> Iterator[AnyGame]:
    for name, target in _entry_points().items():
        try:
            yield from [] if name in OURS else [_load(target)]
        except InputError as error:
            warnings.warn(str(error), stacklevel=2)


@cached(1)
def _entry_points() -> dict[str, str]:
    from importlib.metadata import entry_points

    found = sorted((entry.name.lower(), entry.value) for entry in entry_points(group=GROUP))
    return OURS | {name: target for name, target in found if name not in OURS}


def _load(target: str) -> AnyGame:
    try:
        game = resolve_name(target)
    except Exception as error:
        if target in OURS.values():
            raise
        game = error
    if not isinstance(game, Game):
        cause = f"the entry point {target} gives no game, but {game!r}"
        raise InputError(cause, _MEND)
    if fault := next(_faults(game), None):
        raise InputError(f"the game at {target} {fault}", _MEND)
    return game


def _faults(game: AnyGame) -> Iterator[str]:
    for needed in ("name", "title", "agents", "scenario_keys", "encoding_files"):
        if not getattr(game, needed, None):
            yield f"has no '{needed}'"
    for name in (game.name, *game.agents):
        if name != name.lower():
            yield f"has capitals in the name {name!r}"
    for key in sorted(game.keys().keys() & SHARED_KEYS):
        yield f"takes the key {key!r}, which is for '{SHARED_KEYS[key]}' in every game"
