"""An agent whose moves were chosen by someone else."""

from collections import deque
from collections.abc import Iterable, Sequence
from functools import cached_property

from pywumpus.core.agent import Agent, Beliefs, Percept, Rules
from pywumpus.core.game import Game, Reasoner, World
from pywumpus.core.picture import Picture
from pywumpus.core.referee import PlanJudge


class Follower(Agent):
    """Repeats given decisions. It reasons only when asked, so that skipping ahead is cheap."""

    def __init__(self, game: Game, decisions: Iterable[tuple[str, str]] = ()) -> None:
        self._game = game
        self._decisions = deque(decisions)  # Each an action and its reason.
        self._unread: deque[tuple[str, Percept]] = deque()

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
        return self.reasoner().beliefs() if has_secrets(self._game) else None

    def pictures(self, world: World, is_revealed: bool) -> Sequence[Picture]:
        """Draw the agent's map. Alone, it gives away neither the world's size nor its north."""
        if is_revealed or not has_secrets(self._game):
            return world.draw(self.beliefs())
        return [self.reasoner().draw()]

    def reasoner(self) -> Reasoner:
        while self._unread:
            self._reasoner.observe(*self._unread.popleft())
        return self._reasoner

    @cached_property
    def _reasoner(self) -> Reasoner:
        return self._game.reasoner(*self._opening)


def has_secrets(game: Game) -> bool:
    """Tell whether the agent knows less than the whole world."""
    return not isinstance(game, PlanJudge)
