"""What the environments share. The rules stay in the simulators."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Generic, TypeVar, cast

import gymnasium
import numpy as np
from numpy.typing import NDArray

from pywumpus.api import Source, generate, load_scenario
from pywumpus.core.agent import Beliefs
from pywumpus.core.errors import InputError, quote, unknown
from pywumpus.core.game import World
from pywumpus.core.scenario import Scenario
from pywumpus.core.schema import whole_number

W = TypeVar("W", bound=World)
Vector = NDArray[np.float32]

_RENDER_MODES = ["ansi", "human"]


class GameEnv(gymnasium.Env[Vector, int], ABC, Generic[W]):
    metadata = {"render_modes": _RENDER_MODES, "render_fps": 4}  # noqa: RUF012 - Gymnasium's own.

    action_names: Sequence[str]  # By the number of the action.

    def __init__(
        self,
        game: str,
        scenario: Scenario | Source | None = None,
        max_steps: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        whole_number("max_steps", max_steps, least=1)
        if render_mode not in (None, *_RENDER_MODES):
            raise unknown("render mode", render_mode, _RENDER_MODES)
        if not isinstance(scenario, Scenario):
            scenario = generate(game) if scenario is None else load_scenario(scenario)
        if scenario.game.name != game:
            cause = f"{quote(scenario.name)} is a {scenario.game.name} scenario"
            raise InputError(cause, f"Give a {game} one.")
        self.render_mode = render_mode
        self._scenario = scenario
        self._max_steps = max_steps or scenario.max_steps
        self._world = cast(W, scenario.world())  # Until `reset`, it only shapes the spaces.
        self._steps = 0
        self._is_over = True

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Vector, dict[str, Any]]:
        """With a seed, start the world that `pywumpus run --seed` plays; without, the next one."""
        super().reset(seed=seed)
        world_seed = int(self.np_random.integers(2**62)) if seed is None else seed
        self._world = cast(W, self._scenario.world(world_seed))
        self._steps, self._is_over = 0, False
        self._begin()
        return self._observation(), self._report()

    def step(self, action: int) -> tuple[Vector, float, bool, bool, dict[str, Any]]:
        if self._is_over:
            raise gymnasium.error.ResetNeeded("no game is under way; call reset first")
        if not self.action_space.contains(action):
            remedy = f"Give a number from 0 to {len(self.action_names) - 1}."
            raise InputError(f"{quote(action)} is not an action", remedy)
        reward = self._act(self.action_names[int(action)])
        self._steps += 1
        terminated = self._world.outcome is not None
        truncated = not terminated and self._steps >= (self._max_steps or self._world.step_limit)
        self._is_over = terminated or truncated
        return self._observation(), float(reward), terminated, truncated, self._report()

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        pictures = self._world.draw(self._beliefs())
        text = "\n\n".join("\n".join([picture.title, *picture.lines()]) for picture in pictures)
        return f"{text}\n" if self.render_mode == "ansi" else print(text, end="\n\n")

    def _declare(self, actions: Sequence[str], low: Sequence[float], high: Sequence[float]) -> None:
        self.action_names = tuple(actions)
        self.action_space = cast(Any, gymnasium.spaces.Discrete(len(actions)))
        self.observation_space = gymnasium.spaces.Box(*np.array([low, high], dtype=np.float32))

    def _observation(self) -> Vector:
        return np.array(self._observe(), dtype=np.float32)

    def _report(self) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return self._info() | ({"outcome": self._world.outcome} if self._world.outcome else {})

    def _begin(self) -> None:
        """Take note of a new world."""

    def _act(self, action: str) -> float:
        """Carry out an action, and return its reward."""
        before = self._world.score
        self._world.step(action)
        return self._world.score - before

    @abstractmethod
    def _observe(self) -> Sequence[float]:
        """Return what the agent may know, as numbers."""

    def _info(self) -> dict[str, Any]:
        return {}

    def _beliefs(self) -> Beliefs | None:
        return None
