"""Rubric files, and the marks by mean score or mean regret that such a file can add to any game."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, Generic, NamedTuple, Self, TypeVar, cast

from pydantic import Field, FiniteFloat, model_validator

from pywumpus.core.agent import Agent, stream
from pywumpus.core.documents import (
    FORMAT_VERSION,
    Document,
    Section,
    Version,
    check_version,
    refusal,
    validate,
)
from pywumpus.core.errors import InputError, look_up, quote
from pywumpus.core.limits import AgentFailure
from pywumpus.core.text import read_text
from pywumpus.core.yaml import parse_yaml
from pywumpus.engine.marks import Area, Assessment, Mark, Rubric, Terms
from pywumpus.engine.priors import COSTLY, REGRET
from pywumpus.engine.referee import Match
from pywumpus.engine.scenario import EXPECT, Scenario
from pywumpus.exam import (
    AgentExam,
    GiveUp,
    Outcome,
    Runner,
    Shrink,
    make_mark,
    rounded_down,
)
from pywumpus.files.scenarios import is_swept, load_scenario, read_scenario

MAX_WORLDS = 100_000

_OWN_KEYS = {"worlds", "gambles", "weights", "failures", "advice", "habits", "score", "regret"}
_OTHER_FILES_KEYS = {"map", "start", EXPECT, "agents", "seeds", "yardsticks"}

Weight = Annotated[int, Field(ge=0, le=10**6)]


class MeanKeys(Section):
    """The keys that the `score` and `regret` sections share."""

    weight: Annotated[Weight, Field(gt=0)]
    worlds: Annotated[int, Field(ge=1, le=MAX_WORLDS)] = 100
    max_steps: Annotated[int, Field(ge=1)] = 1000
    rules: dict[str, Any] = Field(default={})
    thresholds: dict[FiniteFloat, Annotated[FiniteFloat, Field(ge=0)]] = Field(default={})


class ScoreKeys(MeanKeys):
    """The `score` section."""

    relative: bool = False
    best: FiniteFloat | None = None  # The best mean score in the class, once it is known.

    @model_validator(mode="after")
    def _check_scale(self) -> Self:
        if bool(self.thresholds) == self.relative:
            raise refusal("'score' needs either 'thresholds' or 'relative: true'", "Give one.")
        if self.best is not None and not self.relative:
            raise refusal("'best' applies only to relative marks", "Remove it.", "best")
        marks = [marks for _, marks in sorted(self.thresholds.items())]
        if marks and (marks != sorted(marks) or marks[-1] != self.weight):
            cause = f"the marks of 'thresholds' must rise with the score, to {self.weight}"
            raise refusal(cause, "Write each as 'MEAN SCORE: MARKS'.", "thresholds")
        return self


class RegretKeys(MeanKeys):
    """The `regret` section."""

    @model_validator(mode="after")
    def _check_scale(self) -> Self:
        marks = [marks for _, marks in sorted(self.thresholds.items(), reverse=True)]
        if marks != sorted(marks) or marks[-1:] != [self.weight] or min(self.thresholds) < 0:
            cause = f"the marks of 'thresholds' must rise as the regret falls, to {self.weight}"
            raise refusal(cause, "Write each as 'MEAN REGRET: MARKS'.", "thresholds")
        return self


class LimitKeys(Section):
    """The `limits` section."""

    seconds: Annotated[float, Field(gt=0, le=10**6)] = 5
    memory_mb: Annotated[int, Field(gt=0, le=10**9)] = 2048


class RubricKeys(Section):
    """The keys of a rubric file. What is left out is as in the game's standard rubric."""

    version: Version = FORMAT_VERSION
    game: str | None = None
    description: str = ""
    seed: int = 0
    worlds: Annotated[int, Field(ge=0, le=MAX_WORLDS)] | None = None
    generate: dict[str, Any] | None = None
    scenarios: tuple[str, ...] = ()
    gambles: bool | None = None
    weights: dict[str, Weight] = Field(default={})
    failures: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    habits: dict[str, str] = Field(default={})
    limits: LimitKeys = LimitKeys()
    score: ScoreKeys | None = None
    regret: RegretKeys | None = None


def load_rubric(path: Path | None) -> tuple[RubricKeys, Document]:
    document = parse_yaml(read_text(path), str(path)) if path else Document({})
    check_version(document)
    return validate(RubricKeys, document), document


