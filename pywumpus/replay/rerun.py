"""Playing a trace again, which restores all that it does not store."""

import io
import json
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from pywumpus.core.added_rules import ADDED_RULES
from pywumpus.core.agent import Agent, Beliefs, Percept, Rules
from pywumpus.core.errors import Contradiction, InputError, quote
from pywumpus.core.game import AnyGame
from pywumpus.core.picture import Picture
from pywumpus.core.reasoner import Reasoner
from pywumpus.core.referee import Match, Result
from pywumpus.core.regret import Review
from pywumpus.core.world import Step, World
from pywumpus.files.histories import history_of_trace
from pywumpus.files.traces import Trace, TraceWriter, parse_trace


class Follower(Agent):
    """Repeats given decisions. It reasons only when asked, so that skipping ahead is cheap."""

    def __init__(
        self, game: AnyGame, decisions: Iterable[tuple[str, str]] = (), why_no_beliefs: str = ""
    ) -> None:
        self._game = game
        self._decisions = deque(decisions)  # Each an action and its reason.
        self._unread: deque[tuple[str, Percept]] = deque()
        self.why_no_beliefs = why_no_beliefs

    def start(self, game: str, percept: Percept, rules: Rules, seed: int) -> None:
        self._opening = percept, rules

    def decide(self) -> str | None:
        action, self.reason = self._decisions[0] if self._decisions else (None, "")
        return action

    def observe(self, action: str, percept: Percept) -> None:
        self._unread.append((action, percept))
        if self._decisions:
            self._decisions.popleft()

    def beliefs(self) -> Beliefs | None:
        if self.why_no_beliefs or not self._game.has_secrets:
            return None
        return self.reasoner().beliefs()

    def pictures(self, world: World, is_revealed: bool) -> Sequence[Picture]:
        """Draw the agent's map. Alone, it gives away neither the world's size nor its north."""
        if is_revealed or self.why_no_beliefs or not self._game.has_secrets:
            return self._game.draw(world, self.beliefs())
        return self.reasoner().draw()

    def reasoner(self) -> Reasoner:
        while self._unread:
            self._reasoner.observe(*self._unread.popleft())
        return self._reasoner

    @cached_property
    def _reasoner(self) -> Reasoner:
        reasoner: Reasoner = self._game.reasoner(*self._opening)
        return reasoner


class Rerun(Match):
    """The recorded actions in the recorded world. Refuses a trace that the world belies."""

    def __init__(self, trace: Trace, why_no_beliefs: str = "") -> None:
        self.trace = trace
        decisions = [(step.action, str(step.record.get("reason", ""))) for step in trace.steps]
        self.follower = Follower(trace.game, decisions, why_no_beliefs)
        super().__init__(trace.scenario(), self.follower, trace.agent, max_steps=len(decisions))
        self._insist_on(trace.percept, trace.line)

    def act(self, action: str, reason: str = "") -> Step:
        recorded = self.trace.steps[len(self.actions)]
        try:
            step = super().act(action, reason)
        except InputError as error:
            raise self._mismatch(error.cause, recorded.line) from None
        self._insist_on(recorded.percept, recorded.line)
        self._insist_on_score(recorded.record.get("score"), recorded.line)
        if step.number == len(self.trace.steps):
            self._insist_on_score(self.trace.result.get(self.game.score_name), None)
        if self.world.outcome and step.number < len(self.trace.steps):
            raise self._mismatch(f"the game ends at step {step.number}", recorded.line)
        return step

    def report(self) -> dict[str, Any]:
        """Return the recorded result, which alone says why the game stopped."""
        recorded = {key: value for key, value in self.trace.result.items() if key.isidentifier()}
        return super().report() | recorded | {"reason": str(recorded.get("reason", ""))}

    def _insist_on(self, recorded: Percept, line: int | None) -> None:
        actual = json.loads(json.dumps(self.world.percept))
        if actual != recorded:
            senses = self.game.describe_percept(actual)
            raise self._mismatch(f"at step {len(self.actions)} the agent senses {senses}", line)

    def _insist_on_score(self, recorded: object, line: int | None) -> None:
        with suppress(ValueError):
            if recorded is None or float(str(recorded)) == self.world.score:
                return
        truth = f"the {self.game.score_name} is {self.world.score}, not {quote(recorded)}"
        raise self._mismatch(f"after step {len(self.actions)} {truth}", line)

    def _mismatch(self, why: str, line: int | None) -> InputError:
        cause = f"the trace does not fit its own world: {why}"
        return InputError(cause, "Record it again.", source=self.trace.source, line=line)


def why_beliefs_are_withheld(trace: Trace) -> str:
    """Return why the reasoner cannot follow the user's rules in a trace, or "" if it can."""
    try:
        if ADDED_RULES in trace.rules:  # A false rule shows only when a percept contradicts it.
            history_of_trace(trace).reasoner()
        else:
            trace.game.reasoner(trace.percept, trace.scenario().world().rules)
    except (InputError, Contradiction) as error:
        return f"Beliefs are withheld: {error}"
    return ""


def trace_of(result: Result) -> Trace:
    """Record a game after the event, so that a game that nobody looks at again costs nothing."""
    if (origin := getattr(result, "origin", None)) is None:
        raise InputError("this result is not one that 'run' gave", "Play the game again.")
    scenario, reasons = origin
    follower = Follower(scenario.game, zip(result.actions, reasons, strict=True))
    match = Match(scenario, follower, result.agent, seed=result.seed, max_steps=len(reasons))
    writer = TraceWriter(match, text := io.StringIO())
    writer.finish()
    trace = parse_trace(text.getvalue(), result.scenario)
    return replace(
        trace, result=trace.result | {"outcome": result.outcome, "reason": result.reason}
    )


def review(trace: Trace) -> Review | None:
    """Return the mistakes in a trace, if the best play in its game is known."""
    try:
        critic = trace.game.critic(trace.scenario().world())
    except InputError:
        return None
    return critic([step.action for step in trace.steps])
