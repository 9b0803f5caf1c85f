"""What the cave games share as games."""

from pywumpus.caves.full_reasoner import FullReasoner
from pywumpus.caves.history import CaveHistory
from pywumpus.caves.percepts import read_percept
from pywumpus.caves.reasoner import CaveReasoner
from pywumpus.caves.vocabulary import Cave
from pywumpus.core.agent import Percept, Rules
from pywumpus.core.encodings import Encodings
from pywumpus.core.errors import look_up
from pywumpus.core.facts import Atom
from pywumpus.core.game import Game, Steps


class CaveGame(Game):
    def __init__(self, cave: Cave) -> None:
        self.cave = cave
        self.name = cave.name
        self.encoding_files = cave.encodings
        self._actions = {action: action for action in cave.actions} | dict(cave.spellings)

    def read_action(self, text: object) -> str:
        if isinstance(text, str) and "(" in text:
            text = "".join(text.split())
        return look_up("action", text, self._actions)

    def read_percept(self, value: object) -> Percept:
        return read_percept(self.cave, value)

    def describe_percept(self, percept: Percept) -> str:
        return ", ".join(word for word in self.cave.indicators if percept.get(word)) or "nothing"

    def reasoner(self, percept: Percept, rules: Rules) -> CaveReasoner:
        return FullReasoner(self.cave, percept, rules)

    def encodings(self, rules: Rules) -> Encodings:
        return self.cave.load_encodings(rules)

    def facts(self, percept: Percept, rules: Rules, steps: Steps) -> list[Atom]:
        history = CaveHistory(self.cave, percept, rules)
        for action, sensed in steps:
            history.observe(action, sensed)
        return history.facts()

    def solve(self, percept: Percept, rules: Rules, steps: Steps) -> CaveReasoner | None:
        return FullReasoner.after(self.cave, percept, rules, steps)
