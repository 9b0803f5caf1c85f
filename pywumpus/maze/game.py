"""The money maze as a game."""

from collections.abc import Iterator, Sequence

from pywumpus.core.agent import Percept, Rules
from pywumpus.core.document import Document
from pywumpus.core.facts import Atom
from pywumpus.core.game import Best, Game, Steps, World, WorldMaker
from pywumpus.core.referee import Match
from pywumpus.core.schema import validate
from pywumpus.maze.actions import parse_action
from pywumpus.maze.agents.dead_end import DeadEndAgent
from pywumpus.maze.agents.earner import Earner
from pywumpus.maze.agents.greedy import GreedyAgent
from pywumpus.maze.best import best_haul
from pywumpus.maze.generator import Recipe
from pywumpus.maze.history import MazeHistory
from pywumpus.maze.percepts import describe_percept, read_percept
from pywumpus.maze.printout import printout
from pywumpus.maze.reasoner import MazeReasoner
from pywumpus.maze.rules import AMOUNTS, NAME, Told
from pywumpus.maze.scenario import ScenarioKeys, read_scenario, recognise
from pywumpus.maze.verdicts import ENCODINGS
from pywumpus.maze.world import MazeWorld


class MoneyMaze(Game):
    name = NAME
    title = "The money maze"
    scenario_keys = tuple(ScenarioKeys.model_fields)
    recipe_keys = tuple(Recipe.model_fields)
    encoding_files = ENCODINGS

    def __init__(self) -> None:
        self.agents = {"earner": Earner, "greedy": GreedyAgent, "dead-end": DeadEndAgent}

    def read_scenario(self, document: Document) -> WorldMaker:
        return read_scenario(document)

    def read_own_rules(self, document: Document) -> Rules:
        return validate(Told, document).model_dump(exclude_defaults=True)

    def read_action(self, text: object) -> str:
        return str(parse_action(text))

    def read_percept(self, value: object) -> Percept:
        return read_percept(value)

    def describe_percept(self, percept: Percept) -> str:
        return describe_percept(percept)

    def reasoner(self, percept: Percept, rules: Rules) -> MazeReasoner:
        return MazeReasoner(percept, rules)

    def facts(self, percept: Percept, rules: Rules, steps: Steps) -> list[Atom]:
        history = MazeHistory(percept, rules)
        for action, sensed in steps:
            history.observe(action, sensed)
        return history.facts()

    def solve(self, percept: Percept, rules: Rules, steps: Steps) -> MazeReasoner | None:
        return MazeReasoner.after(percept, rules, steps)

    def recognise(self, text: str, source: str) -> Document | None:
        return recognise(text, source)

    def remarks(self, world: World) -> Sequence[str]:
        assert isinstance(world, MazeWorld)
        remarks = []
        if cut_off := world.layout.cut_off():
            remarks.append(f"only a beam reaches {len(cut_off)} of the squares")
        if not world.layout.drawn_money.items() <= world.dealt.items():
            remarks.append("the seed replaces the map's money, unless you add 'keep_money: true'")
        if not set(world.dealt.values()) <= {0, *AMOUNTS}:
            remarks.append(f"the course's amounts are 0, and {AMOUNTS[0]} to {AMOUNTS[-1]}")
        return remarks

    def printout(self, match: Match) -> Iterator[str]:
        assert isinstance(match.world, MazeWorld)
        return printout(match, match.world)

    def best_score(self, world: World, seconds: float) -> Best:
        assert isinstance(world, MazeWorld)
        return best_haul(world, seconds)


GAME = MoneyMaze()
