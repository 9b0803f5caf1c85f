"""The money maze as a game."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pywumpus.agents.prolog.source import read_source
from pywumpus.core.agent import Agent, Beliefs, Percept, Rules, Steps
from pywumpus.core.encodings import Encodings
from pywumpus.core.facts import Atom
from pywumpus.core.game import Best, Game
from pywumpus.core.grading import Rubric
from pywumpus.core.io.document import Document
from pywumpus.core.io.schema import validate
from pywumpus.core.picture import Picture
from pywumpus.core.resources import SCENARIOS
from pywumpus.core.scene import Scene
from pywumpus.core.world import Step
from pywumpus.maze.agents.earner import Earner
from pywumpus.maze.agents.simple import DeadEndAgent, GreedyAgent
from pywumpus.maze.best import best_haul
from pywumpus.maze.drawing import draw_beliefs, draw_world, printout
from pywumpus.maze.environment import MazeEnvironment
from pywumpus.maze.history import MazeHistory
from pywumpus.maze.percepts import describe_percept, read_percept
from pywumpus.maze.reasoner import MazeReasoner
from pywumpus.maze.rules import (
    AMOUNTS,
    BEAM,
    DIRECTIONS,
    EXIT,
    MOVE,
    NAME,
    SENSE,
    Action,
    Told,
    ahead,
    parse_action,
)
from pywumpus.maze.scenario import Recipe, ScenarioKeys, read_scenario, recognise
from pywumpus.maze.scene import MazeScene
from pywumpus.maze.verdicts import ENCODINGS, load_encodings
from pywumpus.maze.world import MazeWorld

if TYPE_CHECKING:
    from pywumpus.core.inquiry import Inquiry


class MoneyMaze(Game[MazeWorld, MazeReasoner]):
    """The course's game: earn as much as possible in an unseen maze."""

    name = NAME
    title = "The money maze"
    scenario_keys = ScenarioKeys
    recipe = Recipe
    folder = SCENARIOS / NAME
    encoding_files = ENCODINGS
    prolog_loader = "pywumpus.maze.controller:load"

    def __init__(self) -> None:
        self.agents = {"earner": Earner, "greedy": GreedyAgent, "dead-end": DeadEndAgent}

    def read_scenario(self, document: Document) -> Callable[[int | None], MazeWorld]:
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

    def encodings(self, rules: Rules) -> Encodings:
        return load_encodings(rules)

    def facts(self, percept: Percept, rules: Rules, steps: Steps) -> list[Atom]:
        history = MazeHistory(percept, rules)
        for action, sensed in steps:
            history.observe(action, sensed)
        return history.facts()

    def solve(self, percept: Percept, rules: Rules, steps: Steps) -> MazeReasoner | None:
        return MazeReasoner.after(percept, rules, steps)

    def recognise(self, text: str, source: str) -> Document | None:
        return recognise(text, source)

    def course_loader(self, file: Path) -> str | None:
        code = read_source(file)
        plays = "maze" in code.defines and "read_maze" in code.mentions - code.defines
        return self.prolog_loader if plays else None

    def remarks(self, world: MazeWorld) -> Sequence[str]:
        remarks = []
        if cut_off := world.layout.cut_off():
            remarks.append(f"only a beam reaches {len(cut_off)} of the squares")
        if not world.layout.drawn_money.items() <= world.dealt.items():
            remarks.append("the seed replaces the map's money, unless you add 'keep_money: true'")
        if not set(world.dealt.values()) <= {0, *AMOUNTS}:
            remarks.append(f"the course's amounts are 0, and {AMOUNTS[0]} to {AMOUNTS[-1]}")
        return remarks

    def inquiry(self, reasoner: MazeReasoner) -> "Inquiry":
        from pywumpus.maze.inquiry import MazeInquiry

        return MazeInquiry(reasoner)

    def draw(self, world: MazeWorld, beliefs: Beliefs | None) -> Sequence[Picture]:
        truth, size = draw_world(world), (world.layout.width, world.layout.height)
        return [truth] if beliefs is None else [truth, draw_beliefs(beliefs, *size)]

    def scene(self, world: MazeWorld, reasoner: Callable[[], MazeReasoner] | None) -> Scene:
        return MazeScene(world, reasoner)

    def keys(self) -> Mapping[str, str]:
        return {
            "w": "north",
            "a": "west",
            "s": "south",
            "d": "east",
            "e": SENSE,
            "b": BEAM,
            "x": EXIT,
        }

    def question(self, word: str) -> str:
        return "Beam to X Y" if word == BEAM else ""

    def key_action(self, word: str, percept: Percept) -> str:
        if word in DIRECTIONS:
            return str(Action(MOVE, ahead(tuple(percept["square"]), DIRECTIONS[word])))
        return self.read_action(word)

    def printout(
        self, world: MazeWorld, agent: Agent, steps: Iterable[Step], restart: object
    ) -> Iterator[str]:
        return printout(world, steps)

    def environment(self, world: MazeWorld, **options: Any) -> MazeEnvironment:
        return MazeEnvironment(world, **options)

    def rubric(self) -> Rubric:
        from pywumpus.maze.grading.exam import maze_rubric

        return maze_rubric()

    def best_score(self, world: MazeWorld, seconds: float) -> Best:
        return best_haul(world, seconds)


GAME = MoneyMaze()