def is_rubric(document: Document) -> bool:
    """Tell a rubric from the other files, with which it shares some keys.

    A file that is a sound scenario or experiment as well is taken for that.
    """
    keys = document.data.keys()
    if keys & _OWN_KEYS:
        return not keys & _OTHER_FILES_KEYS
    if not keys <= RubricKeys.model_fields.keys() or is_swept(document):
        return False
    if keys & {"scenarios", "limits"}:  # An experiment has these too, but never a `seed`.
        return "seed" in keys or "game" not in keys or keys >= {"scenarios", "generate"}
    if keys >= {"game", "generate"} or keys <= {"version", "game", "description"}:
        return False
    try:
        read_scenario("", document)  # A game of another package may need no map.
    except InputError:
        return True
    return False


def listed_scenarios(keys: RubricKeys, document: Document) -> list[Scenario]:
    """Load the scenarios that a rubric lists. Paths start from the rubric's folder."""
    folder = Path(document.source).parent
    loaded = []
    for index, name in enumerate(keys.scenarios):
        is_bare_name = re.fullmatch(r"[\w-]+", name)
        with document.blaming("scenarios", index):
            loaded.append(load_scenario(name if is_bare_name else folder / name))
    return loaded


def read_weights(keys: RubricKeys, document: Document, rubric: Rubric) -> dict[str, int]:
    weights = {area.name: area.weight for area in rubric.areas}
    for name, weight in keys.weights.items():
        with document.blaming("weights", name):
            weights[_known("area", name, weights)] = weight
    if not (any(weights.values()) or keys.score or keys.regret):
        raise document.error(("weights",), "every weight is 0", "Give some area marks.")
    return weights


def read_advice(keys: RubricKeys, document: Document, rubric: Rubric) -> dict[str, bool]:
    """Return whether each check that the file lists is advice."""
    is_advice: dict[str, bool] = {}
    for key, names in (("failures", keys.failures), ("advice", keys.advice)):
        for index, name in enumerate(names):
            with document.blaming(key, index):
                check = _known("check", name, rubric.checks)
                if is_advice.setdefault(check, key == "advice") != (key == "advice"):
                    raise InputError(f"{quote(name)} is both a failure and advice", "Keep one.")
    return is_advice


def read_habits(habits: Mapping[str, object], known: Mapping[str, Sequence[str]]) -> dict[str, str]:
    names = {_known("habit", name, known): choice for name, choice in habits.items()}
    return {name: _known(f"'{name}' habit", choice, known[name]) for name, choice in names.items()}


def _known(kind: str, name: object, names: Iterable[str]) -> str:
    """Return the one of `names` that `name` spells, or raise `InputError`."""
    return look_up(kind, name, {each: each for each in names})


# Marks for play in random worlds: by the mean score, or by the mean regret.

SCORE = "score"

K = TypeVar("K", bound=MeanKeys)

_MISTAKES_SHOWN = 3
_NO_GAME = "No game was completed, which earns no marks."


class ScoredGame(NamedTuple):
    """One game that counts towards a mean."""

    seed: int
    actions: Sequence[str]
    score: float
    cause: str = ""  # Why the game was not completed, if it was begun.


MeanOutcome = Outcome[int, ScoredGame]


