"""What each key does."""

from collections.abc import Callable
from typing import NamedTuple

from pywumpus.beebot import rules as bee
from pywumpus.caves import vocabulary as cave
from pywumpus.caves.game import CaveGame
from pywumpus.core.errors import PywumpusError
from pywumpus.core.game import Game
from pywumpus.maze import rules as maze
from pywumpus.maze.grid import DIRECTIONS, ahead
from pywumpus.playing.session import Session
from pywumpus.replay.follower import has_secrets

QUIT = "quit"
ARROWS = {"up": "w", "left": "a", "down": "s", "right": "d"}

COMMANDS: dict[str, Callable[[Session], str]] = {
    "undo": Session.undo,
    "hint": Session.hint,
    "reveal": Session.reveal,
    "save": Session.save,
    "restart": Session.restart,
}

_CAVE = {
    "w": cave.FORWARD,
    "a": cave.LEFT,
    "d": cave.RIGHT,
    "g": cave.PICKUP,
    "p": cave.PICKUP_GUN,
    "f": cave.SHOOT,
    "c": cave.CLIMB,
}
_MAZE = {
    "w": "north",
    "a": "west",
    "s": "south",
    "d": "east",
    "e": maze.SENSE,
    "b": maze.BEAM,
    "x": maze.EXIT,
}
_BEEBOT = {"w": bee.FORWARD, "a": bee.SPIN_LEFT, "s": bee.REVERSE, "d": bee.SPIN_RIGHT}
_SHARED = {"u": "undo", "h": "hint", "v": "reveal", "t": "save", "r": "restart", "q": QUIT}


class Keys(NamedTuple):
    moves: dict[str, str]  # For each key, the word that is shown beside it.
    commands: dict[str, str]

    def word(self, key: str) -> str | None:
        return (self.moves | self.commands).get(ARROWS.get(key, key))


def keys_of(game: Game) -> Keys:
    if isinstance(game, CaveGame):
        moves = {key: action for key, action in _CAVE.items() if action in game.cave.actions}
    else:
        moves = _MAZE if game.name == maze.NAME else _BEEBOT
    return Keys(moves, {k: w for k, w in _SHARED.items() if w != "reveal" or has_secrets(game)})


def obey(session: Session, word: str) -> str:
    """Do what a key stands for, and return what there is to say, a refusal included."""
    try:
        if word in COMMANDS:
            return COMMANDS[word](session)
        if word in DIRECTIONS:
            x, y = ahead(tuple(session.match.world.percept["square"]), DIRECTIONS[word])
            word = f"{maze.MOVE} {x} {y}"
        return session.act(session.game.read_action(word))
    except PywumpusError as error:
        return f"Not done: {error}".replace(f"step {len(session.match.actions) + 1}: ", "")
