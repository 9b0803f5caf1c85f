"""Choosing the shot that is likeliest to open new ground."""

from collections.abc import Iterable, Set

from pywumpus.caves.grid import Cell, Pose
from pywumpus.caves.planning.plan import Plan
from pywumpus.caves.planning.routes import Search
from pywumpus.caves.reasoner import WUMPUS, CaveReasoner
from pywumpus.caves.vocabulary import SHOOT
from pywumpus.core.wording import names


def may_open_ground(reasoner: CaveReasoner, pose: Pose) -> bool:
    """Tell whether a hit or a miss from `pose` would make some cell safe."""
    outcomes = (reasoner.ground_opened_by(pose, hit) for hit in (True, False))
    return reasoner.has_arrow and any(outcomes)


def best_shot(reasoner: CaveReasoner) -> Plan | None:
    """Return the way to the nearest of the best shots, or None if no shot can open ground."""
    places = targets(reasoner)
    shots = shots_at(reasoner, places)
    worth = {hit: _worth(reasoner, poses[0], hit, places) for hit, poses in shots.items()}
    best = max(worth.values(), default=(0, 0))
    if best[0] == 0:
        return None
    stand, actions = go_and_shoot(
        reasoner, [p for h in shots if worth[h] == best for p in shots[h]]
    )
    if len(places) == 1:
        reason = f"The wumpus must be at {names(places)}: shooting it opens new ground."
        return Plan(actions, reason, min(places))
    target = names(place for place in places if reasoner.cave.hits(stand, place))
    reason = f"The wumpus is at {names(places, 'or')}: a shot at {target} may open new ground."
    return Plan(actions, reason)


def sure_kill(reasoner: CaveReasoner) -> Plan | None:
    """Return the way to a shot that cannot miss, if there is one."""
    places = targets(reasoner)
    poses = shots_at(reasoner, places).get(frozenset(places))
    if not poses:
        return None
    reason = f"The wumpus must be at {names(places, 'or')}: this shot cannot miss."
    return Plan(go_and_shoot(reasoner, poses)[1], reason, min(places) if len(places) == 1 else None)


def targets(reasoner: CaveReasoner) -> Set[Cell]:
    return reasoner.knowledge.possible(WUMPUS) if reasoner.has_arrow else set()


def shots_at(reasoner: CaveReasoner, places: Set[Cell]) -> dict[frozenset[Cell], list[Pose]]:
    """Group poses by the places that they aim at, so that clingo is asked about one of each."""
    columns, rows = {x for x, _ in places}, {y for _, y in places}
    stands = sorted((x, y) for x, y in reasoner.trail.visited if x in columns or y in rows)
    shots: dict[frozenset[Cell], list[Pose]] = {}
    for pose in (Pose(cell, facing) for cell in stands for facing in range(4)):
        if covered := frozenset(place for place in places if reasoner.cave.hits(pose, place)):
            shots.setdefault(covered, []).append(pose)
    return shots


def go_and_shoot(reasoner: CaveReasoner, poses: Iterable[Pose]) -> tuple[Pose, list[str]]:
    search = Search(reasoner.pose, reasoner.trail.visited)
    stand = search.nearest(set(poses).__contains__)
    return stand, [*search.actions_to(stand), SHOOT]


def _worth(
    reasoner: CaveReasoner, pose: Pose, covered: Set[Cell], places: Set[Cell]
) -> tuple[int, int]:
    """Count the wumpus's places for which the shot opens ground, and then the cells opened."""
    chances = cells = 0
    for hit, count in ((True, len(covered)), (False, len(places) - len(covered))):
        opened = (count and reasoner.ground_opened_by(pose, hit)) or ()
        chances += count * bool(opened)
        cells += count * len(opened)
    return chances, cells
