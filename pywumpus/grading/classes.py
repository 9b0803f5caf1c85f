"""Grading a whole class on every core, resuming after an interruption, and tabling the marks."""

import csv
import hashlib
import io
import json
import pickle
import re
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, as_completed
from contextlib import closing, suppress
from pathlib import Path
from statistics import fmean, quantiles
from typing import NamedTuple

from pywumpus.core.caches import cached
from pywumpus.core.errors import InputError
from pywumpus.core.processes import Pool
from pywumpus.core.text import defused, read_bytes, source_digest, write_text
from pywumpus.core.wording import counted, one_line, text_table
from pywumpus.engine.marks import Area, Assessment, Report
from pywumpus.engine.priors import REGRET
from pywumpus.grading.grader import Grader
from pywumpus.grading.reports import make_folder
from pywumpus.grading.rubric import SCORE
from pywumpus.outside.submissions import Submission

# A spreadsheet takes these for a formula, a number, a date or a truth value.
_NOT_TEXT = re.compile(
    r"[\W\d]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d+$",
    re.IGNORECASE,
)
# The two columns of an area that is marked by a mean.
_COLUMNS_WITH_MEAN = {name: [f"{name}_marks", f"mean_{name}"] for name in (SCORE, REGRET)}
_BANDS = 10
_LONGEST_BAR = 40
_COMMONEST = 8

Progress = Callable[[int, int], object]  # Is called with the agents done and the agents in all.


class ClassRow(NamedTuple):
    """One student's result."""

    submission: Submission
    report: Report | None
    same_as: Sequence[str]  # The others who handed in the same bytes.


class Checkpoint:
    """What has been graded so far, each under a digest of all that decides it."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    def load(self, key: str) -> Assessment | None:
        with suppress(InputError, ValueError):  # What is missing or damaged is graded again.
            if self._folder:
                found: Assessment = json.loads(read_bytes(self._folder / f"{key}.graded"))
                return found
        return None

    def save(self, key: str, found: Assessment) -> None:
        if self._folder:
            make_folder(self._folder)
            write_text(self._folder / f"{key}.graded", json.dumps(found))

    def discard(self) -> None:
        if self._folder:
            for file in self._folder.glob("*.graded"):
                file.unlink()
            with suppress(OSError):
                self._folder.rmdir()


def grade_class(
    grader: Grader,
    submissions: Sequence[Submission],
    checkpoint: Checkpoint,
    jobs: int | None,
    progress: Progress,
) -> list[ClassRow]:
    """Return a row for each submission. What the checkpoint holds is not graded again."""
    files = {each.name: each.file for each in submissions if each.file}
    for file in files.values():  # What is missing on this machine is no student's fault.
        grader.check(str(file))
    digests = {each.name: each.digest() for each in submissions if each.file}
    terms = source_digest(), grader.game.encodings({}).digests(), grader.fingerprint
    keys = {
        name: hashlib.sha256(ascii((terms, name, file.name, digests[name])).encode()).hexdigest()
        for name, file in files.items()
    }
    done = {name: found for name, key in keys.items() if (found := checkpoint.load(key))}
    progress(len(done), len(files))
    waiting = {name: file for name, file in files.items() if name not in done}
    with closing(_assess_all(grader, waiting, jobs)) as results:
        for name, found in results:
            checkpoint.save(keys[name], found)
            done[name] = found
            progress(len(done), len(files))
    reports = grader.reports([file.name for file in files.values()], [done[n] for n in files])
    by_name = dict(zip(files, reports, strict=True))
    rows = []
    for each in submissions:
        report = by_name.get(each.name)
        if report and (remark := grader.remark(report)):
            each = each._replace(problem=f"{remark} {each.problem}".strip())
        same_as = [n for n in digests if n != each.name and digests[n] == digests.get(each.name)]
        rows.append(ClassRow(each, report, same_as))
    return rows


def _assess_all(
    grader: Grader, files: dict[str, Path], jobs: int | None
) -> Generator[tuple[str, Assessment], None, None]:
    """Yield each student's name and assessment, as the workers finish them."""
    if not files:
        return
    pool = Pool(jobs, most=len(files))
    pickled = pickle.dumps(grader)
    try:
        names = {pool.submit(_assess, pickled, str(f)): name for name, f in files.items()}
        for future in as_completed(names):
            yield names[future], future.result()
    except BrokenExecutor:
        remedy = "Run the command again; with fewer --jobs, if memory ran out."
        raise InputError("a process that was grading was killed", remedy) from None
    finally:
        pool.close()


def _assess(pickled_grader: bytes, spec: str) -> Assessment:
    return _unpickled(pickled_grader).assess(spec)


