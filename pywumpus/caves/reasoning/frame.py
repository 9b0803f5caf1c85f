"""All that an agent knows since it started or last came through a portal."""

from collections.abc import Sequence

from pywumpus.caves.reasoning.knowledge import Knowledge
from pywumpus.caves.reasoning.observation import Observation
from pywumpus.caves.reasoning.premises import Premises
from pywumpus.caves.reasoning.trail import Trail
from pywumpus.caves.reasoning.verdict import Verdict, read_verdict
from pywumpus.caves.vocabulary import Cave
from pywumpus.core.facts import Atom
from pywumpus.core.solver import Program


class Frame:
    """Asks clingo about the whole history each time: slow, and the reference for being right."""

    def __init__(self, cave: Cave, premises: Premises) -> None:
        self.cave = cave
        self.trail = Trail(cave, cave.start)
        self.knowledge = Knowledge()
        self.premises = premises
        self.latest: Sequence[Verdict] = ()  # All that the last news may have changed.

    def facts(self, news: Sequence[Observation] = ()) -> list[Atom]:
        return [
            *self.premises.facts(),
            *(seen.fact() for seen in (*self.trail.observations, *news)),
        ]

    def judge(self, news: Sequence[Observation]) -> Sequence[Verdict] | None:
        """Return what would follow from `news`, or None if no world fits. Changes nothing."""
        consequences = Program(self.cave.encodings, self.facts(news)).consequences()
        return None if consequences is None else [read_verdict(self.cave, consequences)]

    def learn(self, news: Sequence[Observation], verdicts: Sequence[Verdict]) -> None:
        """Adopt the verdicts on `news`, which the trail has already recorded."""
        self.latest = verdicts
        for verdict in verdicts:
            self.knowledge.learn(verdict, self.trail.visited)
