"""The reasoner as the games use it: with its short cuts, its proofs and its probabilities."""

from pywumpus.caves.history import News, Trail
from pywumpus.caves.percepts import CaveBeliefs
from pywumpus.caves.reasoner import CaveReasoner, KnowledgeBase
from pywumpus.caves.slicing import BoundedBase, CountingBase, SlicedBase
from pywumpus.core.errors import Contradiction


class FullReasoner(CaveReasoner):
    """Believes what `CaveReasoner` does. Proofs and odds are imported only when they are asked."""

    def full_beliefs(self) -> CaveBeliefs:
        """Return the beliefs with the probability of each hazard, which takes longer."""
        from pywumpus.caves.odds import probabilities

        return {**self.beliefs(), "probabilities": probabilities(self.base, self.rules)}

    def _new_base(self, trail: Trail) -> KnowledgeBase:
        if not (self.encodings.is_verified and self._is_eager):
            return super()._new_base(trail)
        if self.cave.has_sides:
            return BoundedBase(trail, self.encodings)
        is_counted = trail.premises.trap_count is not None
        return (CountingBase if is_counted else SlicedBase)(trail, self.encodings)

    def _contradiction(self, base: KnowledgeBase, news: News) -> Contradiction:
        from pywumpus.caves.proofs import explain_clash

        return explain_clash(base, news) or super()._contradiction(base, news)