@cached(1)  # So that a worker draws the worlds only once.
def _unpickled(pickled_grader: bytes) -> Grader:
    grader: Grader = pickle.loads(pickled_grader)
    return grader


# The marks as a spreadsheet, and in summary.


def spreadsheet(areas: Sequence[Area], rows: Sequence[ClassRow]) -> str:
    """Return CSV with a row for each submission. One that was not graded has no marks."""
    text = io.StringIO()
    columns = ["submission", "score", "max_score"]
    for area in areas:
        columns += _COLUMNS_WITH_MEAN.get(area.name, [area.name])
    columns += ["failures", "problem", "file", "same_as"]
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    for submission, report, same_as in rows:
        row = {"submission": as_text(submission.name), "problem": as_text(submission.problem)}
        if report and submission.file:
            row |= {"file": as_text(submission.file.name), "same_as": as_text(", ".join(same_as))}
            row |= {"score": f"{report['score']:g}", "max_score": f"{report['max_score']:g}"}
            for mark in report["areas"]:
                marks_column, *mean_columns = _COLUMNS_WITH_MEAN.get(mark["area"], [mark["area"]])
                row[marks_column] = f"{mark['score']:g}"
                row |= {column: f"{mark.get(column):.10g}" for column in mean_columns}
            row["failures"] = " ".join(_failures(report))
        writer.writerow(row)
    table = text.getvalue()
    # Without a byte order mark, Excel reads UTF-8 as the local code page.
    return table if table.isascii() else f"\ufeff{table}"


def as_text(words: str) -> str:
    """Return `words` so that a spreadsheet shows them, and neither runs nor converts them."""
    line = one_line(words, longest=5000)
    return defused(f"'{line}" if _NOT_TEXT.match(line) else line)


def summary(rows: Sequence[ClassRow]) -> str:
    """Return the spread of marks, the commonest failures, and what needs the instructor's eye."""
    reports = [row.report for row in rows if row.report]
    lines = [f"Graded {len(reports)} of {counted(len(rows), 'submission')}."]
    if reports:
        lines += [f"Rubric {one_line(reports[0]['rubric'])}, seed {reports[0]['seed']}.", ""]
        lines += _spread([report["score"] for report in reports], reports[0]["max_score"])
    failures = Counter(failure for report in reports for failure in _failures(report))
    commonest = [(str(count), name) for name, count in failures.most_common(_COMMONEST)]
    twins = {tuple(sorted([row.submission.name, *row.same_as])) for row in rows if row.same_as}
    problems = [row.submission for row in rows if not row.report]
    for title, items in (
        ("Commonest failures", text_table(commonest, left=[1], widths=(4, 0))),
        (
            "The same, byte for byte",
            [f"  {one_line(', '.join(names), 5000)}" for names in sorted(twins)],
        ),
        (
            "Graded, but worth a look",
            [
                f"  {one_line(s.name)}: {one_line(s.problem)}"
                for s, report, _ in rows
                if report and s.problem
            ],
        ),
        ("Not graded", [f"  {one_line(each.name)}: {one_line(each.problem)}" for each in problems]),
    ):
        if items:
            lines += ["", title, *items]
    if any(each.problem.startswith("several") for each in problems):
        lines.append(
            "Choose among several with --file PATTERN, such as --file 'STUDENT/*Agent.pl'."
        )
    return "\n".join(lines) + "\n"


def _failures(report: Report) -> list[str]:
    """Return the label of each failure in a report, and of all else that cost it trials."""
    found = [f"{failure['area']}:{failure['check']}" for failure in report["failures"]]
    return list(dict.fromkeys([*found, *(name for m in report["areas"] for name in m["lost"])]))


def _spread(scores: Sequence[float], total: int) -> Iterator[str]:
    """Yield a line of statistics on the scores, and then their histogram."""
    if len(scores) == 1:
        lower = median = upper = scores[0]
    else:
        lower, median, upper = quantiles(scores, method="inclusive")
    yield (
        f"Marks of {total}: lowest {min(scores):g}, quartiles {lower:.1f}, {median:.1f} and "
        f"{upper:.1f}, highest {max(scores):g}, mean {fmean(scores):.1f}"
    )
    bands = Counter(min(_BANDS - 1, int(round(_BANDS * s / (total or 1), 6))) for s in scores)
    scale = min(1, _LONGEST_BAR / max(bands.values()))
    for band in reversed(range(_BANDS)):
        bar = "#" * max(1, round(scale * bands[band])) if bands[band] else ""
        yield f"  from {100 * band // _BANDS:>2}% {bands[band]:>4}  {bar}".rstrip()
