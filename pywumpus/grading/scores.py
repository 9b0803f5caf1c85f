"""Marks for play in random worlds: by the mean score, or by the mean regret."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from heapq import nlargest
from math import floor
from statistics import fmean
from typing import Generic, NamedTuple, TypeVar

from pywumpus.agents.limits import LOAD, TIMEOUT, AgentFailure
from pywumpus.agents.outside import OutsideAgent, OutsideMatch
from pywumpus.core.agent import Agent
from pywumpus.core.grading import Area, Mark
from pywumpus.core.referee import Match
from pywumpus.core.regret import COSTLY, REGRET
from pywumpus.core.scenario import Scenario
from pywumpus.core.seeds import stream
from pywumpus.grading.rubric_file import ContestKeys, RegretKeys, ScoreKeys

SCORE = "score"

K = TypeVar("K", bound=ContestKeys)

_MOST_BREAKDOWNS = {LOAD: 1, TIMEOUT: 2}  # The other games are then lost without the wait.
_MISTAKES_SHOWN = 3
_NO_GAME = "No game was completed, which earns no marks."


class Played(NamedTuple):
    """One game of a contest."""

    seed: int
    actions: Sequence[str]
    score: float


class Contest(ABC, Generic[K]):
    """The games in which every agent is measured."""

    measure: str

    def __init__(self, keys: K, scenario: Scenario, seed: int, forfeits: Sequence[str]) -> None:
        self.keys = keys
        self.area = Area(self.measure, f"Mean {self.measure}", keys.weight)
        self._scenario, self._forfeits = scenario, forfeits
        self._seeds = stream(seed, SCORE).sample(range(10**9), keys.worlds)

    @abstractmethod
    def _measure(self, games: Sequence[Played], mark: Mark) -> list[str]:
        """Enter the mean in `mark`, and return any notes on it."""

    @abstractmethod
    def award(self, marks: Sequence[Mark]) -> list[str]:
        """Enter the marks for the means of a whole class, and return the reason for each."""

    def play(self, make: Callable[[], Agent]) -> tuple[Mark, list[str]]:
        """Return the measures, for `award` to mark, and a note on each kind of breakdown."""
        agent, games = make(), []
        kinds: Counter[str] = Counter()
        notes: dict[str, str] = {}
        for seed in self._seeds:
            match: Match | None = None
            kind = next((k for k, most in _MOST_BREAKDOWNS.items() if kinds[k] >= most), None)
            try:
                if kind is None:
                    steps = self.keys.max_steps
                    match = OutsideMatch(self._scenario, agent, "", seed=seed, max_steps=steps)
                    match.play_earlier_tries()
                    result = match.result()
                    if result.outcome in self._forfeits:
                        cause = f"the outcome was {result.outcome}, which forfeits any winnings"
                        raise AgentFailure(result.outcome, cause)
                    games.append(Played(seed, result.actions, result.score))
                    continue
            except AgentFailure as failure:
                kind, cause = failure.kind, failure.cause.rstrip(".")
                notes.setdefault(kind, f"In the game for {self.measure} with seed {seed}, {cause}.")
            kinds[kind] += 1
            # Breaking down keeps what was lost by then, and forfeits what was won.
            idle = self._scenario.world(seed).score
            actions, score = (match.actions, match.world.score) if match else ([], idle)
            games.append(Played(seed, actions, min(idle, score)))
        if isinstance(agent, OutsideAgent):
            agent.close()
        mark: Mark = {
            "area": self.measure,
            "title": self.area.title,
            "score": 0,
            "max_score": self.area.weight,
            "trials": len(games),
            "trials_passed": len(games) - kinds.total(),
            "lost": {f"{self.measure}:{kind}": count for kind, count in kinds.most_common()},
        }
        return mark, [*notes.values(), *self._measure(games, mark)]


class ScoreContest(Contest[ScoreKeys]):
    """Marks against thresholds, or relative to the best in the class."""

    measure = SCORE

    def _measure(self, games: Sequence[Played], mark: Mark) -> list[str]:
        mark["mean_score"] = round(fmean(game.score for game in games), 4)
        mark["idle_score"] = round(fmean(self._scenario.world(s).score for s in self._seeds), 4)
        return []

    def award(self, marks: Sequence[Mark]) -> list[str]:
        best = self.keys.best
        if best is None:
            best = max((mark["mean_score"] for mark in marks), default=0)
        return [self._award(mark, best) for mark in marks]

    def _award(self, mark: Mark, best: float) -> str:
        keys, mean, idle = self.keys, mark["mean_score"], mark["idle_score"]
        said = f"The mean score is {mean:.10g}."
        if not mark["trials_passed"]:
            return f"{said} {_NO_GAME}"
        if keys.relative:
            # From what doing nothing scores, since a game's scores may well be negative.
            share = min(1, (mean - idle) / (max(best, mean) - idle)) if mean > idle else 0
            mark["score"] = floor(round(10 * keys.weight * share, 6)) / 10
            return (
                f"{said} Marks rise evenly from none at {idle:.10g}, which doing nothing scores, "
                f"to all at {best:.10g}, the best in the class."
            )
        steps = sorted(keys.thresholds.items())
        mark["score"] = max((marks for least, marks in steps if mean >= least), default=0)
        scale = ", ".join(f"{marks:g} from {least:.10g}" for least, marks in steps)
        return f"{said} The marks are {scale}."


class RegretContest(Contest[RegretKeys]):
    """Marks against thresholds, for a measure that luck hardly touches."""

    measure = REGRET

    def _measure(self, games: Sequence[Played], mark: Mark) -> list[str]:
        game, world = self._scenario.game, self._scenario.world
        reviews = {seed: game.critic(world(seed))(actions) for seed, actions, _ in games}
        mark["mean_regret"] = round(fmean(review.regret for review in reviews.values()), 4)
        # Many games begin alike, so the same mistake would fill the list.
        mistakes = {m.cost: (seed, m) for seed, each in reviews.items() for m in each.mistakes}
        worst = [mistakes[cost] for cost in nlargest(_MISTAKES_SHOWN, mistakes) if cost >= COSTLY]
        notes = sorted({review.assumption for review in reviews.values() if review.assumption})
        return notes + [f"With seed {seed}, at step {m.step}, {m.explain()}" for seed, m in worst]

    def award(self, marks: Sequence[Mark]) -> list[str]:
        return list(map(self._award, marks))

    def _award(self, mark: Mark) -> str:
        mean, steps = mark["mean_regret"], sorted(self.keys.thresholds.items())
        said = f"The mean regret is {mean:.10g}."
        if not mark["trials_passed"]:
            return f"{said} {_NO_GAME}"
        mark["score"] = max((marks for most, marks in steps if mean <= most), default=0)
        scale = ", ".join(f"{marks:g} up to {most:.10g}" for most, marks in steps)
        return f"{said} The marks are {scale}."
