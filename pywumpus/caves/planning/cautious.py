"""Play that never takes a risk."""

from pywumpus.caves.grid import neighbours
from pywumpus.caves.planning.exploration import explore, kill_in_passing
from pywumpus.caves.planning.plan import Plan, PlanningAgent
from pywumpus.caves.planning.routes import route
from pywumpus.caves.planning.shots import best_shot
from pywumpus.caves.reasoner import TRAP, WUMPUS, CaveReasoner
from pywumpus.caves.vocabulary import GLITTER, PICKUP, STENCH
from pywumpus.core.wording import name, names


class CautiousAgent(PlanningAgent):
    """Explores all that is provably safe, shoots if that may open more, and goes home."""

    def plan(self) -> Plan:
        reasoner = self.reasoner
        if reasoner.pose.cell in reasoner.trail.lying[GLITTER]:
            return fetch_coin(reasoner)
        return kill_in_passing(reasoner) or safe_plan(reasoner) or self.when_stuck()

    def when_stuck(self) -> Plan:
        """Return what to do once safe ground has run out."""
        return shoot_or_go_home(self.reasoner)


def safe_plan(reasoner: CaveReasoner) -> Plan | None:
    """Return the next walk that is worth taking and free of risk, if there is one."""
    if reasoner.coins_due == 0:
        return go_home(reasoner, "Every coin is collected.")
    if reasoner.knowledge.unexplored:
        return explore(reasoner)
    return fetch_coin(reasoner) if reasoner.trail.lying[GLITTER] else None


def shoot_or_go_home(reasoner: CaveReasoner) -> Plan:
    return best_shot(reasoner) or go_home(reasoner, why_stuck(reasoner))


def fetch_coin(reasoner: CaveReasoner) -> Plan:
    cell, actions = route(reasoner.pose, reasoner.trail.visited, reasoner.trail.lying[GLITTER])
    return Plan([*actions, PICKUP], f"There is a glitter at {name(cell)}.")


def go_home(reasoner: CaveReasoner, why: str) -> Plan:
    _, actions = route(reasoner.pose, reasoner.trail.visited, {reasoner.cave.start.cell})
    return Plan(actions, f"{why} Going home." if actions else why)


def why_stuck(reasoner: CaveReasoner) -> str:
    """Say what stands in the way, once no safe cell is left to explore."""
    knowledge, cave = reasoner.knowledge, reasoner.cave
    clauses = []
    for hazard, noun, sign, signs in (
        (WUMPUS, "the wumpus", STENCH, knowledge.stench),
        (TRAP, f"a {cave.trap}", cave.trap_sign, knowledge.trap_sign),
    ):
        certain = knowledge.certain(hazard)
        if certain:
            clauses.append(f"{noun} is at {names(certain)}")
        if doubtful := set(filter(reasoner.is_beside_trail, knowledge.possible(hazard) - certain)):
            beside = {near for cell in doubtful for near in neighbours(cell)}
            evidence = beside & signs & reasoner.trail.visited
            source = f" ({sign} at {names(evidence)})" if evidence else ""
            clauses.append(f"{noun} may be at {names(doubtful, 'or')}{source}")
    if not clauses:
        return "Every cell within reach is explored."
    if knowledge.possible(WUMPUS):
        unarmed = "there is no loaded gun in hand" if cave.weapon_sign else "the arrow is spent"
        clauses.append("no shot would help" if reasoner.has_arrow else unarmed)
    return f"No unvisited cell is provably safe: {'; '.join(clauses)}."
