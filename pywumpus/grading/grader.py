"""Grading as `import pywumpus` offers it."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

from pywumpus.core.agent import Agent, AgentHandle
from pywumpus.core.documents import FORMAT_VERSION, Document, whole_number
from pywumpus.core.errors import InputError, PywumpusError, quote
from pywumpus.core.limits import Limits
from pywumpus.core.text import read_bytes, read_text
from pywumpus.engine.game import DEFAULT_GAME, AnyGame, all_games, find_game
from pywumpus.engine.marks import Assessment, Entry, Exam, Mark, Report, Rubric, Terms
from pywumpus.engine.scenario import Scenario
from pywumpus.files.scenarios import Source, load_scenario
from pywumpus.grading.rubric import (
    Contest,
    RegretContest,
    RubricKeys,
    ScoreContest,
    listed_scenarios,
    load_rubric,
    read_advice,
    read_habits,
    read_weights,
)
from pywumpus.logic.added_rules import RuleFile
from pywumpus.outside.classes import as_files
from pywumpus.outside.naming import agent_file, course_game, make_agent, open_agent
from pywumpus.outside.prolog import PROLOG_SUFFIXES
from pywumpus.outside.submissions import Finder

_FOLDERS = re.compile(r"""(?<![^\s'"(])/(?:[^\s/'"]+/)+""")  # Of an absolute path.


def grade(
    agent: str | Path | type[Agent],
    *,
    game: str | None = None,
    seed: int = 0,
    worlds: int | None = None,
    scenarios: Sequence[Scenario | Source] = (),
    gambles: bool | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
) -> Report:
    """Return the marks, failures and advice for an agent: a class, or what names one.

    The report has `version`, `agent`, `game`, `seed`, `rubric`, the `options` that replay it,
    `passed`, `score`, `max_score`, `notes`, and these lists:

    - `areas`: `area`, `title`, `score`, `max_score`, `trials`, `trials_passed`, and `lost`, the
      trials that each `area:check` cost. Some add `summary`, `mean_score` and `idle_score`, or
      `mean_regret`.
    - `failures` and `advice`: `area`, `check`, how many `trials` showed it, and the example's
      `world`, `actions`, `step`, `when`, `said`, `truth`, `explanation` and `scenario`. Some add
      the `best` actions, or with `--out` the `file`.
    """
    if not isinstance(agent, str | Path | type):
        remedy = "Give its class or its file: grading starts it anew in its own process."
        raise InputError(f"{quote(agent)} is not the name of an agent", remedy)
    terms = game, seed, worlds, scenarios, gambles, time_limit, memory_limit
    if isinstance(agent, type):
        with as_files([agent]) as specs:
            return {**Grader(*terms).grade(specs[agent]), "agent": agent.__name__}
    return Grader(*terms, guess_game=partial(course_game, str(agent))).grade(str(agent))


class Grader:
    """A game's exam, with the limits under which every agent sits it.

    An argument that is given overrides the rubric file. `guess_game` is asked only if nothing else
    names the game.
    """

    suffixes: Sequence[str] = ()  # Of what is handed in, if that is no agent.
    arguments: tuple[object, ...]
    _needs_class = False

    def __init__(
        self,
        game: str | None = None,
        seed: int | None = None,
        worlds: int | None = None,
        scenarios: Sequence[Scenario | Source] = (),
        gambles: bool | None = None,
        time_limit: float | None = None,
        memory_limit: int | None = None,
        rubric: Path | None = None,
        habits: Mapping[str, object] | None = None,
        guess_game: Callable[[], AnyGame | None] = lambda: None,
    ) -> None:
        whole_number("seed", seed)
        whole_number("worlds", worlds, least=0)
        keys, document = load_rubric(rubric)
        loaded = _load_scenarios(scenarios, keys, document)
        with (Document({}) if game else document).blaming("game"):
            named = find_game(game or keys.game) if game or keys.game else None
        self.game = named or (loaded[0].game if loaded else guess_game()) or find_game(DEFAULT_GAME)
        # A game with no checks of its own can still be marked by score.
        self.rubric = self.game.rubric() if self.game.rubric else Rubric((), "", None)
        if not self.rubric.adds_worlds:
            _refuse_worlds(bool(loaded), worlds, keys, document)
        for scenario in loaded:
            if scenario.game is not self.game:
                cause = f"is a scenario of {scenario.game.name}, not of {self.game.name}"
                raise InputError(cause, "Grade one game at a time.", source=scenario.name)
        self.seed = keys.seed if seed is None else seed
        self.limits = Limits(
            keys.limits.seconds if time_limit is None else time_limit,
            keys.limits.memory_mb if memory_limit is None else memory_limit,
        )
        self.sources = [each.document.source for each in loaded] + [document.source]
        self.contests = self._set_contests(keys, document)
        self.areas = [contest.area for contest in self.contests]
        self._needs_class = bool(keys.score and keys.score.relative and keys.score.best is None)
        self.exam: Exam | None = None
        self._audition: Exam | None = None  # Unmarked: it only finds how to call a Prolog agent.
        self.habits: dict[str, str] = {}
        given = [(each.name, {**each.document.data, "game": self.game.name}) for each in loaded]
        if not self.contests or self.rubric.set_exam:
            # Flags that give scenarios replace all the worlds of the rubric file.
            count = keys.worlds if worlds is None and not scenarios else worlds
            terms = Terms(self.seed, count, given, seconds=self.limits.seconds)
            terms = terms._replace(gambles=keys.gambles if gambles is None else gambles)
            self._set_exam(terms, keys, document, habits or {})

        self.name = "standard"
        if rubric:
            digest = hashlib.sha256(read_bytes(rubric)).hexdigest()
            self.name = f"{rubric.name} (SHA-256 {digest[:12]})"
        flags = [
            *(("rubric", rubric and rubric.name), ("game", self.game.name), ("seed", self.seed)),
            *(("worlds", worlds), ("time-limit", time_limit), ("memory-limit", memory_limit)),
            *(("scenario", _public(Path(s))) for s in scenarios if isinstance(s, str | Path)),
            *(("habit", f"{habit}={choice}") for habit, choice in (habits or {}).items()),
        ]
        self.options = [
            w for f, value in flags if value is not None for w in (f"--{f}", str(value))
        ]
        self.options += [] if gambles is None else ["--gambles" if gambles else "--no-gambles"]
        #: From these, a worker makes the same grader.
        self.arguments = (
            self.game.name,
            seed,
            worlds,
            scenarios,
            gambles,
            time_limit,
            memory_limit,
            rubric,
            habits,
        )
        #: All that decides the marks.
        self.fingerprint = repr((self.name, self.options, given))

    def _set_contests(self, keys: RubricKeys, document: Document) -> list[Contest[Any]]:
        if not (keys.score or keys.regret or keys.generate):
            return []
        data = {"game": self.game.name, "generate": keys.generate or {}}
        worlds = Scenario.read(
            "generated", self.game, Document(data, document.source, document.lines)
        )
        if keys.score and self.game.score_name != "score":
            cause = f"{self.game.name} has a {self.game.score_name}, and no score to mark"
            raise document.error(("score",), cause, "Compare its agents in an experiment.")
        contests: list[Contest[Any]] = []
        for kind in (ScoreContest, RegretContest):
            if section := getattr(keys, kind.measure):
                with document.blaming(kind.measure, "rules"):
                    scenario = worlds.with_rules(section.rules) if section.rules else worlds
                    if kind is RegretContest:
                        self.game.critic_of(scenario.world(self.seed))
                contests.append(kind(section, scenario, self.seed, self.rubric.forfeits))
        return contests

    def _set_exam(
        self, terms: Terms, keys: RubricKeys, document: Document, habits: Mapping[str, object]
    ) -> None:
        rubric = self.rubric
        if rubric.set_exam is None:
            cause = f"'grade' does not apply to {self.game.name}, which has no checks for agents"
            remedy = "Mark by 'score' in a --rubric"
            raise InputError(cause, f"{remedy}{', or give --cave' * bool(rubric.areas)}.")
        with document.blaming("habits"):
            self.habits = read_habits(keys.habits, rubric.habits)
        self.habits |= read_habits(habits, rubric.habits)
        weights = read_weights(keys, document, rubric)
        is_advice = read_advice(keys, document, rubric)
        self.areas[:0] = [area for area in rubric.areas if weights[area.name]]
        if any(weights.values()):
            self.exam = rubric.set_exam(
                terms._replace(
                    recipe=keys.generate, weights=weights, is_advice=is_advice, habits=self.habits
                )
            )
        elif rubric.habits:
            self._audition = rubric.set_exam(Terms(worlds=0, habits=self.habits))

    def check(self, spec: str) -> None:
        """Raise `InputError` if `spec` names no agent that can be run here."""
        make_agent(spec, self.game, self.limits)

    def grade(self, spec: str) -> Report:
        """Grade an agent that has no class to be compared with."""
        if self._needs_class:
            remedy = "Grade the class's folder, or give its best mean score as 'best' in 'score'."
            raise InputError(
                "relative marks need the best in the class", remedy, source=self.sources[-1]
            )
        return self.reports([spec], [self.assess(spec)])[0]

    def assess(self, spec: str) -> Assessment:
        """Return all that can be said of an agent without the rest of its class."""
        found: Assessment = {"areas": [], "failures": [], "advice": [], "notes": []}
        made: list[AgentHandle] = []
        if self.exam:
            found = self.exam.grade(partial(self._make, spec, made))
        elif self._audition and spec.lower().endswith(PROLOG_SUFFIXES):
            self._audition.grade(partial(self._make, spec, made))
        for contest in self.contests:
            mark, notes = contest.play(partial(self._make, spec, made))
            found["areas"].append(mark)
            found["notes"] += notes
        file = agent_file(spec)
        folders = [f"{each}/" for each in file.absolute().parents if each.name] if file else []

        def without_folders(text: str) -> str:
            for folder in folders:  # These may have spaces.
                text = text.replace(folder, "")
            return _FOLDERS.sub("", text)

        found["notes"] = list(map(without_folders, found["notes"]))
        for entry in found["failures"]:
            entry["said"] = without_folders(entry["said"])
        return found

    def reports(self, names: Sequence[str], assessments: Sequence[Assessment]) -> list[Report]:
        """Finish the marks of a whole class."""
        for place, contest in enumerate(self.contests, -len(self.contests)):
            reasons = contest.award([found["areas"][place] for found in assessments])
            for found, reason in zip(assessments, reasons, strict=True):
                found["notes"].append(reason)
        return [
            {
                "version": FORMAT_VERSION,
                "agent": name,
                "game": self.game.name,
                "seed": self.seed,
                "rubric": self.name,
                "options": self.options,
                "passed": not (found["failures"] or any(mark["lost"] for mark in found["areas"])),
                "score": round(sum(mark["score"] for mark in found["areas"]), 2),
                "max_score": sum(mark["max_score"] for mark in found["areas"]),
                **found,
            }
            for name, found in zip(names, assessments, strict=True)
        ]

    def remark(self, report: Report) -> str:
        """Return what an instructor should know about a report before trusting its marks."""
        return ""

    def printout(self, spec: str) -> Iterator[str]:
        if self.exam is None:
            raise InputError("marks by score alone have no printout", "Try 'run --printout'.")
        with open_agent(spec, self.game, self.limits) as agent:
            agent.habits = dict(self.habits)
            yield from self.exam.printout(spec, agent)

    def _make(self, spec: str, made: list[AgentHandle]) -> Agent:
        """Return the agent, to be called as it was last."""
        agent = make_agent(spec, self.game, self.limits)
        agent.habits = dict(made[0].habits if made else self.habits)
        made[:] = [agent]
        return agent


def _refuse_worlds(
    is_given: bool, worlds: int | None, keys: RubricKeys, document: Document
) -> None:
    cause = "a number of random worlds does not apply to given scenarios"
    if is_given and worlds is not None:
        raise InputError(cause, "Leave out one of the two.")
    if keys.scenarios and keys.worlds is not None:
        raise document.error(("worlds",), cause, "Leave out one of the two.")


def _load_scenarios(
    scenarios: Sequence[Scenario | Source], keys: RubricKeys, document: Document
) -> list[Scenario]:
    if isinstance(scenarios, str | Path | Mapping | Scenario):
        raise InputError("'scenarios' is not a list", "Put the scenario in one.")
    loaded = [each if isinstance(each, Scenario) else load_scenario(each) for each in scenarios]
    return loaded or listed_scenarios(keys, document)


def _public(file: Path) -> str:
    """Return a path as it was typed, unless it would tell students about the grader's disk."""
    return file.name if file.is_absolute() or ".." in file.parts else file.as_posix()


# Grading students' rule files against the instructor's, with the reports that agents get.

SUFFIX = ".lp"

_UNUSABLE = "unusable"

CaveFileExam = tuple[
    Callable[[RuleFile], Assessment], str
]  # What marks a file, and the instructor's text.


class CaveFileGrader(Grader):
    """The instructor's file is named in reports, and never quoted."""

    suffixes = (SUFFIX,)

    def __init__(
        self,
        cave: str,
        game: str | None = None,
        seed: int | None = None,
        exam: CaveFileExam | None = None,
    ) -> None:
        """A worker is handed the `exam`, so that the instructor's file is ground only once."""
        self.game, self.seed = find_game(game or "custom"), seed or 0
        exam = exam or self.game.require(self.game.rule_file_exam, "--cave")(cave)
        self._assess, text = exam
        self.areas, self.contests = list(self.game.require(self.game.rubric, "--cave")().areas), []
        self.name = f"{Path(cave).name} (SHA-256 {hashlib.sha256(text.encode()).hexdigest()[:12]})"
        self.options = ["--cave", Path(cave).name]
        if self.seed:
            self.options += ["--seed", str(self.seed)]
        self.sources, self.arguments = [cave], (cave, game, seed, exam)
        self.fingerprint = repr((self.name, self.options))

    def check(self, spec: str) -> None:
        if not spec.lower().endswith(SUFFIX) or not Path(spec).is_file():
            raise InputError("is no cave file", f"With --cave, give a {SUFFIX} file.", source=spec)

    def assess(self, spec: str) -> Assessment:
        """One student's file must not stop a class, whatever it raises."""
        file = Path(spec)
        try:
            return self._assess(RuleFile(name=file.name, text=read_text(file)))
        except PywumpusError as error:
            error.source = file.name  # A report is passed on, so it names no folder.
            return self._no_marks(str(error))
        except Exception as error:
            return self._no_marks(f"Grading met an unexpected error: {error!r}.")

    def remark(self, report: Report) -> str:
        reasons = [f["said"] for f in report["failures"] if f["check"] == _UNUSABLE]
        return " ".join([*reasons[:1], *report["notes"]])

    def _no_marks(self, why: str) -> Assessment:
        found: Assessment = {"areas": [], "failures": [], "advice": [], "notes": []}
        for area, title, weight in self.areas:
            found["areas"].append(
                Mark(
                    area=area,
                    title=title,
                    score=0,
                    max_score=weight,
                    trials=1,
                    trials_passed=0,
                    lost={f"{area}:{_UNUSABLE}": 1},
                )
            )
            found["failures"].append(
                Entry(
                    area=area,
                    check=_UNUSABLE,
                    trials=1,
                    when="at the start",
                    step=0,
                    actions=[],
                    said=why,
                    truth="No board could be graded.",
                    explanation="",
                    world="",
                    scenario="",
                )
            )
        return found

    def printout(self, spec: str) -> Iterator[str]:
        raise InputError("--printout does not apply to --cave", "Leave it out.")


# Which game to grade, when nothing says so but the work that was handed in.


def game_of_work(
    spec: str, is_class: bool, is_packed: bool, patterns: Sequence[str], out: Path | None
) -> AnyGame | None:
    """Return the game of the course for which an agent, a submission or a class is written.

    In a class each student has a vote, so that one wrong file costs one row.
    """
    if not is_packed:
        return course_game(spec)

    def agents(game: AnyGame) -> dict[str, Path]:
        with closing(Finder(game, patterns)) as finder:  # Which file is the agent depends on it.
            path, outputs = Path(spec), [out] if out else []
            found = finder.in_class(path, outputs) if is_class else [finder.in_submission(path)]
            files = {each.name: each.file for each in found if each.file}
            return {name: f for name, f in files.items() if game is usual or game.course_loader(f)}

    usual = find_game(DEFAULT_GAME)  # An agent of no course is taken to be for this one.
    courses = [game for game in all_games() if game.prolog_loader or game.course_entries]
    shell = {name for game in courses for name in game.course_shell}
    votes = {student: usual for student, file in agents(usual).items() if file.name not in shell}
    for game in courses:
        votes |= dict.fromkeys(agents(game) if game is not usual else (), game)
    counts = Counter(votes.values())
    return max(counts, key=lambda game: (counts[game], game is not usual), default=None)
