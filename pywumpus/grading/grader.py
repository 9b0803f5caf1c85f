"""The grader, which sets up a game's exams from the user's options and turns them into reports."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from pywumpus.core.agent import Agent
from pywumpus.core.documents import FORMAT_VERSION, Document, whole_number
from pywumpus.core.errors import InputError, PywumpusError, quote
from pywumpus.core.limits import Limits
from pywumpus.core.text import read_bytes, read_text
from pywumpus.engine.game import DEFAULT_GAME, AnyGame, all_games, find_game
from pywumpus.engine.marks import AnyExam, Assessment, Report, Rubric, Terms
from pywumpus.engine.scenario import Scenario
from pywumpus.exam import Check, Fault, Finding, make_entry, make_mark
from pywumpus.files.scenarios import Source, load_scenario
from pywumpus.grading.rubric import (
    MeanExam,
    RegretExam,
    RubricKeys,
    ScoreExam,
    listed_scenarios,
    load_rubric,
    read_advice,
    read_habits,
    read_weights,
)
from pywumpus.logic.added_rules import RuleFile
from pywumpus.outside.naming import agent_file, as_files, course_game, make_agent, open_agent
from pywumpus.outside.prolog import PROLOG_SUFFIXES
from pywumpus.outside.submissions import Finder

_FOLDERS = re.compile(r"""(?<![^\s'"(])/(?:[^\s/'"]+/)+""")  # The folders of an absolute path.
_CAVE_SUFFIX = ".lp"
_UNUSABLE = "unusable"

# What assesses a student's cave file, and the text of the instructor's.
RuleFileExam = tuple[Callable[[RuleFile], Assessment], str]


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
    options = GradeOptions(game, seed, worlds, scenarios, gambles, time_limit, memory_limit)
    if isinstance(agent, type):
        with as_files([agent]) as specs:
            return {**Grader(options).grade(specs[agent]), "agent": agent.__name__}
    return Grader(options, partial(course_game, str(agent))).grade(str(agent))


@dataclass(frozen=True)
class GradeOptions:
    """The options of `grade`. One that is given overrides the rubric file."""

    game: str | None = None
    seed: int | None = None
    worlds: int | None = None
    scenarios: Sequence[Scenario | Source] = ()
    gambles: bool | None = None
    time_limit: float | None = None
    memory_limit: int | None = None
    rubric: Path | None = None
    habits: Mapping[str, object] = field(default_factory=dict)

    def flags(self) -> list[str]:
        """Return the options as words of a command line."""
        files = [Path(each) for each in self.scenarios if isinstance(each, str | Path)]
        pairs = [
            ("--rubric", self.rubric.name if self.rubric else None),
            ("--game", self.game),
            ("--seed", self.seed),
            ("--worlds", self.worlds),
            ("--time-limit", self.time_limit),
            ("--memory-limit", self.memory_limit),
            *(("--scenario", _public_path(file)) for file in files),
            *(("--habit", f"{habit}={choice}") for habit, choice in self.habits.items()),
        ]
        words = [word for flag, value in pairs if value is not None for word in (flag, str(value))]
        if self.gambles is not None:
            words.append("--gambles" if self.gambles else "--no-gambles")
        return words


class Grader:
    """Grades any number of agents on the same exams, under the same limits.

    `guess_game` is asked only if neither the options nor a scenario name the game.
    """

    suffixes: Sequence[str] = ()  # The suffixes of what is handed in, if that is not an agent.

    def __init__(
        self, options: GradeOptions, guess_game: Callable[[], AnyGame | None] = lambda: None
    ) -> None:
        whole_number("seed", options.seed)
        whole_number("worlds", options.worlds, least=0)
        keys, document = load_rubric(options.rubric)
        scenarios = _load_scenarios(options.scenarios, keys, document)
        self.game = _choose_game(options, keys, document, scenarios, guess_game)
        # A game with no checks of its own can still be marked by score.
        self.rubric = self.game.rubric() if self.game.rubric else Rubric((), "", None)
        if not self.rubric.adds_worlds:
            _refuse_worlds(bool(scenarios), options.worlds, keys, document)
        for scenario in scenarios:
            if scenario.game is not self.game:
                cause = f"is a scenario of {scenario.game.name}, not of {self.game.name}"
                raise InputError(cause, "Grade one game at a time.", source=scenario.name)
        self.seed = keys.seed if options.seed is None else options.seed
        self.limits = Limits(
            keys.limits.seconds if options.time_limit is None else options.time_limit,
            keys.limits.memory_mb if options.memory_limit is None else options.memory_limit,
        )
        self.sources = [each.document.source for each in scenarios] + [document.source]
        self._options = replace(options, game=self.game.name, seed=self.seed)

        self._mean_exams = self._set_mean_exams(keys, document)
        self.areas = [exam.area for exam in self._mean_exams]
        self._needs_class = bool(keys.score and keys.score.relative and keys.score.best is None)
        self.exam: AnyExam | None = None
        # Where only means are marked, this exam is run just to find how to call a Prolog agent.
        self._unmarked_exam: AnyExam | None = None
        self._habits: dict[str, str] = {}
        given = [(each.name, {**each.document.data, "game": self.game.name}) for each in scenarios]
        if not self._mean_exams or self.rubric.set_exam:
            self._set_exam(given, keys, document)

        self.name = "standard"
        if options.rubric:
            self.name = _with_digest(options.rubric.name, read_bytes(options.rubric))
        self.flags = self._options.flags()
        #: A text that changes whenever anything that decides the marks does.
        self.fingerprint = repr((self.name, self.flags, given))

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle only the options, from which a worker makes the same grader."""
        return Grader, (self._options,)

    def _set_mean_exams(self, keys: RubricKeys, document: Document) -> list[MeanExam[Any]]:
        """Return an exam for each of the rubric's `score` and `regret` sections."""
        if not (keys.score or keys.regret or keys.generate):
            return []
        data = {"game": self.game.name, "generate": keys.generate or {}}
        worlds = Scenario.read(
            "generated", self.game, Document(data, document.source, document.lines)
        )
        if keys.score and self.game.score_name != "score":
            cause = f"{self.game.name} has a {self.game.score_name}, and no score to mark"
            raise document.error(("score",), cause, "Compare its agents in an experiment.")
        exams: list[MeanExam[Any]] = []
        for kind in (ScoreExam, RegretExam):
            if section := getattr(keys, kind.measure):
                with document.blaming(kind.measure, "rules"):
                    scenario = worlds.with_rules(section.rules) if section.rules else worlds
                    if kind is RegretExam:
                        self.game.critic_of(scenario.world(self.seed))
                exams.append(kind(section, scenario, self.seed, self.rubric.forfeits))
        return exams

    def _set_exam(
        self, given: Sequence[tuple[str, Mapping[str, Any]]], keys: RubricKeys, document: Document
    ) -> None:
        """Set the game's own exam. `given` has the name and the keys of each scenario to use."""
        rubric = self.rubric
        options = self._options
        if rubric.set_exam is None:
            cause = f"'grade' does not apply to {self.game.name}, which has no checks for agents"
            if rubric.areas:
                raise InputError(cause, "Mark by 'score' in a --rubric, or give --cave.")
            raise InputError(cause, "Mark by 'score' in a --rubric.")
        with document.blaming("habits"):
            self._habits = read_habits(keys.habits, rubric.habits)
        self._habits |= read_habits(options.habits, rubric.habits)
        # Options that give scenarios replace all the worlds of the rubric file.
        has_own_worlds = options.worlds is not None or options.scenarios
        terms = Terms(
            seed=self.seed,
            worlds=options.worlds if has_own_worlds else keys.worlds,
            scenarios=given,
            gambles=keys.gambles if options.gambles is None else options.gambles,
            recipe=keys.generate,
            weights=read_weights(keys, document, rubric),
            is_advice=read_advice(keys, document, rubric),
            habits=self._habits,
            seconds=self.limits.seconds,
        )
        self.areas = [area for area in rubric.areas if terms.weights[area.name]] + self.areas
        if any(terms.weights.values()):
            self.exam = rubric.set_exam(terms)
        elif rubric.habits:
            self._unmarked_exam = rubric.set_exam(Terms(worlds=0, habits=self._habits))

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
        # One handle serves every exam, so that it keeps the calling conventions found for it.
        agent = make_agent(spec, self.game, self.limits)
        agent.habits = dict(self._habits)
        found = Assessment(areas=[], failures=[], advice=[], notes=[])
        if self.exam:
            found = self.exam.grade(lambda: agent)
        elif self._unmarked_exam and spec.lower().endswith(PROLOG_SUFFIXES):
            self._unmarked_exam.grade(lambda: agent)
        for exam in self._mean_exams:
            measured = exam.grade(lambda: agent)
            found["areas"] += measured["areas"]
            found["notes"] += measured["notes"]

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
        """Return the reports of a whole class, with the marks that may depend on the class."""
        for place, exam in enumerate(self._mean_exams, -len(self._mean_exams)):
            reasons = exam.award([found["areas"][place] for found in assessments])
            for found, reason in zip(assessments, reasons, strict=True):
                found["notes"].append(reason)
        return [
            {
                "version": FORMAT_VERSION,
                "agent": name,
                "game": self.game.name,
                "seed": self.seed,
                "rubric": self.name,
                "options": self.flags,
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
        """Yield the trials of an agent as the game's course prints them."""
        exam = self.exam or self._mean_exams[0]
        with open_agent(spec, self.game, self.limits) as agent:
            agent.habits = dict(self._habits)
            yield from exam.printout(spec, agent)


def _choose_game(
    options: GradeOptions,
    keys: RubricKeys,
    document: Document,
    scenarios: Sequence[Scenario],
    guess_game: Callable[[], AnyGame | None],
) -> AnyGame:
    if options.game:
        return find_game(options.game)
    if keys.game:
        with document.blaming("game"):
            return find_game(keys.game)
    if scenarios:
        return scenarios[0].game
    return guess_game() or find_game(DEFAULT_GAME)


def _refuse_worlds(
    has_scenarios: bool, worlds: int | None, keys: RubricKeys, document: Document
) -> None:
    """Raise `InputError` if both scenarios and a number of random worlds are asked for."""
    cause = "a number of random worlds does not apply to given scenarios"
    if has_scenarios and worlds is not None:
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


def _with_digest(name: str, content: bytes) -> str:
    return f"{name} (SHA-256 {hashlib.sha256(content).hexdigest()[:12]})"


def _public_path(file: Path) -> str:
    """Return a path as it was typed, unless it would tell students about the grader's disk."""
    return file.name if file.is_absolute() or ".." in file.parts else file.as_posix()


class CaveFileGrader(Grader):
    """Grades students' cave files against the instructor's, which reports name but never quote."""

    suffixes = (_CAVE_SUFFIX,)

    def __init__(self, cave: str, options: GradeOptions, exam: RuleFileExam | None = None) -> None:
        self.game = find_game(options.game or "custom")
        self.seed = options.seed or 0
        exam = exam or self.game.require(self.game.rule_file_exam, "--cave")(cave)
        self._assess, text = exam
        self._arguments = cave, options, exam
        self._mean_exams = []
        self._needs_class = False
        self.areas = list(self.game.require(self.game.rubric, "--cave")().areas)
        self.sources = [cave]
        self.name = _with_digest(Path(cave).name, text.encode())
        self.flags = ["--cave", Path(cave).name]
        if self.seed:
            self.flags += ["--seed", str(self.seed)]
        self.fingerprint = repr((self.name, self.flags))

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle the exam too, so that no worker grounds the instructor's file again."""
        return CaveFileGrader, self._arguments

    def check(self, spec: str) -> None:
        if not spec.lower().endswith(_CAVE_SUFFIX) or not Path(spec).is_file():
            raise InputError(
                "is no cave file", f"With --cave, give a {_CAVE_SUFFIX} file.", source=spec
            )

    def assess(self, spec: str) -> Assessment:
        """Assess a file. Any error goes into its report, so that it cannot stop a class."""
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
        """Return the assessment of a file for which no board could be graded."""
        found = Assessment(areas=[], failures=[], advice=[], notes=[])
        for area in self.areas:
            fault = Fault(Check(_UNUSABLE, area, ""), why, "No board could be graded.")
            finding = Finding(None, fault)
            found["areas"].append(make_mark(area, 0, 1, [finding.label]))
            found["failures"].append(make_entry(finding, 1))
        return found

    def printout(self, spec: str) -> Iterator[str]:
        raise InputError("--printout does not apply to --cave", "Leave it out.")


def game_of_work(
    spec: str, is_class: bool, is_packed: bool, patterns: Sequence[str], out: Path | None
) -> AnyGame | None:
    """Return the game of the course for which an agent, a submission or a class is written.

    In a class each student has a vote, so that one wrong file costs one row.
    """
    if not is_packed:
        return course_game(spec)

    def agents(game: AnyGame) -> dict[str, Path]:
        """Return the agent file of each student who has one for `game`."""
        with closing(Finder(game, patterns)) as finder:
            path = Path(spec)
            outputs = [out] if out else []
            found = finder.in_class(path, outputs) if is_class else [finder.in_submission(path)]
            files = {each.name: each.file for each in found if each.file}
            return {name: f for name, f in files.items() if game is usual or game.course_loader(f)}

    usual = find_game(DEFAULT_GAME)  # An agent of no course is taken to be for this one.
    courses = [game for game in all_games() if game.prolog_loader or game.course_entries]
    shell = {name for game in courses for name in game.course_shell}
    votes = {student: usual for student, file in agents(usual).items() if file.name not in shell}
    for game in courses:
        if game is not usual:
            votes |= dict.fromkeys(agents(game), game)
    counts = Counter(votes.values())
    return max(counts, key=lambda game: (counts[game], game is not usual), default=None)
