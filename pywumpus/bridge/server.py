"""The Python end of `bridge.pl`: our agent, for a driver that calls the lab's terms.

Real drivers bend the lab's rules. The agent allows for these departures:

- No `reborn`: it starts reborn, and again when consulted again. A stench after the kill, on a new
  map, begins a new game.
- No first `reposition`: it learns the origin's indicators from a turn, a pickup or a shot there,
  or on returning. Until then it assumes nothing of them, and `explore` gives a turn or the way
  back.
- A portal told by `move`, by `reposition`, or by both in either order: it repositions once.
- Glitter left on after `pickup`, or Stench after the kill: it takes that for off.
- A bump with all else off, or with the wall's indicators: it keeps what it sensed in its cell.
- `move(A, [])` for a death, or `move(none, L)`: it ignores that.
"""

import sys
from collections.abc import Iterator, Sequence

from pywumpus.caves.grid import ORIGIN, Cell, Pose
from pywumpus.caves.percepts import map_terms
from pywumpus.caves.planner import route
from pywumpus.caves.vocabulary import (
    BUMP,
    CONFOUNDED,
    FORWARD,
    GLITTER,
    LEFT,
    PICKUP,
    SCREAM,
    SHOOT,
    STENCH,
)
from pywumpus.caves.wumpus2.game import GAME
from pywumpus.caves.wumpus2.lab import LabAgent
from pywumpus.core.errors import Contradiction, InputError, PywumpusError
from pywumpus.outside.prolog import facts_reply, read_request, refused, serve

Indicators = frozenset[str]

# The requests, with the least number of arguments of each.
_CALLS = {"reborn": 0, "reposition": 0, "move": 1, "explore": 0, "accepts": 0}

_CAVE = GAME.cave
_LASTING = frozenset(_CAVE.lasting)
_HAZARDS = ("wumpus", _CAVE.trap_term)


class LenientAgent:
    """Corrects each percept to the lab's rules, and passes it on to a `LabAgent`.

    A driver that sends no first percept may walk the agent off an origin of which nothing is
    known. Until it is back there, the map that `LabAgent` keeps starts one cell to the north.
    """

    def __init__(self, shoots: bool = True) -> None:
        self._shoots = shoots
        self.reborn()

    def reborn(self) -> None:
        self._lab = LabAgent()
        self._begin(None)

    def reposition(self, percept: Sequence[str]) -> None:
        self._arrive(_indicators_on(percept) & _LASTING)

    @staticmethod
    def is_portal(action: str, percept: Sequence[str]) -> bool:
        on = _indicators_on(percept)
        return GAME.read_action(action) == FORWARD and CONFOUNDED in on and BUMP not in on

    def move(self, action: str, percept: Sequence[str]) -> None:
        """Take in any step but one into a portal."""
        action = GAME.read_action(action)
        on = _indicators_on(percept)
        walks = action == FORWARD and BUMP not in on
        if self._first is None:
            # The indicators that come with a bump cannot be trusted.
            if action == FORWARD and not walks:
                self._early_bump = True
                return
            has_bumped = self._early_bump
            self._arrive(on & _LASTING, shift=1 if walks else 0)
            if walks:
                return
            if has_bumped:
                self.move(FORWARD, [BUMP])
        step = action, self._corrected(action, on, walks)
        if self._shift and walks and self._pose().ahead() == ORIGIN:
            self._regain_origin(step)
            return
        try:
            self._lab.move(action, sorted(step[1]))
        except Contradiction:
            if not self._replay(self._first or frozenset(), [*self._steps, step]):
                raise
        self._steps.append(step)

    def explore(self) -> list[str]:
        if self._first is None:
            return [LEFT]  # The only safe way to get a percept.
        # A shot is planned only when nothing is left to do without one.
        if self._shift or (SHOOT in (plan := self._lab.explore()) and not self._shoots):
            return route(self._pose(), self.cells()["visited"], {ORIGIN})[1]
        return plan

    def accepts(self, plan: Sequence[str]) -> bool:
        """Tell whether `explore` holds of a given plan."""
        if self._first is None or self._shift:
            return list(plan) == self.explore()
        if not self._shoots and SHOOT in self._lab.explore() and list(plan) == self.explore():
            return True  # The way home, which comes too early for an agent that would shoot.
        return self._lab.explore(plan)

    def current(self) -> tuple[int, int, str]:
        x, y, facing = self._lab.current()
        return x, y + self._shift, facing

    def hasarrow(self) -> bool:
        return self._lab.hasarrow()

    def cells(self) -> dict[str, set[Cell]]:
        """Return the cells of which each map term holds, in the driver's coordinates."""
        terms = {
            term: {(x, y + self._shift) for x, y in getattr(self._lab, term)()}
            for term in map_terms(_CAVE)
        }
        for term in ("visited", "safe"):
            terms[term].add(ORIGIN)
        for term in _HAZARDS:
            terms[term].discard(ORIGIN)
        if self._early_bump:
            terms["wall"].add(self._pose().ahead())
        return terms

    def _begin(self, first: Indicators | None, shift: int = 0) -> None:
        """Forget what was noted about the previous map."""
        self._first = first  # The map's first percept, or None until one has come.
        self._shift = shift  # 1 while the lab's map starts a cell north of the origin, else 0.
        self._steps: list[tuple[str, Indicators]] = []
        self._emptied: set[Cell] = set()  # The cells where it has picked up.
        self._has_killed = False
        self._early_bump = False  # Whether it bumped before it had a first percept.

    def _arrive(self, first: Indicators, shift: int = 0) -> None:
        """Start a new map with its first percept."""
        try:
            self._lab.reposition(sorted(first))
        except Contradiction:  # A stench after the kill: this is a new game, without reborn.
            self._replay(first, [])
        self._begin(first, shift)

    def _pose(self) -> Pose:
        x, y, facing = self.current()
        return Pose((x, y), _CAVE.facings.index(facing))

    def _corrected(self, action: str, on: Indicators, walks: bool) -> Indicators:
        """Return the percept that the lab prescribes. Only a move can change a cell's signs."""
        pose = self._pose()
        cell = pose.ahead() if walks else pose.cell
        if walks:
            signs = set(on & _LASTING)
        else:
            x, y, _ = self._lab.current()
            signs = {sign for sign in _LASTING if getattr(self._lab, sign)(x, y)}
        if action == FORWARD and not walks:
            signs.add(BUMP)
        if action == SHOOT and SCREAM in on and not self._has_killed:
            self._has_killed = True
            signs.add(SCREAM)
        if action == PICKUP:
            self._emptied.add(cell)
        if self._has_killed:
            signs.discard(STENCH)
        if cell in self._emptied:
            signs.discard(GLITTER)
        return frozenset(signs)

    def _regain_origin(self, step: tuple[str, Indicators]) -> None:
        """Replay the whole history from the origin, now that its percept is known."""
        steps = [(FORWARD, self._first or frozenset()), *self._steps, step]
        first = step[1]
        if not self._replay(first, steps):
            first |= {STENCH}  # A kill on the way may have ended one.
            if not self._replay(first, steps):
                raise Contradiction(len(steps), "no world fits the percept at the origin")
        self._first = first
        self._steps = steps
        self._shift = 0

    def _replay(self, first: Indicators, steps: Sequence[tuple[str, Indicators]]) -> bool:
        """Replay this map as the first of a new game. Keep that, and say so, if a world fits."""
        lab = LabAgent()
        try:
            lab.reposition(sorted(first))
            for action, on in steps:
                lab.move(action, sorted(on))
        except Contradiction:
            return False
        self._lab = lab
        return True


