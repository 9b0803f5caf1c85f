"""A finding as a report gives it: explained, and with a scenario that replays it."""

from contextlib import suppress
from typing import Any

from pywumpus.caves.game import CaveGame
from pywumpus.caves.proofs.cores import OutOfTime
from pywumpus.caves.proofs.explain import explain_cell
from pywumpus.caves.reasoner import CaveReasoner
from pywumpus.caves.wording import names
from pywumpus.core.yaml_io import format_yaml
from pywumpus.grading import rubric
from pywumpus.grading.findings import Finding
from pywumpus.grading.sketches import scenario_of, world_of

_NOT_DRAWN = ("version", "game", "seed")


def describe(finding: Finding, trials: int) -> dict[str, Any]:
    """Return one entry of a report. `trials` is how many showed the same."""
    fault, trial = finding.fault, finding.trial
    is_second_game = finding.area is rubric.REBIRTH
    # Both games of a trial are the same, and the first must be played to its end.
    actions = trial.script if is_second_game and not trial.plays else finding.actions
    when = f"after step {finding.step}" if finding.step else "at the start"
    when += " of a second game" * is_second_game
    reasons = [fault.check.rule, *_deduction(finding), rubric.RESETS.get(finding.area, "")]
    description = f"The agent fails '{fault.check.name}' {when}."
    script = {"actions": list(actions)} if actions else {}
    return {
        "area": finding.area.name,
        "check": fault.check.name,
        "trials": trials,
        "when": when,
        "step": finding.step,
        "actions": list(actions),
        "said": fault.said,
        "truth": fault.truth,
        "explanation": " ".join(filter(None, reasons)),
        "world": format_yaml({k: v for k, v in trial.keys.items() if k not in _NOT_DRAWN}),
        "scenario": format_yaml({**trial.keys, "description": description, **script}),
    }


def _deduction(finding: Finding) -> list[str]:
    """Return the reasoner's account of the cell in question."""
    if finding.fault.cell is None:
        return []
    reasoner = _reasoner_at(finding)
    with suppress(OutOfTime):
        account = explain_cell(reasoner.base, finding.fault.cell)
        steps = sorted([*account["given"], *account["observations"]], key=lambda i: i["step"])
        evidence = "; ".join(f"{item['text']} (step {item['step']})" for item in steps)
        if not account["worlds"]:
            return [account["summary"], f"Evidence: {evidence}." if evidence else ""]
        if finding.fault.check in (rubric.SUBTLE_HAZARD, rubric.BASELESS_HAZARD):
            return []  # The cell is in doubt for the other hazard, which is beside the point.
        harmful, cave = account["worlds"][0], reasoner.cave
        hazards = [
            f"{noun} at {names(map(tuple, harmful[term]))}"
            for term, noun in (("wumpus", "the wumpus"), (cave.trap_term, f"a {cave.trap}"))
            if harmful[term]
        ]
        return [f"A world with {' and '.join(hazards)} fits every percept so far."]
    return []


def _reasoner_at(finding: Finding) -> CaveReasoner:
    scenario = scenario_of(finding.trial.keys)
    assert isinstance(scenario.game, CaveGame)
    world = world_of(scenario)
    reasoner = scenario.game.reasoner(world.percept, world.rules)
    for action in finding.actions[: finding.step]:
        world.step(action)
        reasoner.observe(action, world.percept)
    return reasoner
