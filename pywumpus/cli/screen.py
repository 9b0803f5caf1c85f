"""Putting text and pictures on standard output. Colour appears only on a terminal."""

import os
import sys
import textwrap
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from pywumpus.core.scene import Picture, Span
from pywumpus.core.text import printable
from pywumpus.core.wording import plain, text_table
from pywumpus.core.world import Step
from pywumpus.engine.priors import reasons_assume
from pywumpus.engine.referee import SCRIPTED, Match
from pywumpus.engine.scenario import runs

Line = Sequence[Span]

_GAP = 5
_WIDTH_OFF_TERMINAL = 100  # Fixed, so that saved output does not depend on a window.


class Screen:
    """Standard output, for paragraphs, tables and pictures."""

    def __init__(self) -> None:
        self._console, self._width = None, _WIDTH_OFF_TERMINAL
        if sys.stdout.isatty() or os.environ.get("FORCE_COLOR"):
            from rich.console import Console  # A tenth of start-up, which a script need not pay.

            self._console = Console(soft_wrap=True)
            self._width = self._console.width

    def say(self, text: str = "", *, label: str = "", style: str = "") -> None:
        """Print a paragraph, wrapped and hanging from its label."""
        width = max(20, self._width - len(label))
        lines = textwrap.wrap(printable(text), width, break_on_hyphens=False)
        for index, line in enumerate(lines or [""]):
            self._print([(" " * len(label) if index else label, "bold"), (line, style)])

    def table(self, rows: Sequence[tuple[str, str]], indent: str = "") -> None:
        width = max((len(label) for label, _ in rows), default=0)
        for label, text in rows:
            self.say(text, label=f"{indent}{label:<{width}}  ")

    def columns(self, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        heading, *lines = text_table([headings, *rows], gap=_GAP)
        self._print([(heading, "bold")])
        for line in lines:
            self._print([(line, "")])

    def pictures(self, pictures: Sequence[Picture]) -> None:
        """Print pictures side by side if they fit, and otherwise one above the other."""
        columns: list[list[Line]] = [[[(each.title, "bold")], *each.rows] for each in pictures]
        widths = [max(map(_length, column)) + _GAP for column in columns]
        if sum(widths) - _GAP <= self._width:
            for parts in zip_longest(*columns, fillvalue=()):
                gaps = (" " * (w - _length(part)) for part, w in zip(parts, widths, strict=True))
                self._print(
                    [s for p, gap in zip(parts, gaps, strict=True) for s in (*p, (gap, ""))]
                )
        else:
            for line in [line for column in columns for line in ((), *column)][1:]:
                self._print(line)
        keys = {meaning: span for picture in pictures for span, meaning in picture.legend}
        if keys:
            self.say()
            self._flow([span, (f" {meaning}   ", "")] for meaning, span in keys.items())

    def _flow(self, items: Iterable[Line]) -> None:
        line: list[Span] = []
        for item in items:
            if line and _length(line) + _length(item) > self._width:
                self._print(line)
                line = []
            line += item
        self._print(line)

    def _print(self, line: Line) -> None:
        if self._console is None:
            print("".join(text for text, _ in line).rstrip(), flush=True)
            return
        from rich.text import Text

        text = Text.assemble(*line)  # Rich would read "[pit]" in a plain string as markup.
        text.rstrip()
        self._console.print(text)


def _length(line: Line) -> int:
    return sum(len(text) for text, _ in line)


# Telling a game on the screen as it is played.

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
