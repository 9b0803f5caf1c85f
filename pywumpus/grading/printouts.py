"""The lab's printout of an agent's trials."""

from collections.abc import Iterator

from pywumpus.agents.naming import open_agent
from pywumpus.agents.outside import OutsideMatch
from pywumpus.grading.grader import Exam
from pywumpus.grading.sketches import scenario_of

_LONGEST_PLAY = 600  # For an agent that never stops.


def printout(exam: Exam, spec: str) -> Iterator[str]:
    """Yield a heading and a printout for each led walk, and for each game played from the start."""
    trials = [t for t in exam.trials if bool(t.script) != t.plays and not t.offers_plans]
    with open_agent(spec, exam.game, exam.limits) as agent:
        for number, trial in enumerate(trials, 1):
            scenario = scenario_of(trial.keys)
            script, limit = (None, _LONGEST_PLAY) if trial.plays else ([trial.script], None)
            match = OutsideMatch(scenario, agent, spec, script=script, max_steps=limit)
            first, *rest = exam.game.printout(match)
            areas = ", ".join(area.title.lower() for area in trial.areas)
            yield from (f"=== Trial {number}: {trial.name} ({areas}) ===", "", first, *rest, "")
