"""What the cave games share as games. Each tool's part is imported when that tool asks for it."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from pywumpus.caves.drawing import draw_beliefs, draw_world
from pywumpus.caves.full_reasoner import FullReasoner
from pywumpus.caves.grid import Cell
from pywumpus.caves.history import CaveHistory
from pywumpus.caves.percepts import read_percept
from pywumpus.caves.reasoner import CaveReasoner
from pywumpus.caves.vocabulary import CLIMB, FORWARD, LEFT, PICKUP, PICKUP_GUN, RIGHT, SHOOT, Cave
from pywumpus.caves.world import CaveWorld
from pywumpus.core.agent import Beliefs, Percept, Rules, Steps
from pywumpus.core.encodings import Encodings
from pywumpus.core.environment import Environment
from pywumpus.core.errors import unknown
from pywumpus.core.facts import Atom
from pywumpus.core.game import Game
from pywumpus.core.grading import Rubric
from pywumpus.core.picture import Picture
from pywumpus.core.reasoner import Explanation
from pywumpus.core.resources import SCENARIOS
from pywumpus.core.scene import Question, Scene, Sheet

if TYPE_CHECKING:
    from pywumpus.core.inquiry import Inquiry


W = TypeVar("W", bound=CaveWorld)

_KEYS = {"w": FORWARD, "a": LEFT, "d": RIGHT, "g": PICKUP, "p": PICKUP_GUN, "f": SHOOT, "c": CLIMB}
# What the courses write around an action: Agent.Action.CLIMB, Action.GRAB, do(turn(left)).
_WRAPPED = re.compile(r"(?:agent\.)?action\.(.+)|do\((.+)\)\.?")


class CaveGame(Game[W, CaveReasoner]):
    """A game in the cave that `cave` describes."""

    def __init__(self, cave: Cave) -> None:
        self.cave = cave
        self.name, self.actions, self.encoding_files = cave.name, cave.actions, cave.encodings
        self.folder = SCENARIOS / cave.name
        self._spellings = {action: action for action in cave.legal_actions} | dict(cave.spellings)

    def read_action(self, text: object) -> str:
        word = "".join(text.lower().split()) if isinstance(text, str) else ""
        if wrapped := _WRAPPED.fullmatch(word):
            word = wrapped[1] or wrapped[2]
        if word not in self._spellings:
            raise unknown("action", text, self.actions)
        return self._spellings[word]

    def read_percept(self, value: object) -> dict[str, bool]:
        return read_percept(self.cave, value)

    def facts(self, percept: Percept, rules: Rules, steps: Steps) -> list[Atom]:
        history = CaveHistory(self.cave, percept, rules)
        for action, sensed in steps:
            history.observe(action, sensed)
        return history.facts()

    def reasoner(self, percept: Percept, rules: Rules) -> CaveReasoner:
        return FullReasoner(self.cave, percept, rules)

    def solve(self, percept: Percept, rules: Rules, steps: Steps) -> CaveReasoner | None:
        return FullReasoner.after(self.cave, percept, rules, steps)

    def encodings(self, rules: Rules) -> Encodings:
        return self.cave.load_encodings(rules)

    def explainer(self) -> Callable[[CaveReasoner, Cell], tuple[Explanation, Sequence[Picture]]]:
        from pywumpus.caves.proofs.explain import illustrated

        return illustrated

    def inquiry(self, reasoner: CaveReasoner) -> "Inquiry":
        from pywumpus.caves.proofs.inquiry import CaveInquiry

        return CaveInquiry(reasoner)

    def draw(self, world: W, beliefs: Beliefs | None) -> Sequence[Picture]:
        truth = draw_world(world)
        return [truth] if beliefs is None else [truth, draw_beliefs(self.cave, beliefs, world)]

    def scene(self, world: W, reasoner: Callable[[], CaveReasoner] | None) -> Scene:
        from pywumpus.caves.scene import CaveScene

        return CaveScene(world, reasoner)

    def belief_sheet(self, beliefs: Beliefs) -> Sheet | None:
        from pywumpus.caves.sheets import belief_sheet

        return belief_sheet(self.cave, beliefs) if self.cave.trap_term in beliefs else None

    def question_of(self, reasoner: CaveReasoner) -> Question:
        from pywumpus.caves.sheets import question_of

        return question_of(reasoner)

    def keys(self) -> Mapping[str, str]:
        return {key: action for key, action in _KEYS.items() if action in self.actions}

    def environment(self, world: W, **options: Any) -> Environment[Any]:
        from pywumpus.caves.environment import CaveEnvironment

        return CaveEnvironment(world, **options)

    def belief_reader(self) -> Callable[[Mapping[str, Any]], Beliefs]:
        from pywumpus.caves.beliefs import read_beliefs

        return partial(read_beliefs, self.cave)

    def rubric(self) -> Rubric:
        from pywumpus.caves.grading.exam import cave_rubric

        return cave_rubric(self.cave)
