"""What the true world holds."""

from itertools import product

from pywumpus.caves.grid import Cell, neighbours
from pywumpus.caves.vocabulary import STENCH
from pywumpus.caves.world import CaveWorld


def holds_hazard(world: CaveWorld, place: Cell) -> bool:
    return place == world.wumpus or place in world.layout.traps


def contents(world: CaveWorld, place: Cell) -> str:
    """Say what a cell of the world holds, as the end of a sentence."""
    if place == world.wumpus:
        return "holds the wumpus"
    if place in world.layout.traps:
        return f"holds a {world.cave.trap}"
    return "happens to be harmless" if world.layout.is_floor(place) else "happens to be a wall"


def plain_ground(world: CaveWorld, start: Cell) -> set[Cell]:
    """Return the cells that an agent reaches from `start`, with only plain deductions."""
    if not world.cave.load_encodings(world.rules).is_verified:
        return {start}  # Under other rules, no deduction can be called plain.
    signs = STENCH, world.cave.trap_sign
    cleared: dict[str, set[Cell]] = {sign: set() for sign in signs}
    ground: set[Cell] = set()
    news = {start}
    while news:
        ground |= news
        for cell, sign in product(news, signs):
            if not world.signs_at(cell)[sign]:
                cleared[sign].update(neighbours(cell))
        news = set(filter(world.layout.is_floor, set.intersection(*cleared.values()))) - ground
    return ground
