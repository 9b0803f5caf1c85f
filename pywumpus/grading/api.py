"""Grading as `import pywumpus` offers it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pywumpus.agents.limits import Limits
from pywumpus.api import Source, load_scenario
from pywumpus.core.errors import InputError, quote
from pywumpus.core.scenario import Scenario
from pywumpus.core.schema import whole_number
from pywumpus.games import LAB_GAME, find_game
from pywumpus.grading.grader import LIMITS, Exam


def grade(
    agent: str | Path,
    *,
    game: str | None = None,
    seed: int = 0,
    worlds: int | None = None,
    scenarios: Sequence[Scenario | Source] = (),
    gambles: bool | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
) -> dict[str, Any]:
    """Return the marks, failures and advice for the agent that `agent` names."""
    if not isinstance(agent, str | Path):
        remedy = "Give its file, or 'module:Class': grading starts it anew in its own process."
        raise InputError(f"{quote(agent)} is not the name of an agent", remedy)
    exam = set_exam(game, seed, worlds, scenarios, gambles, time_limit, memory_limit)
    return exam.grade(str(agent))


def set_exam(
    game: str | None,
    seed: int,
    worlds: int | None,
    scenarios: Sequence[Scenario | Source],
    gambles: bool | None,
    time_limit: float | None,
    memory_limit: int | None,
) -> Exam:
    """Set up what `grade` puts an agent through."""
    whole_number("seed", seed)
    whole_number("worlds", worlds, least=0)
    if isinstance(scenarios, str | Path | Mapping | Scenario):
        raise InputError("'scenarios' is not a list", "Put the scenario in one.")
    if scenarios and worlds is not None:
        cause = "a number of random worlds does not apply to given scenarios"
        raise InputError(cause, "Leave out one of the two.")
    loaded = [each if isinstance(each, Scenario) else load_scenario(each) for each in scenarios]
    limits = Limits(
        LIMITS.seconds if time_limit is None else time_limit,
        LIMITS.memory_mb if memory_limit is None else memory_limit,
    )
    cave = find_game(game or (loaded[0].game.name if loaded else LAB_GAME))
    return Exam(cave, seed=seed, worlds=worlds, limits=limits, scenarios=loaded, gambles=gambles)
