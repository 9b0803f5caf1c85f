"""The games as Gymnasium environments. Importing this package registers them."""

from pywumpus.core.extras import import_extra

_IDS = {
    "wumpus2": ("Wumpus2-v0", "caves:CaveEnv"),
    "gun-cave": ("GunCave-v0", "caves:CaveEnv"),
    "textbook": ("Textbook-v0", "caves:CaveEnv"),
    "money-maze": ("MoneyMaze-v0", "maze:MazeEnv"),
    "beebot": ("BeeBot-v0", "beebot:BeeBotEnv"),
}

_gymnasium = import_extra("gymnasium", "gym", "pywumpus.environments")
for _game, (_id, _home) in _IDS.items():
    _gymnasium.register(f"pywumpus/{_id}", f"{__name__}.{_home}", kwargs={"game": _game})
