"""A history in a custom cave as claims and facts. This is bookkeeping, and deduces nothing."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from pywumpus.caves.grid import DIRECTIONS, EAST, ORIGIN, Cell, Pose
from pywumpus.caves.percepts import BLANKS, read_switch
from pywumpus.caves.vocabulary import BUMP, CLIMB, FORWARD, GLITTER, PICKUP, SCREAM, SHOOT, TURNS
from pywumpus.core.agent import Percept, Rules
from pywumpus.core.errors import Contradiction, InputError, quote, unknown
from pywumpus.core.wording import join, name
from pywumpus.custom.board import EVENTS, HARM, SENSED, Claim, GroundBoard, board_for, loosely
from pywumpus.custom.rules import Setting
from pywumpus.logic.solver import Atom, RawTerm


def read_percept(value: object) -> dict[str, bool]:
    """Read a mapping to booleans, or a list of what is on. The cave's file gives the names."""
    if isinstance(value, Mapping):
        return {str(key): read_switch(state) for key, state in value.items()}
    if isinstance(value, str):
        value = re.findall(r"[^\s,\[\]]+", value)
    if not isinstance(value, list | tuple | set | frozenset | None):
        raise InputError(f"{quote(value)} is not a percept", "List the indicators that are on.")
    words: list[str] = []
    for piece in map(str, value or ()):  # A list is cut at every comma, even in `near(1,2)`.
        is_cut = words and words[-1].count("(") > words[-1].count(")")
        words.append(f"{words.pop()},{piece}" if is_cut else piece)
    return dict.fromkeys(words, True)


def find_term(noun: str, word: str, terms: Collection[str]) -> str:
    """Return the kind or the indicator that `word` stands for.

    Quotes and letter case may differ from the cave file's, as long as only one term fits.
    """
    if word in terms:
        return word
    matches = [term for term in terms if loosely(term) == loosely(word)]
    if not matches:
        raise unknown(noun, word, terms)
    same_case = [term for term in matches if _bare(term) == _bare(word)]
    matches = same_case or matches
    if len(matches) > 1:
        cause = f"the {noun} {quote(word)} could be {join(sorted(matches), 'or')}"
        raise InputError(cause, "Write it as the cave file does.")
    return matches[0]


def _bare(term: str) -> str:
    return re.sub(r'[\s"]', "", term)


class Shot(NamedTuple):
    """When an arrow was fired, and from where."""

    step: int
    pose: Pose


class AgentState(NamedTuple):
    """Where the agent is after a step, and what it has fired."""

    step: int
    pose: Pose
    shots: tuple[Shot, ...] = ()
    glitters: bool = False
    has_left: bool = False


class CustomStep(NamedTuple):
    """One step, before it is accepted."""

    state: AgentState
    claims: list[Claim]
    empties: bool


class CustomHistory:
    """One game, as its agent went through it."""

    def __init__(self, rules: Rules) -> None:
        self.setting, self._arrows = Setting.of(rules), int(rules["arrows"])
        self.state = AgentState(-1, Pose(self.setting.start, EAST))
        self.observations: dict[Claim, int] = {}  # Each with the first step that made it.
        self.visited: set[Cell] = set()
        self.emptied: dict[Cell, int] = {}  # Each with the number of shots before that.
        self._board: GroundBoard = board_for(self.setting, ())
        self._indicators = [*self._board.indicators, *EVENTS]
        self._blanks = set(BLANKS).difference(map(loosely, self._indicators))

    @property
    def arrows(self) -> int:
        return self._arrows - len(self.state.shots)

    def read(self, action: str | None, percept: Percept) -> CustomStep:
        """Return what a step says. `action` is None for the first percept."""
        on = self._indicators_on(percept)
        before, pose, shots = self.state, self.state.pose, self.state.shots
        step, is_blocked = before.step + 1, not self.setting.has(pose.ahead())
        if before.has_left:
            raise Contradiction(step, "the agent has climbed out, so the game is over")
        if action == FORWARD and not is_blocked:
            pose = pose.forward()
        elif action in TURNS:
            pose = pose.turned(TURNS[action])
        elif action == SHOOT and self.arrows:
            shots = (*shots, Shot(step, pose))
        cell, fired = pose.cell, str(len(shots))
        empties = action == PICKUP and before.glitters
        is_empty = empties or cell in self.emptied
        for is_wrong, why in (
            ((BUMP in on) != (action == FORWARD and is_blocked), "a bump is felt just at the edge"),
            (SCREAM in on and shots is before.shots, "there is a scream, but no arrow was fired"),
            (GLITTER in on and is_empty, f"{name(cell)} glitters, but its prizes were taken"),
        ):
            if is_wrong:
                raise Contradiction(step, why)
        signs = sorted({*self._board.at(SENSED, cell), *on} - {*EVENTS})
        claims = [
            Claim(HARM, cell, fired, False),
            *(Claim(SENSED, cell, s, s in on) for s in signs),
        ]
        claims += [Claim(GLITTER, cell, fired, GLITTER in on)] * (not is_empty)
        claims += [Claim(SCREAM, ORIGIN, fired, SCREAM in on)] * (shots is not before.shots)
        has_left = action == CLIMB and cell == self.setting.start
        state = AgentState(step, pose, shots, GLITTER in on, has_left)
        return CustomStep(state, [c for c in claims if c not in self.observations], empties)

    def record(self, move: CustomStep) -> None:
        self.state, cell = move.state, move.state.pose.cell
        self.observations |= dict.fromkeys(move.claims, move.state.step)
        self.visited.add(cell)
        if move.empties:
            self.emptied[cell] = len(move.state.shots)

    def shot_facts(self, state: AgentState) -> tuple[Atom, ...]:
        """Return the facts for which a board is ground: shots, and prizes out of their way."""
        shots = enumerate((shot.pose for shot in state.shots), 1)
        return (
            *(("__shot", n, cell, DIRECTIONS[facing]) for n, (cell, facing) in shots),
            *(("__emptied", c, n) for c, n in self.emptied.items() if n < len(state.shots)),
        )

    def facts(self) -> list[Atom]:
        emptied = (("__emptied", cell, shots) for cell, shots in self.emptied.items())
        shot_facts = dict.fromkeys([*self.shot_facts(self.state), *emptied])
        board = ("size", *self.setting.size), ("start", self.setting.start)
        return [*board, *shot_facts, *self._observed()]

    def _observed(self) -> Iterator[Atom]:
        for predicate, (x, y), term, holds in self.observations:
            arguments = {SENSED: f"{term},({x},{y})", SCREAM: term}.get(predicate)
            observed = f"{predicate}({arguments or f'({x},{y}),{term}'})"
            yield "__on" if holds else "__off", RawTerm(observed)

    def _indicators_on(self, percept: Percept) -> set[str]:
        """Only the file's own text for a term goes further, so a percept cannot state a rule."""
        on, off = set(), set()
        for word, is_on in percept.items():
            if word.lower() in self._blanks:
                continue
            if is_on:
                on.add(find_term("indicator", word, self._indicators))
            else:
                with suppress(InputError):  # That an unknown indicator is off says nothing.
                    off.add(find_term("indicator", word, self._indicators))
        if on & off:
            cause = f"the indicator {min(on & off)} is given twice"
            raise InputError(cause, "Keep one of the two.")
        return on