def _indicators_on(percept: Sequence[str]) -> Indicators:
    return frozenset(word for word, on in GAME.read_percept(list(percept)).items() if on)


class BridgeServer:
    """Answers each request with a Prolog term."""

    def __init__(self, shoots: bool = True) -> None:
        self._agent = LenientAgent(shoots)
        self._is_lost = False  # Whether there has been a percept that no world fits.
        self._warning = ""

    def reply(self, line: str | None) -> str:
        """Answer one line; None stands for one that was too long."""
        try:
            call, words = read_request(line, _CALLS)
            if call in ("reborn", "reposition"):
                self._reset(words if call == "reposition" else None)
                return facts_reply(self._facts())
            self._warn()
            if call == "move":
                self._move(words[0], words[1:])
                return facts_reply(self._facts())
            if call == "explore":
                return f"plan([{','.join(() if self._is_lost else self._agent.explore())}])"
            return "yes" if self._accepts(words) else "no"
        except PywumpusError as error:
            return refused(error)

    def _reset(self, percept: Sequence[str] | None) -> None:
        if percept is None:
            self._agent.reborn()
        else:
            self._agent.reposition(percept)
        self._is_lost = False
        self._warning = ""

    def _move(self, action: str, percept: Sequence[str]) -> None:
        # Drivers send no percept for a death, and `none` just to print the map again.
        if not percept or action == "none":
            return
        if self._agent.is_portal(action, percept):
            self._reset(percept)
        elif not self._is_lost:
            try:
                self._agent.move(action, percept)
            except Contradiction as error:
                # The warning waits for the next call: a reset would show it was a fatal step.
                self._is_lost = True
                self._warning = error.cause

    def _accepts(self, plan: Sequence[str]) -> bool:
        try:
            return not plan if self._is_lost else self._agent.accepts(plan)
        except InputError:  # A list of anything but actions is no plan.
            return False

    def _warn(self) -> None:
        if self._warning:
            advice = "The agent stands still until the next reposition or reborn."
            print(f"pywumpus: {self._warning}. {advice}", file=sys.stderr, flush=True)
        self._warning = ""

    def _facts(self) -> Iterator[str]:
        x, y, facing = self._agent.current()
        yield f"current({x},{y},{facing})"
        if self._agent.hasarrow():
            yield "hasarrow"
        for term, cells in self._agent.cells().items():
            yield from (f"{term}({x},{y})" for x, y in sorted(cells))


if __name__ == "__main__":
    serve(BridgeServer(shoots="never" not in sys.argv[1:]).reply)
