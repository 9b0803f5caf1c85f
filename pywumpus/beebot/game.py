"""BeeBot as a game."""

from collections.abc import Sequence
from functools import partial

from pywumpus.beebot.agents import METHODS, SolverAgent
from pywumpus.beebot.checking import RULES, plan_facts
from pywumpus.beebot.course import read_course_level
from pywumpus.beebot.generator import Recipe
from pywumpus.beebot.hexes import name_cells
from pywumpus.beebot.messages import Level, Told, read_percept
from pywumpus.beebot.plans import judge_plan, read_action
from pywumpus.beebot.reasoner import BeeReasoner
from pywumpus.beebot.scenario import ScenarioKeys, read_levels
from pywumpus.beebot.world import BeeWorld
from pywumpus.core.added_rules import RuleFile
from pywumpus.core.agent import Percept, Rules
from pywumpus.core.document import Document
from pywumpus.core.errors import Contradiction, InputError
from pywumpus.core.facts import Atom
from pywumpus.core.game import Game, Steps, World, WorldMaker
from pywumpus.core.schema import validate


class BeeBot(Game):
    name = "beebot"
    title = "BeeBot"
    scenario_keys = tuple(ScenarioKeys.model_fields)
    recipe_keys = tuple(Recipe.model_fields)
    encoding_files = (RULES,)
    score_name = "cost"

    def __init__(self) -> None:
        self.agents = {name: partial(SolverAgent, method) for name, method in METHODS.items()}

    def read_scenario(self, document: Document) -> WorldMaker:
        make_level = read_levels(document)
        return lambda seed: BeeWorld(make_level(seed))

    def read_own_rules(self, document: Document) -> Rules:
        return validate(Told, document).model_dump(mode="json", exclude_none=True)

    def read_action(self, text: object) -> str:
        return read_action(text)

    def read_percept(self, value: object) -> Percept:
        return read_percept(value)

    def describe_percept(self, percept: Percept) -> str:
        row, column, facing = percept["bee"]
        return f"the bee at {name_cells([(row, column)])}, facing {facing}"

    def reasoner(self, percept: Percept, rules: Rules) -> BeeReasoner:
        return BeeReasoner(Level.from_messages(rules, percept))

    def facts(self, percept: Percept, rules: Rules, steps: Steps) -> list[Atom]:
        board, start, _ = Level.from_messages(rules, percept)
        return plan_facts(board, start, [action for action, _ in steps])

    def solve(self, percept: Percept, rules: Rules, steps: Steps) -> BeeReasoner | None:
        reasoner = self.reasoner(percept, rules)
        try:
            for action, sensed in steps:
                reasoner.observe(action, sensed)
        except Contradiction:
            return None
        return reasoner

    def add_rules(self, rules: Rules, added: Sequence[RuleFile]) -> Rules:
        if added:
            cause = "added rules do not apply to beebot, where nothing is hidden"
            raise InputError(cause, "Leave them out.")
        return rules

    def recognise(self, text: str, source: str) -> Document | None:
        return read_course_level(text, source)

    def remarks(self, world: World) -> Sequence[str]:
        assert isinstance(world, BeeWorld)
        targets, cells = len(world.level.board.targets), len(world.now.covered)
        if targets > cells:
            return [f"it is unsolvable, with {targets} targets for {cells} cells of widgets"]
        return ["it is solved from the start"] if world.solved else []

    def judge_plan(self, world: World, text: str, source: str) -> str:
        assert isinstance(world, BeeWorld)
        return judge_plan(world.level, text, source)


GAME = BeeBot()
