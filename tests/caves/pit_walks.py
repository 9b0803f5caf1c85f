"""Random walks through small random caves with pits, under all that an agent may be told."""

from random import Random

import pywumpus

GAMES = ["gun-cave", "textbook"]


def random_world(game, seed, largest=5, **rules):
    """Things may share rooms. By turns the size is unknown, known or bounded."""
    chance = Random(f"{game}:{seed}")
    width, height = chance.randint(2, largest), chance.randint(1, largest)
    rooms = [[x, y] for x in range(1, width + 1) for y in range(1, height + 1)]
    start = chance.choice(rooms) if game == "gun-cave" else [1, 1]
    others = [room for room in rooms if room != start]
    bounds = {
        axis: f"{max(1, side - chance.randint(0, 1))}..{side + chance.randint(0, 1)}"
        for axis, side in (("width", width), ("height", height))
    }
    keys = {
        "game": game,
        "rules": [{}, {"size": "known"}, bounds][seed % 3] | rules,
        "map": ["#" * (width + 2), *[f"#{'.' * width}#"] * height, "#" * (width + 2)],
        "start": start,
        "wumpus": chance.choice(others),
        "gold": chance.choice(others),
        "pits": [room for room in others if chance.random() < 0.15],
    }
    if game == "gun-cave":
        keys["gun"] = chance.choice([start, *rooms[:2]])
    return pywumpus.load_scenario(keys).world()


def walk(world, seed, length):
    """Yield actions and percepts. It peeks, to dodge the hazards and so go far."""
    chance = Random(seed)
    for _ in range(length):
        ahead, percept = world.pose.ahead(), world.percept
        weights = {"moveforward": 60, "turnleft": 15, "turnright": 15, "pickup": 5}
        weights["shoot"] = 15 if percept["stench"] or world.pose.aims_at(world.layout.wumpus) else 1
        if percept.get("see_gun"):
            weights["pickup_gun"] = 100
        if ahead == world.wumpus or ahead in world.layout.traps:
            del weights["moveforward"]
        (action,) = chance.choices(list(weights), list(weights.values()))
        world.step(action)
        yield action, world.percept


def history(game, world, seed, length):
    start = world.percept
    steps = [{action: percept} for action, percept in walk(world, seed, length)]
    return {"game": game, "rules": dict(world.rules), "start": start, "steps": steps}
