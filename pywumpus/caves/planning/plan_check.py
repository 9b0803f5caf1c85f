"""Testing a plan that is given to `explore`."""

from collections.abc import Sequence

from pywumpus.caves.grid import ORIGIN, Pose
from pywumpus.caves.planning.shots import may_open_ground
from pywumpus.caves.reasoner import CaveReasoner
from pywumpus.caves.vocabulary import FORWARD, GLITTER, PICKUP, SHOOT, TURNS
from pywumpus.core.wording import name


def plan_fault(reasoner: CaveReasoner, actions: Sequence[str]) -> str | None:
    """Return why `actions` is not a right answer to `explore`, or None if it is one."""
    return risk(reasoner, actions) or _missed_goal(reasoner, actions)


def risk(reasoner: CaveReasoner, actions: Sequence[str]) -> str | None:
    """Return how `actions` might lead into a hazard, or None if they cannot."""
    knowledge = reasoner.knowledge
    poses = {reasoner.pose}
    for number, action in enumerate(actions, 1):
        for pose in sorted(poses) if action == FORWARD else ():
            if pose.ahead() not in knowledge.safe and pose.ahead() not in knowledge.wall:
                return f"action {number} may enter {name(pose.ahead())}, which is not provably safe"
        # An unvisited cell may be a wall, so the rest must also be safe after a bump there.
        blocked = {p for p in poses if action == FORWARD and p.ahead() in knowledge.unexplored}
        poses = blocked | {_after(reasoner, pose, action) for pose in poses}
    return None


def _missed_goal(reasoner: CaveReasoner, actions: Sequence[str]) -> str | None:
    pose = reasoner.pose
    first_shot = actions.index(SHOOT) if SHOOT in actions else None
    for index, action in enumerate(actions):
        if index == first_shot and may_open_ground(reasoner, pose):
            is_last = index == len(actions) - 1
            return None if is_last else "a shot that may open ground must end the plan"
        pose = _after(reasoner, pose, action)

    coins = reasoner.trail.lying[GLITTER]
    if reasoner.knowledge.unexplored and reasoner.coins_due != 0:
        arrived, goal = pose.cell in reasoner.knowledge.unexplored, "a safe unvisited cell"
    elif coins:
        gains = pose.cell != reasoner.pose.cell or PICKUP in actions
        arrived, goal = pose.cell in coins and gains, "the coin that was left"
    elif reasoner.pose.cell == ORIGIN:
        return "nothing is left to do, so the plan must be empty" if actions else None
    else:
        arrived, goal = pose.cell == ORIGIN, "the origin"
    return None if arrived else f"the plan does not lead to {goal}"


def _after(reasoner: CaveReasoner, pose: Pose, action: str) -> Pose:
    if action == FORWARD and pose.ahead() not in reasoner.knowledge.wall:
        return pose.forward()
    return pose.turned(TURNS.get(action, 0))
