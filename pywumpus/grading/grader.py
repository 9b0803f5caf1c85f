"""From an agent to its marks."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from math import floor
from typing import Any

from pywumpus.agents.failure import AgentFailure
from pywumpus.agents.limits import Limits
from pywumpus.agents.naming import make_agent
from pywumpus.caves.game import CaveGame
from pywumpus.core.agent import Agent
from pywumpus.core.errors import InputError
from pywumpus.core.game import Game
from pywumpus.core.scenario import Scenario
from pywumpus.core.schema import FORMAT_VERSION
from pywumpus.games import LAB_GAME
from pywumpus.grading import rubric
from pywumpus.grading.counterexamples import describe
from pywumpus.grading.examiner import Examiner, Outcome
from pywumpus.grading.findings import Finding, Trial
from pywumpus.grading.rubric import Area
from pywumpus.grading.shrinking import shrink
from pywumpus.grading.sitting import breakdown_fault
from pywumpus.grading.trials import scenario_trials, standard_trials

Report = dict[str, Any]  # What `grade --json` prints.

LAB_WORLDS = 12
PIT_WORLDS = 60  # Many have no safe first step, and are soon over.
LIMITS = Limits(seconds=5)

_MOST_TIMEOUTS = 2  # In led trials, and again in play; the rest are then lost without the wait.


class Exam:
    """The trials and terms of a grading, which are the same for every agent."""

    def __init__(
        self,
        game: Game,
        *,
        seed: int = 0,
        worlds: int | None = None,
        limits: Limits = LIMITS,
        scenarios: Sequence[Scenario] = (),
        gambles: bool | None = None,
    ) -> None:
        if not isinstance(game, CaveGame):
            remedy = "Compare its agents by their scores, with 'pywumpus run'."
            raise InputError(f"'grade' does not apply to {game.name}, which is no cave", remedy)
        for scenario in scenarios:
            if scenario.game is not game:
                cause = f"is a scenario of {scenario.game.name}, not of {game.name}"
                raise InputError(cause, "Grade one game at a time.", source=scenario.name)
        self.game = game
        self.seed = seed
        self.limits = limits
        self.sources = [scenario.document.source for scenario in scenarios]
        # The scores of the caves with pits reward a good gamble, and the lab's marks do not.
        self.allows_gambles = game.name != LAB_GAME if gambles is None else gambles
        if worlds is None:
            worlds = LAB_WORLDS if game.name == LAB_GAME else PIT_WORLDS
        self.trials = [trial for scenario in scenarios for trial in scenario_trials(scenario)]
        self.trials = self.trials or standard_trials(game, seed, worlds)
        if not self.trials:
            raise InputError(f"{game.name} has only random worlds", "Ask for at least one.")

    def check(self, spec: str) -> None:
        """Raise `InputError` if `spec` names no agent that can be run here."""
        make_agent(spec, self.game, self.limits)

    def grade(self, spec: str) -> Report:
        """Grade the agent that `spec` names."""
        return self.grade_made(spec, lambda: make_agent(spec, self.game, self.limits))

    def grade_made(self, name: str, make: Callable[[], Agent]) -> Report:
        with closing(Examiner(make, self.allows_gambles)) as examiner:
            try:
                examiner.meet(self.trials[0])
            except AgentFailure as failure:
                return self._report(name, examiner, *self._non_starter(failure), shrinks=False)
            areas = [
                area
                for area in rubric.AREAS
                if examiner.policy.reads_beliefs or area not in rubric.BELIEFS
            ]
            return self._report(name, examiner, areas, self._examine(examiner), shrinks=True)

    def _examine(self, examiner: Examiner) -> list[tuple[Trial, Outcome]]:
        results = []
        timeouts: Counter[tuple[bool, bool]] = Counter()
        for trial in self.trials:
            can_show_something = examiner.policy.reads_beliefs or trial.plays
            if not can_show_something or (trial.offers_plans and not examiner.takes_plans):
                continue
            kind = trial.plays, trial.offers_plans
            if timeouts[kind] < _MOST_TIMEOUTS:
                outcome = examiner.examine(trial)
                timeouts[kind] += outcome.has_timed_out
            else:
                outcome = Outcome([], set(trial.areas))
                examiner.notes["timeouts"] = (
                    f"After {_MOST_TIMEOUTS} timeouts, other trials of that kind were not run, "
                    "and earn nothing."
                )
            results.append((trial, outcome))
        return results

    def _non_starter(self, failure: AgentFailure) -> tuple[list[Area], list[tuple[Trial, Outcome]]]:
        first = self.trials[0]
        finding = Finding(first, breakdown_fault(failure, first.areas[0]), first.areas[0], (), 0)
        return list(rubric.AREAS), [
            (trial, Outcome([finding] * (trial is first), set(trial.areas)))
            for trial in self.trials
        ]

    def _report(
        self,
        name: str,
        examiner: Examiner,
        areas: Sequence[Area],
        results: Sequence[tuple[Trial, Outcome]],
        shrinks: bool,
    ) -> Report:
        topics: dict[tuple[str, str], list[Finding]] = {}
        for _, outcome in results:
            for finding in outcome.findings:
                topics.setdefault(finding.topic, []).append(finding)
        failures: list[dict[str, Any]] = []
        advice: list[dict[str, Any]] = []
        for findings in sorted(topics.values(), key=lambda f: rubric.AREAS.index(f[0].area)):
            example = min(findings, key=lambda finding: finding.size)
            if shrinks and not example.is_advice:
                example = shrink(examiner, example)
            (advice if example.is_advice else failures).append(describe(example, len(findings)))
        marks = [mark for area in areas if (mark := _mark(area, results))["trials"]]
        if shrinks and not examiner.policy.reads_beliefs and self.game.name == LAB_GAME:
            examiner.notes["beliefs"] = "The agent reports no beliefs, so only its play is graded."
        if examiner.carries_over:
            examiner.notes["memory"] = (
                "The agent's answers depend on earlier games, so it was loaded anew for each trial."
            )
        return {
            "version": FORMAT_VERSION,
            "agent": name,
            "game": self.game.name,
            "seed": self.seed,
            "passed": not failures,
            "score": round(sum(mark["score"] for mark in marks), 1),
            "max_score": sum(mark["max_score"] for mark in marks),
            "areas": marks,
            "failures": failures,
            "advice": advice,
            "notes": list(examiner.notes.values()),
        }


def _mark(area: Area, results: Sequence[tuple[Trial, Outcome]]) -> dict[str, Any]:
    passes = [area not in o.lost for trial, o in results if area in trial.areas or area in o.lost]
    # Rounded down, so that one lost trial in hundreds is not full marks.
    tenths = floor(10 * area.weight * sum(passes) / max(1, len(passes)))
    return {
        "area": area.name,
        "title": area.title,
        "score": tenths / 10,
        "max_score": area.weight,
        "trials": len(passes),
        "trials_passed": sum(passes),
    }
