"""Play that never takes a risk, in a cave with pits."""

from pywumpus.caves.pits.agent import PitAgent
from pywumpus.caves.planning.cautious import why_stuck
from pywumpus.caves.planning.exploration import explore
from pywumpus.caves.planning.plan import Plan
from pywumpus.caves.planning.shots import best_shot, sure_kill


class CautiousPitAgent(PitAgent):
    """Explores all that is provably safe, shoots if that pays or may open more, and stops."""

    def search(self) -> Plan:
        reasoner = self.reasoner
        if self.wants_kill and (kill := sure_kill(reasoner)):
            return kill
        if reasoner.knowledge.unexplored:
            return explore(reasoner)
        return best_shot(reasoner) or self.finish(why_stuck(reasoner))
