"""A game of BeeBot in progress."""

from collections.abc import Sequence
from typing import Any

from pywumpus.beebot.drawing import draw
from pywumpus.beebot.hexes import name_cells
from pywumpus.beebot.messages import Level, write_state
from pywumpus.beebot.rules import FAULTS, attempt, decimal
from pywumpus.beebot.scenario import write_level
from pywumpus.beebot.widgets import letter
from pywumpus.core.agent import Beliefs
from pywumpus.core.errors import InputError
from pywumpus.core.game import World
from pywumpus.core.picture import Picture

SOLVED, UNSOLVED = "solved", "unsolved"

_EVENTS = {
    "push": "The bee pushes widget {} to {}.",
    "pull": "The bee pulls widget {} to {}.",
    "rotate_cw": "The bee turns widget {} clockwise about {}.",
    "rotate_ccw": "The bee turns widget {} anticlockwise about {}.",
}


class BeeWorld(World):
    """Play goes on through a solved state: as in the course, only the last state is judged."""

    def __init__(self, level: Level) -> None:
        self.level = level
        self.now = level.start
        self.rules = level.rules()
        self.percept = write_state(self.now)
        self.step_limit = 1000 + 50 * level.board.rows * level.board.cols
        self.score = 0.0
        self._tenths = 0
        self._steps = 0

    @property
    def solved(self) -> bool:
        return self.level.board.is_solved(self.now)

    def step(self, action: str) -> None:
        transition = attempt(self.level.board, self.now, action)
        if transition.state is None:
            cause = f"{action} is invalid: {FAULTS[transition.outcome]}"
            raise InputError(cause, "Choose another action.")
        self.now = transition.state
        self.percept = write_state(self.now)
        self._steps += 1
        self._tenths += transition.cost
        self.score = decimal(self._tenths)
        self.event = ""
        if transition.moved is not None:
            centre = name_cells([self.now.widgets[transition.moved].centre])
            self.event = _EVENTS[transition.outcome].format(letter(transition.moved), centre)
            self.event += " Every target is covered." * self.solved

    def stop(self) -> None:
        self.outcome = SOLVED if self.solved else UNSOLVED

    def state(self) -> dict[str, Any]:
        return {**self.percept, "solved": self.solved}

    def figures(self) -> dict[str, Any]:
        target = self.level.marking.target_cost
        uncovered = len(self.level.board.targets - self.now.covered)
        return ({} if target is None else {"target_cost": target}) | {"uncovered": uncovered}

    def scenario_keys(self) -> dict[str, Any]:
        return write_level(self.level)

    def draw(self, beliefs: Beliefs | None) -> Sequence[Picture]:
        title = f"After step {self._steps}, at cost {self.score}" if self._steps else "Start"
        return [draw(title, self.level.board, self.now)]
