"""Short ways to set up mazes and games."""

from random import Random

import pywumpus
from pywumpus.maze.rules import neighbours


def scenario(*rows, **keys):
    return pywumpus.load_scenario({"game": "money-maze", "map": list(rows), **keys})


def small_maze(seed, width=4, height=3, **rules):
    """Return any squares at all, connected or not, with any digit for money."""
    random = Random(seed)
    cells = random.choices("####0001256789", k=width * height)
    cells[random.randrange(len(cells))] = "E"
    rows = ["".join(cells[y * width : (y + 1) * width]) for y in range(height)]
    return scenario(*rows, rules=rules, keep_money=True, seed=seed)


def blunder(world, random):
    """Return an action of any kind but `exit`, sensible or not."""
    x, y = random.choice(neighbours(world.position))
    far = f"{random.randint(-1, world.layout.width)} {random.randint(-1, world.layout.height)}"
    return random.choice(["sense", "sense", f"move {x} {y}", f"move {far}", f"beam {far}"])
