"""Random walks through random worlds of Wumpus World II."""

from random import Random

import pywumpus

ACTIONS = ["moveforward", "turnleft", "turnright", "pickup", "shoot"]


def random_world(seed, largest=8, **told):
    chance = Random(seed)
    width, height = chance.randint(6, largest), chance.randint(6, largest)
    room = (width - 2) * (height - 2)
    recipe = {
        "width": width,
        "height": height,
        "portals": chance.randint(0, room // 6),
        "coins": chance.randint(0, room // 4),
        "walls": chance.randint(0, room // 6),
    }
    return pywumpus.load_scenario({"game": "wumpus2", "generate": recipe, "rules": told}).world(
        seed
    )


def walk(world, seed, length):
    """Yield actions and percepts. It peeks, to dodge the wumpus and most portals and so go far."""
    chance = Random(seed)
    for _ in range(length):
        shooting = (
            10 if world.percept["stench"] or world.pose.aims_at(world.wumpus or (0, 0)) else 1
        )
        (action,) = chance.choices(ACTIONS, [60, 15, 15, 6, shooting])
        ahead = world.pose.ahead()
        dodges = ahead == world.wumpus or (ahead in world.layout.traps and chance.random() < 0.85)
        if action == "moveforward" and dodges:
            action = "turnleft"
        world.step(action)
        yield action, world.percept
