"""The reasoner for a cave: follows a history, and keeps what survives a portal."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from pywumpus.caves.drawing import draw_beliefs
from pywumpus.caves.explaining.clashes import check_form, contradiction
from pywumpus.caves.grid import Cell, Pose
from pywumpus.caves.odds.report import probabilities
from pywumpus.caves.percepts import read_percept
from pywumpus.caves.reasoning.bounded import BoundedFrame
from pywumpus.caves.reasoning.counting import CountingFrame
from pywumpus.caves.reasoning.frame import Frame
from pywumpus.caves.reasoning.observation import PICKED, TELEPORTED, Observation
from pywumpus.caves.reasoning.premises import Premises
from pywumpus.caves.reasoning.slicing import SlicedFrame
from pywumpus.caves.reasoning.trail import shot_observations
from pywumpus.caves.reasoning.verdict import TRAP, WUMPUS, Verdict
from pywumpus.caves.spans import read_span
from pywumpus.caves.vocabulary import CLIMB, CONFOUNDED, GLITTER, SCREAM, SHOOT, Cave
from pywumpus.core.agent import Beliefs, Percept, Rules
from pywumpus.core.cells import listed
from pywumpus.core.errors import InputError, unknown
from pywumpus.core.facts import Atom
from pywumpus.core.game import Reasoner
from pywumpus.core.limits import MAX_SIDE
from pywumpus.core.picture import Picture


def quick_frame(cave: Cave, premises: Premises) -> Frame:
    if cave.has_sides:
        return BoundedFrame(cave, premises)
    return (SlicedFrame if premises.trap_count is None else CountingFrame)(cave, premises)


class CaveReasoner(Reasoner):
    def __init__(
        self,
        cave: Cave,
        percept: Percept,
        rules: Rules,
        frame_type: Callable[[Cave, Premises], Frame] = quick_frame,
    ) -> None:
        self.cave = cave
        self.rules = rules
        self.encodings = cave.encodings
        self.step = 0
        self.has_arrow = cave.weapon_sign is None
        self.has_fired = False
        self.has_left = False
        self.killed_at: int | None = None
        self.coins_taken = 0
        self._coin_left_behind = False  # In an earlier frame.
        self._frame_type = frame_type
        self._enter(self._new_frame(0, percept))

    @property
    def pose(self) -> Pose:
        return self.trail.pose

    @property
    def sliced_frame(self) -> SlicedFrame:
        assert isinstance(self.frame, SlicedFrame)  # Only tests ask for the reference frame.
        return self.frame

    @property
    def coins_due(self) -> int | None:
        """How many coins are still to be collected, if the agent was told their number."""
        told: int | None = self.rules.get("coins")
        return None if told is None else told - self.coins_taken

    @property
    def coins_remain(self) -> bool:
        if self.coins_due is not None:
            return self.coins_due > 0
        return self._coin_left_behind or bool(self.trail.lying[GLITTER])

    def observe(self, action: str, percept: Percept) -> None:
        if action not in self.cave.actions:
            raise unknown("action", action, self.cave.actions)
        if self.has_left:
            raise InputError("the game is over: the agent has climbed out", "Start a new one.")
        step = self.step + 1
        on = _indicators_on(self.cave, *percept.items())
        check_form(step, action, on)
        if CONFOUNDED in on:
            _judge(self.frame, [Observation(step, TELEPORTED, self.pose.ahead())])
            self.reposition(percept, step)
            return
        news = _advance(self.frame, step, action, on, self.has_arrow)
        self.step = step
        if action == SHOOT and self.has_arrow:
            self.has_arrow, self.has_fired = False, True
        if SCREAM in on:
            self.killed_at = step
        if action == CLIMB:
            self.has_left = self.pose.cell == self.cave.start.cell
        taken = news[0].indicator if news and news[0].kind == PICKED else ""
        if taken == self.cave.weapon_sign:
            self.has_arrow = True
        elif taken == GLITTER:
            self.coins_taken += 1
            self._coin_left_behind = False  # For all that the agent remembers, this was the one.

    def reposition(self, percept: Percept, step: int) -> None:
        """Forget every step and percept, as a portal makes the agent do."""
        frame = self._new_frame(step, percept)
        self.step, self._coin_left_behind = step, self.coins_remain
        self._enter(frame)

    def ground_opened_by(self, pose: Pose, hit: bool) -> set[Cell] | None:
        """Return the cells that a shot from `pose` would make safe; None if it cannot go so."""
        verdicts = self.frame.judge(shot_observations(self.step + 1, pose, hit))
        if verdicts is None:
            return None
        safe = {cell for verdict in verdicts for cell in verdict.place(verdict.safe)}
        return {cell for cell in safe if cell not in self.knowledge.safe} - self.knowledge.wall

    def beliefs(self) -> Beliefs:
        cave, knowledge = self.cave, self.knowledge
        return {
            "position": list(self.pose.cell),
            "facing": cave.facings[self.pose.facing],
            "has_arrow": self.has_arrow,
            "wumpus_alive": self.killed_at is None,
            **(
                {"has_gold": self.coins_taken > 0}
                if cave.has_sides
                else {"coins_remain": self.coins_remain}
            ),
            "visited": listed(self.trail.visited),
            "safe": listed(knowledge.safe),
            "wall": listed(knowledge.wall),
            "wumpus": listed(knowledge.possible(WUMPUS)),
            cave.trap_term: listed(knowledge.possible(TRAP)),
            "stench": listed(knowledge.stench),
            cave.trap_sign: listed(knowledge.trap_sign),
            **{thing: listed(cells) for thing, cells in self.trail.lying.items()},
            "certain_wumpus": listed(knowledge.certain(WUMPUS)),
            f"certain_{cave.trap_term}": listed(knowledge.certain(TRAP)),
        }

    def full_beliefs(self) -> Beliefs:
        """Return the beliefs with the probability of each hazard, which takes longer."""
        return self.beliefs() | {"probabilities": probabilities(self.sliced_frame, self.rules)}

    def facts(self) -> Sequence[Atom]:
        return self.frame.facts()

    def draw(self) -> Picture:
        return draw_beliefs(self.cave, self.beliefs())

    def _new_frame(self, step: int, percept: Percept) -> Frame:
        on = _indicators_on(self.cave, *percept.items())
        check_form(step, None, on)
        rules = self.rules
        size = *read_span(rules.get("width")), *read_span(rules.get("height"))
        premises = Premises(self.killed_at, rules.get(f"{self.cave.trap}s"), self.coins_due, *size)
        frame = self._frame_type(self.cave, premises)
        _advance(frame, step, None, on, self.has_arrow)
        return frame

    def _enter(self, frame: Frame) -> None:
        self.frame, self.trail, self.knowledge = frame, frame.trail, frame.knowledge


def _advance(
    frame: Frame, step: int, action: str | None, on: frozenset[str], armed: bool
) -> list[Observation]:
    pose, news = frame.trail.read(step, action, on, armed)
    if news and frame.trail.outline.longer_side_with(pose.cell) > MAX_SIDE:
        cause = f"at step {step} the agent has crossed more than {MAX_SIDE:,} cells"
        raise InputError(cause, "No cave is that large: look for a missing bump.")
    verdicts = _judge(frame, news) if news else ()
    frame.trail.record(pose, on, news)
    if news:
        frame.learn(news, verdicts)
    return news


def _judge(frame: Frame, news: Sequence[Observation]) -> Sequence[Verdict]:
    verdicts = frame.judge(news)
    if verdicts is None:
        raise contradiction(frame, news)
    return verdicts


@lru_cache(maxsize=256)
def _indicators_on(cave: Cave, *percept: tuple[str, Any]) -> frozenset[str]:
    return frozenset(word for word, on in read_percept(cave, dict(percept)).items() if on)
