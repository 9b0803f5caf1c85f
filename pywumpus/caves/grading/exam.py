"""From an agent to its marks."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from math import floor

from pywumpus.agents.limits import AgentFailure
from pywumpus.agents.outside import OutsideMatch
from pywumpus.caves.grading import rubric
from pywumpus.caves.grading.counterexamples import describe, shrink
from pywumpus.caves.grading.episode import breakdown_fault
from pywumpus.caves.grading.examiner import Examiner, Outcome
from pywumpus.caves.grading.rubric import Finding, Trial
from pywumpus.caves.grading.sketches import scenario_of
from pywumpus.caves.grading.trials import scenario_trials, standard_trials
from pywumpus.caves.vocabulary import Cave
from pywumpus.core.agent import Agent
from pywumpus.core.errors import InputError
from pywumpus.core.grading import Area, Entry, Exam, Mark, Report, Rubric, Terms
from pywumpus.core.io.schema import FORMAT_VERSION

LAB_WORLDS = 12
PIT_WORLDS = 60  # Many have no safe first step, and are soon over.

_LONGEST_PRINTOUT = 600  # For an agent that never stops.
_MOST_TIMEOUTS = 2  # In led trials, and again in play; the rest are then lost without the wait.


def cave_rubric(cave: Cave) -> Rubric:
    key = "On a map, ^ > v < is the agent at its start, W the wumpus, G gold, and "
    key += f"{cave.trap_symbol} a {cave.trap}. Cells are given in the agent's own coordinates"
    origin = ": its start or landing is (0,0), y runs the way it faced there, and x to its right"
    return Rubric(rubric.AREAS, f"{key}{origin * cave.has_portals}.", partial(CaveExam, cave))


class CaveExam(Exam):
    """Led walks and games of the agent's own, in designed worlds and in random ones."""

    def __init__(self, cave: Cave, terms: Terms) -> None:
        self.cave = cave
        self.seed, worlds, scenarios, gambles = terms
        # The scores of the caves with pits reward a good gamble, and the lab's marks do not.
        self.allows_gambles = not cave.has_portals if gambles is None else gambles
        if worlds is None:
            worlds = LAB_WORLDS if cave.has_portals else PIT_WORLDS
        given = (scenario_of(keys, name) for name, keys in scenarios)
        self.trials = [trial for scenario in given for trial in scenario_trials(scenario)]
        self.trials = self.trials or standard_trials(cave, self.seed, worlds)
        if not self.trials:
            raise InputError(f"{cave.name} has only random worlds", "Ask for at least one.")

    def printout(self, name: str, agent: Agent) -> Iterator[str]:
        """Yield each led walk, and each game that is played from the start."""
        trials = [t for t in self.trials if bool(t.script) != t.plays and not t.offers_plans]
        for number, trial in enumerate(trials, 1):
            script, limit = (None, _LONGEST_PRINTOUT) if trial.plays else ([trial.script], None)
            match = OutsideMatch(
                scenario_of(trial.keys), agent, name, script=script, max_steps=limit
            )
            first, *rest = match.printout()
            areas = ", ".join(area.title.lower() for area in trial.areas)
            yield from (f"=== Trial {number}: {trial.name} ({areas}) ===", "", first, *rest, "")

    def grade(self, name: str, make: Callable[[], Agent]) -> Report:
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
        failures: list[Entry] = []
        advice: list[Entry] = []
        for findings in sorted(topics.values(), key=lambda f: rubric.AREAS.index(f[0].area)):
            example = min(findings, key=lambda finding: finding.size)
            if shrinks and not example.is_advice:
                example = shrink(examiner, example)
            (advice if example.is_advice else failures).append(describe(example, len(findings)))
        marks = [mark for area in areas if (mark := _mark(area, results))["trials"]]
        if shrinks and not examiner.policy.reads_beliefs and self.cave.has_portals:
            examiner.notes["beliefs"] = "The agent reports no beliefs, so only its play is graded."
        if examiner.carries_over:
            examiner.notes["memory"] = (
                "The agent's answers depend on earlier games, so it was loaded anew for each trial."
            )
        return {
            "version": FORMAT_VERSION,
            "agent": name,
            "game": self.cave.name,
            "seed": self.seed,
            "passed": not failures,
            "score": round(sum(mark["score"] for mark in marks), 1),
            "max_score": sum(mark["max_score"] for mark in marks),
            "areas": marks,
            "failures": failures,
            "advice": advice,
            "notes": list(examiner.notes.values()),
        }


def _mark(area: Area, results: Sequence[tuple[Trial, Outcome]]) -> Mark:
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