class MeanExam(AgentExam[int, ScoredGame], Generic[K]):
    """Measures an agent over seeded games, each of which is a trial. `award` gives the marks."""

    measure: str
    give_up = GiveUp(on_load_error=True)

    def __init__(self, keys: K, scenario: Scenario, seed: int, forfeits: Sequence[str]) -> None:
        self.keys = keys
        self.area = Area(self.measure, f"Mean {self.measure}", keys.weight)
        super().__init__([self.area], Terms())
        self.trials = stream(seed, SCORE).sample(range(10**9), keys.worlds)
        self._scenario = scenario
        self._forfeits = forfeits

    @abstractmethod
    def _measure(self, games: Sequence[ScoredGame], mark: Mark) -> list[str]:
        """Enter the mean in `mark`, and return any notes on it."""

    @abstractmethod
    def _award(self, mark: Mark, whole_class: Sequence[Mark]) -> str:
        """Enter the marks for one mean, and return a sentence on the scale."""

    def award(self, marks: Sequence[Mark]) -> list[str]:
        """Enter the marks for the means of a whole class, and return the reason for each."""
        reasons = []
        for mark in marks:
            mean = mark.get(f"mean_{self.measure}")
            scale = self._award(mark, marks) if mark["trials_passed"] else _NO_GAME
            reasons.append(f"The mean {self.measure} is {mean:.10g}. {scale}")
        return reasons

    def judge(self, runner: Runner, trial: int, afresh: bool) -> MeanOutcome:
        match: Match | None = None
        try:
            agent = runner.next_game(afresh)
            match = Match(self._scenario, agent, "", seed=trial, max_steps=self.keys.max_steps)
            match.play_earlier_tries()
            result = match.result()
        except AgentFailure as failure:
            return self._forfeited(trial, match, failure.kind, failure.cause.rstrip("."))
        if result.outcome in self._forfeits:
            cause = f"the outcome was {result.outcome}, which forfeits any winnings"
            return self._forfeited(trial, match, result.outcome, cause)
        return Outcome(trial, [], {}, record=ScoredGame(trial, result.actions, result.score))

    def skip(self, trial: int, last: MeanOutcome) -> MeanOutcome:
        return self._forfeited(trial, None, last.breakdown, cause="")

    def _forfeited(self, seed: int, match: Match | None, kind: str, cause: str) -> MeanOutcome:
        """Return a game that was not completed. It keeps its losses so far, but no winnings."""
        game = ScoredGame(seed, [], self._scenario.world(seed).score, cause)
        if match:
            game = game._replace(actions=match.actions, score=min(game.score, match.world.score))
        return Outcome(seed, [], {self.area: f"{self.measure}:{kind}"}, kind, game)

    def assess(
        self, outcomes: Sequence[MeanOutcome], shrink: Shrink[int] | None = None
    ) -> Assessment:
        """Return the mean, with no marks yet, and a note on the first breakdown of each kind."""
        games = [cast(ScoredGame, outcome.record) for outcome in outcomes]
        mark = make_mark(self.area, 0, len(games), self.losses(self.area, outcomes, outcomes))
        breakdowns: dict[str, str] = {}
        for outcome, game in zip(outcomes, games, strict=True):
            if outcome.breakdown:
                note = f"In the game for {self.measure} with seed {game.seed}, {game.cause}."
                breakdowns.setdefault(outcome.breakdown, note)
        notes = [*breakdowns.values(), *self._measure(games, mark)]
        return Assessment(areas=[mark], failures=[], advice=[], notes=notes)

    def printout(self, name: str, agent: Agent) -> Iterator[str]:
        raise InputError("marks by score alone have no printout", "Try 'run --printout'.")


class ScoreExam(MeanExam[ScoreKeys]):
    """Marks the mean score against thresholds, or relative to the best in the class."""

    measure = SCORE

    def _measure(self, games: Sequence[ScoredGame], mark: Mark) -> list[str]:
        mark["mean_score"] = round(fmean(game.score for game in games), 4)
        mark["idle_score"] = round(fmean(self._scenario.world(s).score for s in self.trials), 4)
        return []

    def _award(self, mark: Mark, whole_class: Sequence[Mark]) -> str:
        keys = self.keys
        mean = mark["mean_score"]
        idle = mark["idle_score"]
        if keys.relative:
            best = keys.best
            if best is None:
                best = max(each["mean_score"] for each in whole_class)
            # The scale starts at the score of doing nothing, since scores may be negative.
            share = min(1, (mean - idle) / (max(best, mean) - idle)) if mean > idle else 0
            mark["score"] = rounded_down(keys.weight * share)
            return (
                f"Marks rise evenly from none at {idle:.10g}, which doing nothing scores, "
                f"to all at {best:.10g}, the best in the class."
            )
        steps = sorted(keys.thresholds.items())
        mark["score"] = max((marks for least, marks in steps if mean >= least), default=0)
        scale = ", ".join(f"{marks:g} from {least:.10g}" for least, marks in steps)
        return f"The marks are {scale}."


class RegretExam(MeanExam[RegretKeys]):
    """Marks the mean regret, which luck hardly affects, against thresholds."""

    measure = REGRET

    def _measure(self, games: Sequence[ScoredGame], mark: Mark) -> list[str]:
        reviews = {}
        for game in games:
            critic = self._scenario.game.critic_of(self._scenario.world(game.seed))
            reviews[game.seed] = critic(game.actions)
        mark["mean_regret"] = round(fmean(review.regret for review in reviews.values()), 4)
        # Many games begin alike, so the same mistake would fill the list.
        mistakes = {m.cost: (seed, m) for seed, each in reviews.items() for m in each.mistakes}
        worst = [mistakes[cost] for cost in nlargest(_MISTAKES_SHOWN, mistakes) if cost >= COSTLY]
        notes = sorted({review.assumption for review in reviews.values() if review.assumption})
        return notes + [f"With seed {seed}, at step {m.step}, {m.explain()}" for seed, m in worst]

    def _award(self, mark: Mark, whole_class: Sequence[Mark]) -> str:
        mean = mark["mean_regret"]
        steps = sorted(self.keys.thresholds.items())
        mark["score"] = max((marks for most, marks in steps if mean <= most), default=0)
        scale = ", ".join(f"{marks:g} up to {most:.10g}" for most, marks in steps)
        return f"The marks are {scale}."
