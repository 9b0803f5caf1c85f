"""Which safe cell to explore next.

Always taking the nearest leaves stray cells behind, and each costs a walk back later. So every
cell that is almost as near gets a handicap, in actions, and the lowest total wins. The handicaps
were fitted on generated 12 x 12 worlds.
"""

from pywumpus.caves.grid import ORIGIN, Cell, Pose, distance, neighbours
from pywumpus.caves.planning.plan import Plan
from pywumpus.caves.planning.routes import Search
from pywumpus.caves.planning.shots import best_shot
from pywumpus.caves.reasoner import WUMPUS, CaveReasoner
from pywumpus.core.wording import name

_DETOUR = 2  # How many actions further than the nearest cell a choice may be.
_PASSING = 2  # How many cells from the wumpus count as near it.

# A likely wall is best tested in passing, since the bump leaves the agent where it is.
_WALL_IN_PASSING = -3.5
_WALL_ELSEWHERE = -2.0
# A cell with much still open around it will be passed again anyway; one in a corner will not.
_BESIDE_UNEXPLORED = 0.8
_BESIDE_UNSEEN = 0.2
_BESIDE_LIKELY_WALL = -0.6
# Far cells first, so that the exploring ends near home.
_PER_CELL_FROM_HOME = -0.15


def explore(reasoner: CaveReasoner) -> Plan:
    """Return the way to a safe unvisited cell, of which there must be one."""
    unexplored = reasoner.knowledge.unexplored
    search = Search(reasoner.pose, reasoner.trail.visited, unexplored)
    totals: dict[Cell, tuple[float, Pose]] = {}
    longest = None
    for length, layer in enumerate(search):
        for cell, facing in layer:
            if cell in unexplored and cell not in totals:
                totals[cell] = length + _handicap(reasoner, cell), Pose(cell, facing)
        if totals and longest is None:
            longest = length + _DETOUR
        if length == longest or len(totals) == len(unexplored):
            break
    _, end = min(totals.values())
    reason = f"Exploring {name(end.cell)}, which is provably safe."
    return Plan(search.actions_to(end), reason, end.cell)


def kill_in_passing(reasoner: CaveReasoner) -> Plan | None:
    """Return a shot at a wumpus that is known and near, which saves coming back for it."""
    for cell in reasoner.knowledge.certain(WUMPUS) if reasoner.has_arrow else ():
        if reasoner.coins_due != 0 and distance(cell, reasoner.pose.cell) <= _PASSING:
            return best_shot(reasoner)
    return None


def _handicap(reasoner: CaveReasoner, cell: Cell) -> float:
    trail, knowledge = reasoner.trail, reasoner.knowledge
    handicap = _PER_CELL_FROM_HOME * distance(cell, ORIGIN)
    if trail.box.walls_in_line(cell):
        in_passing = distance(cell, reasoner.pose.cell) == 1
        return handicap + (_WALL_IN_PASSING if in_passing else _WALL_ELSEWHERE)
    for near in neighbours(cell):
        if near in trail.visited or near in knowledge.wall:
            continue
        if trail.box.walls_in_line(near):
            handicap += _BESIDE_LIKELY_WALL
        elif near in knowledge.unexplored:
            handicap += _BESIDE_UNEXPLORED
        elif near not in knowledge.suspects:
            handicap += _BESIDE_UNSEEN
    return handicap
