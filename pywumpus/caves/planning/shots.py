"""Choosing the shot that is likeliest to open new ground."""

from collections.abc import Set

from pywumpus.caves.grid import Cell, Pose
from pywumpus.caves.planning.plan import Plan
from pywumpus.caves.planning.routes import Search
from pywumpus.caves.reasoning.reasoner import CaveReasoner
from pywumpus.caves.reasoning.verdict import WUMPUS
from pywumpus.caves.vocabulary import SHOOT
from pywumpus.caves.wording import names


def may_open_ground(reasoner: CaveReasoner, pose: Pose) -> bool:
    """Tell whether a hit or a miss from `pose` would make some cell safe."""
    outcomes = (reasoner.ground_opened_by(pose, hit) for hit in (True, False))
    return reasoner.has_arrow and any(outcomes)


def best_shot(reasoner: CaveReasoner) -> Plan | None:
    """Return the way to the nearest of the best shots, or None if no shot can open ground."""
    places = reasoner.knowledge.possible(WUMPUS) if reasoner.has_arrow else set()
    lines = {(axis, place[axis]) for place in places for axis in (0, 1)}
    stands = [c for c in reasoner.trail.visited if (0, c[0]) in lines or (1, c[1]) in lines]

    # Shots that pass through the same places are alike, so clingo is asked about one of each.
    alike: dict[frozenset[Cell], list[Pose]] = {}
    for pose in (Pose(cell, facing) for cell in sorted(stands) for facing in range(4)):
        if covered := frozenset(filter(pose.aims_at, places)):
            alike.setdefault(covered, []).append(pose)
    worth = {
        covered: _worth(reasoner, poses[0], covered, places) for covered, poses in alike.items()
    }
    best = max(worth.values(), default=(0, 0))
    if best[0] == 0:
        return None

    goals = {pose for covered in alike if worth[covered] == best for pose in alike[covered]}
    search = Search(reasoner.pose, reasoner.trail.visited)
    stand = search.nearest(goals.__contains__)
    assert stand is not None  # Every visited cell was reached on foot.
    if len(places) == 1:
        reason = f"The wumpus must be at {names(places)}: shooting it opens new ground."
    else:
        target = names(filter(stand.aims_at, places))
        reason = f"The wumpus is at {names(places, 'or')}: a shot at {target} may open new ground."
    return Plan([*search.actions_to(stand), SHOOT], reason)


def _worth(
    reasoner: CaveReasoner, pose: Pose, covered: Set[Cell], places: Set[Cell]
) -> tuple[int, int]:
    """Count the wumpus's places for which the shot opens ground, and then the cells opened."""
    chances = cells = 0
    for hit, count in ((True, len(covered)), (False, len(places) - len(covered))):
        opened = reasoner.ground_opened_by(pose, hit) or ()
        chances += count * bool(opened)
        cells += count * len(opened)
    return chances, cells
