"""The table of games. Each is imported only when it is asked for."""

from importlib import import_module

from pywumpus.core.errors import look_up
from pywumpus.core.game import Game

_MODULES = {
    "wumpus2": "pywumpus.caves.wumpus2.game",
    "gun-cave": "pywumpus.caves.gun_cave.game",
    "textbook": "pywumpus.caves.textbook.game",
    "money-maze": "pywumpus.maze.game",
    "beebot": "pywumpus.beebot.game",
}

GAME_NAMES = tuple(_MODULES)
LAB_GAME = "wumpus2"  # The one with a marking scheme and Prolog agents.


def find_game(name: object) -> Game:
    game: Game = import_module(look_up("game", name, _MODULES)).GAME
    return game
