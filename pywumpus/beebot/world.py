"""BeeBot's simulator, and its environment for reinforcement learning."""

from collections.abc import Sequence
from typing import Any

from pywumpus.beebot.files import write_level
from pywumpus.beebot.rules import (
    ACTIONS,
    COSTS,
    DIRECTIONS,
    FAULTS,
    Level,
    attempt,
    decimal,
    letter,
    write_state,
)
from pywumpus.core.errors import InputError
from pywumpus.core.wording import name
from pywumpus.core.world import Environment, World

SOLVED, UNSOLVED = "solved", "unsolved"

_EVENTS = {
    "push": "The bee pushes widget {} to {}.",
    "pull": "The bee pulls widget {} to {}.",
    "rotate_cw": "The bee turns widget {} clockwise about {}.",
    "rotate_ccw": "The bee turns widget {} anticlockwise about {}.",
}

# The rules charge nothing for an invalid action, which would make idling the best policy.
_INVALID_COST = max(COSTS.values())


class BeeWorld(World):
    """A game of BeeBot in progress.

    Play goes on through a solved state: as in the course, only the last state is judged.
    """

    def __init__(self, level: Level) -> None:
        self.level = level
        self.now = level.start
        self.rules = level.rules()
        self.percept = write_state(self.now)
        self.step_limit = 1000 + 50 * level.board.rows * level.board.cols
        self.score = 0.0
        self._tenths = 0
        self.steps = 0

    @property
    def solved(self) -> bool:
        return self.level.board.is_solved(self.now)

    @property
    def has_earned_score(self) -> bool:
        return self.solved

    def step(self, action: str) -> None:
        transition = attempt(self.level.board, self.now, action)
        if transition.state is None:
            cause = f"{action} is invalid: {FAULTS[transition.outcome]}"
            raise InputError(cause, "Choose another action.")
        self.now = transition.state
        self.percept = write_state(self.now)
        self.steps += 1
        self._tenths += transition.cost
        self.score = decimal(self._tenths)
        self.event = ""
        if transition.moved is not None:
            centre = name(self.now.widgets[transition.moved].centre)
            self.event = _EVENTS[transition.outcome].format(letter(transition.moved), centre)
            if self.solved:
                self.event += " Every target is covered."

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


class BeeEnvironment(Environment[BeeWorld]):
    """BeeBot as an environment. The observation is the board, as layers of 0 and 1.

    The reward for an action is minus its cost.
    """

    def __init__(self, world: BeeWorld) -> None:
        self.world = world
        self.action_names = ACTIONS
        size = len(self.observe())
        self.low = [0] * size
        self.high = [1] * size

    def mask(self) -> Sequence[bool]:
        board, state = self.world.level.board, self.world.now
        return [attempt(board, state, action).state is not None for action in ACTIONS]

    def act(self, action: str) -> float:
        world = self.world
        transition = attempt(world.level.board, world.now, action)
        if transition.state is None:
            return -decimal(_INVALID_COST)
        world.step(action)
        if world.solved:
            world.stop()
        return -decimal(transition.cost)

    def observe(self) -> Sequence[float]:
        board, state = self.world.level.board, self.world.now
        layers = [board.obstacles, board.targets, {state.bee}]
        for widget in state.widgets:
            layers += [{widget.centre}, widget.cells]
        facing = [direction == state.facing for direction in range(len(DIRECTIONS))]
        return [*(cell in layer for layer in layers for cell in board.cells()), *facing]
