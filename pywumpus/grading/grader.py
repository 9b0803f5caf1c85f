"""Grading as `import pywumpus` offers it."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pywumpus.agents.limits import Limits
from pywumpus.agents.naming import make_agent, open_agent
from pywumpus.api import Source, load_scenario
from pywumpus.core.errors import InputError, quote
from pywumpus.core.grading import Report, Terms
from pywumpus.core.io.schema import whole_number
from pywumpus.core.registry import DEFAULT_GAME, find_game
from pywumpus.core.scenario import Scenario

LIMITS = Limits(seconds=5)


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
) -> Report:
    """Return the marks, failures and advice for the agent that `agent` names."""
    if not isinstance(agent, str | Path):
        remedy = "Give its file, or 'module:Class': grading starts it anew in its own process."
        raise InputError(f"{quote(agent)} is not the name of an agent", remedy)
    return Grader(game, seed, worlds, scenarios, gambles, time_limit, memory_limit).grade(
        str(agent)
    )


class Grader:
    """A game's exam, with the limits under which every agent sits it."""

    def __init__(
        self,
        game: str | None = None,
        seed: int = 0,
        worlds: int | None = None,
        scenarios: Sequence[Scenario | Source] = (),
        gambles: bool | None = None,
        time_limit: float | None = None,
        memory_limit: int | None = None,
    ) -> None:
        whole_number("seed", seed)
        whole_number("worlds", worlds, least=0)
        if isinstance(scenarios, str | Path | Mapping | Scenario):
            raise InputError("'scenarios' is not a list", "Put the scenario in one.")
        if scenarios and worlds is not None:
            cause = "a number of random worlds does not apply to given scenarios"
            raise InputError(cause, "Leave out one of the two.")
        loaded = [each if isinstance(each, Scenario) else load_scenario(each) for each in scenarios]
        self.limits = Limits(
            LIMITS.seconds if time_limit is None else time_limit,
            LIMITS.memory_mb if memory_limit is None else memory_limit,
        )
        self.game = find_game(game or (loaded[0].game.name if loaded else DEFAULT_GAME))
        self.rubric = self.game.rubric()
        for scenario in loaded:
            if scenario.game is not self.game:
                cause = f"is a scenario of {scenario.game.name}, not of {self.game.name}"
                raise InputError(cause, "Grade one game at a time.", source=scenario.name)
        self.sources = [scenario.document.source for scenario in loaded]
        given = [(each.name, {**each.document.data, "game": self.game.name}) for each in loaded]
        self.exam = self.rubric.set_exam(Terms(seed, worlds, given, gambles))

    def check(self, spec: str) -> None:
        """Raise `InputError` if `spec` names no agent that can be run here."""
        make_agent(spec, self.game, self.limits)

    def grade(self, spec: str) -> Report:
        return self.exam.grade(spec, lambda: make_agent(spec, self.game, self.limits))

    def printout(self, spec: str) -> Iterator[str]:
        with open_agent(spec, self.game, self.limits) as agent:
            yield from self.exam.printout(spec, agent)
