"""What a cave has to offer to an agent, worked out with the map in hand."""

from collections.abc import Iterator

from pywumpus.caves.full_reasoner import FullReasoner
from pywumpus.caves.grid import Cell, neighbours
from pywumpus.caves.planning.exploration import explore
from pywumpus.caves.world import CaveWorld, Layout


def safe_tour(world: CaveWorld) -> Iterator[tuple[Cell, Cell]]:
    """Make every provably safe move, and no shot. Yield each cell, and the agent's name for it."""
    reasoner = FullReasoner(world.cave, world.percept, world.rules)
    yield world.pose.cell, reasoner.pose.cell
    while reasoner.knowledge.unexplored:
        for action in explore(reasoner).actions:
            world.score = 0  # Some games end at a low score.
            world.step(action)
            reasoner.observe(action, world.percept)
        yield world.pose.cell, reasoner.pose.cell


def portal_free_ground(layout: Layout) -> set[Cell]:
    """Return the cells to which some path leads from the start, once the wumpus is dead."""
    ground, pending = {layout.start.cell}, [layout.start.cell]
    while pending:
        for cell in neighbours(pending.pop()):
            if layout.is_floor(cell) and cell not in ground and cell not in layout.traps:
                ground.add(cell)
                pending.append(cell)
    return ground
