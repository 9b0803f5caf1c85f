"""Telling a game on the screen as it is played."""

from pywumpus.cli.screen import Screen
from pywumpus.core.priors import reasons_assume
from pywumpus.core.referee import SCRIPTED, Match
from pywumpus.core.scenario import runs
from pywumpus.core.wording import plain
from pywumpus.core.world import Step

_MOST_EVENTS = 20
_NOT_IN_SUMMARY = ("game", "scenario", "agent", "seed", "reason", "actions")


def tell_briefly(match: Match, screen: Screen) -> None:
    """Tell the steps at which something happened, and how things stand at the end."""
    _introduce(match, screen)
    start = match.game.draw(match.world, None) if match.searcher else []
    tell = _tell_plan if match.searcher else _tell_events
    reasons = (_tell_decisions if match.agent.explaining else tell)(match, screen)
    end = match.game.draw(match.world, match.agent.beliefs())
    screen.pictures([*start, *end] if match.actions else end)
    _summarise(match, screen, reasons)


def _tell_plan(match: Match, screen: Screen) -> list[str]:
    """This and the next two return the reasons that they have shown."""
    if steps := list(match):
        screen.say(steps[0].reason)
        screen.say(", ".join(text for text, _ in runs(match.actions)), label="plan  ")
        screen.say()
    return [step.reason for step in steps[:1]]


def _tell_decisions(match: Match, screen: Screen) -> list[str]:
    shown = []
    for step in match:
        if story := f"{step.reason} {step.event}".strip():
            screen.say(story, label=_label(step))
            shown.append(step.reason)
    if match.actions:
        screen.say()
    return shown


def _tell_events(match: Match, screen: Screen) -> list[str]:
    shown = []
    events = 0
    reason = ""
    for step in match:
        reason = step.reason or reason
        events += bool(step.event)
        if step.event and events <= _MOST_EVENTS:
            story = step.event if reason == SCRIPTED else f"{reason} {step.event}"
            screen.say(story.strip(), label=_label(step))
            shown.append(reason)
    if events > _MOST_EVENTS:
        screen.say(f"... and {events - _MOST_EVENTS} more; --steps shows every step.")
    if events:
        screen.say()
    return shown


def tell_every_step(match: Match, screen: Screen) -> None:
    _introduce(match, screen)
    screen.say(f"senses {match.game.describe_percept(match.world.percept)}", label="start     ")
    screen.pictures(match.game.draw(match.world, match.agent.beliefs()))
    reasons = []
    for step in match:
        reasons.append(step.reason)
        screen.say()
        senses = match.game.describe_percept(step.percept)
        screen.say(f"{step.action}, senses {senses}", label=_label(step))
        for note in (step.reason, step.event):
            if note and note != SCRIPTED:
                screen.say(note, label=" " * len(_label(step)))
        screen.pictures(match.game.draw(match.world, match.agent.beliefs()))
    _summarise(match, screen, reasons)


def _introduce(match: Match, screen: Screen) -> None:
    player = f"agent {match.agent_name}" if match.script is None else "scripted"
    seed = "" if match.seed is None else f", seed {match.seed}"
    nth = f", try {match.try_number}" * (match.try_number > 1)
    screen.say(f"{match.game.title}: {match.scenario.name} ({player}{seed}{nth})", style="bold")
    if match.scenario.description:
        screen.say(match.scenario.description)
    screen.say()


def _summarise(match: Match, screen: Screen, reasons: list[str]) -> None:
    report = match.timed_report()
    labels = {}
    if match.earlier_scores:
        labels["score"] = "mean score"
        report["try_scores"] = ", ".join(map(str, report["try_scores"]))
    rows = [
        (labels.get(key, key.replace("_", " ")), plain(value))
        for key, value in report.items()
        if key not in _NOT_IN_SUMMARY
    ]
    if report["reason"]:
        rows.append(("why it stopped", report["reason"]))
    screen.say()
    screen.table(rows)
    if match.agent_name in match.game.agents:  # What an outside agent assumes is not known.
        assumption = reasons_assume(match.world, [*reasons, report["reason"]])
        if assumption:
            screen.say()
            screen.say(assumption)


def _label(step: Step) -> str:
    return f"step {step.number:<4} "
