"""What the true world holds."""

from pywumpus.caves.grid import Cell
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
