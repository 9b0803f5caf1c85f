"""The custom cave as a game."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pywumpus.caves.beliefs import read_custom_beliefs
from pywumpus.caves.custom import map_files
from pywumpus.caves.custom.agent import CautiousAgent
from pywumpus.caves.custom.board import unchecked_board
from pywumpus.caves.custom.drawing import draw_beliefs, draw_world
from pywumpus.caves.custom.environment import CustomEnvironment
from pywumpus.caves.custom.history import CustomHistory, read_percept
from pywumpus.caves.custom.proofs import explain_cell
from pywumpus.caves.custom.reasoner import CustomReasoner
from pywumpus.caves.custom.rules import ENCODING, RuleKeys, load_encodings, with_program
from pywumpus.caves.custom.scenario import Recipe, ScenarioKeys, read_worlds
from pywumpus.caves.custom.slips import checked_board
from pywumpus.caves.custom.world import CustomWorld
from pywumpus.caves.grid import Cell
from pywumpus.caves.textbook.game import GAME as TEXTBOOK
from pywumpus.core.added_rules import RuleFile
from pywumpus.core.agent import Beliefs, Percept, Rules, Steps
from pywumpus.core.encodings import Encodings
from pywumpus.core.facts import Atom
from pywumpus.core.game import Game
from pywumpus.core.grading import Assessment, Rubric
from pywumpus.core.io.document import Document
from pywumpus.core.io.schema import validate
from pywumpus.core.picture import Picture
from pywumpus.core.reasoner import Explanation
from pywumpus.core.resources import SCENARIOS
from pywumpus.core.scene import Question, Scene

if TYPE_CHECKING:
    from pywumpus.core.inquiry import Inquiry


_BARE_SIDE = 6  # Of the board on which a cave file is played when no scenario gives one.


class CustomCave(Game[CustomWorld, CustomReasoner]):
    """It has the textbook cave's actions and scores."""

    name, title = "custom", "A cave of your own"
    actions = TEXTBOOK.actions
    agents = {"cautious": CautiousAgent}  # noqa: RUF012
    scenario_keys, recipe = ScenarioKeys, Recipe
    folder = SCENARIOS / name
    encoding_files = (ENCODING,)

    def read_in(self, rules: Document) -> Rules:
        return with_program(rules)

    def read_scenario(self, document: Document) -> Callable[[int | None], CustomWorld]:
        return read_worlds(document, checked_board)

    def read_recorded_scenario(self, document: Document) -> Callable[[int | None], CustomWorld]:
        return read_worlds(document, lambda setting: unchecked_board(setting, ()))

    def read_own_rules(self, document: Document) -> Rules:
        keys = validate(RuleKeys, replace(document, data=with_program(document)))
        if keys.size is None:
            raise document.missing("size", "Add it to 'rules', as 'size: 6x4'.")
        return keys.told(keys.size)

    def read_action(self, text: object) -> str:
        return TEXTBOOK.read_action(text)

    def read_percept(self, value: object) -> Percept:
        return read_percept(value)

    def recognise(self, text: str, source: str) -> Document | None:
        if not source.lower().endswith(".lp"):
            return map_files.recognise(text, source)
        rules = {"name": Path(source).name, "program": text, "size": _BARE_SIDE}
        return Document({"game": self.name, "rules": rules, "generate": {}}, source)

    def facts(self, percept: Percept, rules: Rules, steps: Steps) -> list[Atom]:
        history = CustomHistory(rules)
        checked_board(history.setting)
        history.accept(history.read(None, percept))
        for action, sensed in steps:
            history.accept(history.read(action, sensed))
        return history.facts()

    def reasoner(self, percept: Percept, rules: Rules) -> CustomReasoner:
        return CustomReasoner(percept, rules)

    def encodings(self, rules: Rules) -> Encodings:
        return load_encodings(rules)

    def explainer(self) -> Callable[[CustomReasoner, Cell], tuple[Explanation, Sequence[Picture]]]:
        return lambda reasoner, cell: explain_cell(reasoner.history, cell)

    def inquiry(self, reasoner: CustomReasoner) -> "Inquiry":
        from pywumpus.caves.custom.inquiry import CustomInquiry

        return CustomInquiry(reasoner)

    def draw(self, world: CustomWorld, beliefs: Beliefs | None) -> Sequence[Picture]:
        return [draw_world(world), *([draw_beliefs(world.board, beliefs)] if beliefs else [])]

    def scene(self, world: CustomWorld, reasoner: Callable[[], CustomReasoner] | None) -> Scene:
        from pywumpus.caves.custom.scene import CustomScene

        return CustomScene(world, reasoner)

    def question_of(self, reasoner: CustomReasoner) -> Question:
        from pywumpus.caves.custom.scene import question_of

        return question_of(reasoner)

    def keys(self) -> Mapping[str, str]:
        return TEXTBOOK.keys()

    def environment(self, world: CustomWorld, **options: Any) -> CustomEnvironment:
        return CustomEnvironment(world, **options)

    def belief_reader(self) -> Callable[[Mapping[str, Any]], Beliefs]:
        return read_custom_beliefs

    def rubric(self) -> Rubric:
        from pywumpus.caves.custom.grading import AREAS, KEY

        return Rubric(AREAS, KEY, None)

    def rule_file_exam(self, right: str, seed: int) -> tuple[Callable[[RuleFile], Assessment], str]:
        from pywumpus.caves.custom.grading import CaveExam

        rules = with_program(Document({"cave": right}))
        return CaveExam(RuleFile(name=rules["name"], text=rules["program"])), rules["program"]


GAME = CustomCave()
