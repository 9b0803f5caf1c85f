"""Histories: what an agent did and sensed, written by hand or taken from a trace."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from pywumpus.core.agent import Percept, Rules
from pywumpus.core.document import Document
from pywumpus.core.errors import InputError, PywumpusError
from pywumpus.core.game import DIED, Game, Reasoner
from pywumpus.core.limits import MAX_HISTORY_STEPS
from pywumpus.core.schema import FORMAT_VERSION, Section, Version, validate, whole_number
from pywumpus.core.text import read_text
from pywumpus.core.yaml_io import parse_yaml
from pywumpus.files.kinds import HISTORY, insist_on
from pywumpus.files.locate import bundled_histories, game_of, locate
from pywumpus.files.traces import Trace, is_trace, parse_trace


class _Keys(Section):
    version: Version = FORMAT_VERSION
    game: str
    description: str = ""
    rules: dict[str, Any] | None = None
    start: Any = None
    steps: tuple[Any, ...] = ()


class Entry(NamedTuple):
    action: str | None  # None for the first percept.
    percept: Percept
    line: int | None


@dataclass(frozen=True)
class History:
    source: str
    game: Game
    description: str
    rules: Rules
    entries: Sequence[Entry]  # Entry N is step N.
    is_fatal: bool = False  # Whether one more step followed, which the agent never sensed.

    def reasoner(self, step: int | None = None) -> Reasoner:
        """Return a reasoner that has followed the history to `step`, or to its end."""
        whole_number("step", step)
        last = len(self.entries) - 1
        if step is not None and not 0 <= step <= last:
            death = f"The agent died at step {last + 1}, and never sensed it. " * self.is_fatal
            remedy = f"{death}Choose a step from 0 to {last}."
            raise InputError(f"there is no step {step}", remedy, source=self.source)
        entry, *later = self.entries[: (last if step is None else step) + 1]
        try:
            reasoner = self.game.reasoner(entry.percept, self.rules)
            for entry in later:
                reasoner.observe(str(entry.action), entry.percept)
        except PywumpusError as error:
            error.locate(self.source, entry.line)
            raise
        return reasoner


def load_history(wanted: str | Path) -> History:
    """Return the history or trace at a path, or the bundled history of that name."""
    path = locate(wanted, "history", bundled_histories())
    text = read_text(path)
    if is_trace(text):
        return history_of_trace(parse_trace(text, str(path)))
    return read_history(parse_yaml(text, str(path)))


def read_history(document: Document) -> History:
    game = game_of(document)
    insist_on(HISTORY, document, game)
    keys = validate(_Keys, document)
    if len(keys.steps) > MAX_HISTORY_STEPS:
        cause = f"the history has over {MAX_HISTORY_STEPS:,} steps"
        raise document.error(("steps", MAX_HISTORY_STEPS), cause, "Shorten it.")
    if "start" not in document.data:
        raise document.error((), "'start' is missing", "Give the first percept, as 'start: [...]'.")
    with document.blaming("start"):
        entries = [Entry(None, game.read_percept(keys.start), document.line(("start",)))]
    for index, step in enumerate(keys.steps):
        with document.blaming("steps", index):
            action, percept = _read_step(game, step)
        entries.append(Entry(action, percept, document.line(("steps", index))))
    with document.blaming("rules"):
        rules = game.read_rules(document.section("rules"))
    return History(document.source, game, " ".join(keys.description.split()), rules, entries)


def history_of_trace(trace: Trace) -> History:
    is_fatal = trace.outcome == DIED
    steps = trace.steps[:-1] if is_fatal else trace.steps
    entries = [Entry(None, trace.percept, trace.line)]
    entries += [Entry(step.action, step.percept, step.line) for step in steps]
    return History(trace.source, trace.game, "", trace.rules, entries, is_fatal)


def _read_step(game: Game, step: object) -> tuple[str, Percept]:
    if isinstance(step, str) and ":" in step:
        raise InputError("the colon after this action needs a space", "Write 'action: [percept]'.")
    if isinstance(step, str):
        step = {step: None}
    if not isinstance(step, dict) or len(step) != 1:
        remedy = "Write each on a line of its own, as '- action: [percept]'."
        raise InputError("a step is one action and its percept", remedy)
    ((action, percept),) = step.items()
    return game.read_action(action), game.read_percept(percept)
