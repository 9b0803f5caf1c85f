"""Grading students' rule files against the instructor's, with the reports that agents get."""

import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path

from pywumpus.core.added_rules import RuleFile
from pywumpus.core.errors import InputError, PywumpusError
from pywumpus.core.grading import Assessment, Entry, Mark, Report
from pywumpus.core.io.text import read_text
from pywumpus.core.registry import find_game
from pywumpus.grading.grader import Grader

SUFFIX = ".lp"

_UNUSABLE = "unusable"

Exam = tuple[Callable[[RuleFile], Assessment], str]  # What marks a file, and the instructor's text.


class CaveFileGrader(Grader):
    """The instructor's file is named in reports, and never quoted."""

    suffixes = (SUFFIX,)

    def __init__(
        self, cave: str, game: str | None = None, seed: int | None = None, exam: Exam | None = None
    ) -> None:
        """A worker is handed the `exam`, so that the instructor's file is ground only once."""
        self.game, self.seed = find_game(game or "custom"), seed or 0
        exam = exam or self.game.rule_file_exam(cave, self.seed)
        self._assess, text = exam
        self.areas, self.contests = list(self.game.rubric().areas), []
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
