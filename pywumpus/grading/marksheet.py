"""The marks of a class: as a spreadsheet, and in summary."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from statistics import fmean, quantiles
from typing import NamedTuple

from pywumpus.agents.process import one_line
from pywumpus.agents.submissions import Submission
from pywumpus.core.grading import Area, Report
from pywumpus.core.io.text import counted, defused
from pywumpus.core.regret import REGRET
from pywumpus.grading.scores import SCORE

# A spreadsheet takes these for a formula, a number, a date or a truth value.
_NOT_TEXT = re.compile(
    r"[\W\d]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d+$",
    re.IGNORECASE,
)
_MEASURED = {name: [f"{name}_marks", f"mean_{name}"] for name in (SCORE, REGRET)}
_BANDS = 10
_LONGEST_BAR = 40
_COMMONEST = 8


class Row(NamedTuple):
    """One student's result."""

    submission: Submission
    report: Report | None
    same_as: Sequence[str]  # The others who handed in the same bytes.


def spreadsheet(areas: Sequence[Area], rows: Sequence[Row]) -> str:
    """Return CSV with a row for each submission. One that was not graded has no marks."""
    text = io.StringIO()
    columns = ["submission", "score", "max_score"]
    for area in areas:
        columns += _MEASURED.get(area.name, [area.name])
    columns += ["failures", "problem", "file", "same_as"]
    writer = csv.DictWriter(text, columns, lineterminator="\n")
    writer.writeheader()
    for submission, report, same_as in rows:
        row = {"submission": as_text(submission.name), "problem": as_text(submission.problem)}
        if report and submission.file:
            row |= {"file": as_text(submission.file.name), "same_as": as_text(", ".join(same_as))}
            row |= {"score": f"{report['score']:g}", "max_score": f"{report['max_score']:g}"}
            for mark in report["areas"]:
                marks, *means = _MEASURED.get(mark["area"], [mark["area"]])
                row[marks] = f"{mark['score']:g}"
                row |= {mean: f"{mark.get(mean):.10g}" for mean in means}
            row["failures"] = " ".join(_failures(report))
        writer.writerow(row)
    # Without the mark, Excel reads UTF-8 as the local code page.
    return "\ufeff" * (not text.getvalue().isascii()) + text.getvalue()


def as_text(words: str) -> str:
    """Return `words` so that a spreadsheet shows them, and neither runs nor converts them."""
    line = one_line(words, longest=5000)
    return defused(f"'{line}" if _NOT_TEXT.match(line) else line)


def summary(rows: Sequence[Row]) -> str:
    """Return the spread of marks, the commonest failures, and what needs the instructor's eye."""
    reports = [row.report for row in rows if row.report]
    lines = [f"Graded {len(reports)} of {counted(len(rows), 'submission')}."]
    if reports:
        lines += [f"Rubric {one_line(reports[0]['rubric'])}, seed {reports[0]['seed']}.", ""]
        lines += _spread([report["score"] for report in reports], reports[0]["max_score"])
    failures = Counter(failure for report in reports for failure in _failures(report))
    twins = {tuple(sorted([row.submission.name, *row.same_as])) for row in rows if row.same_as}
    problems = [row.submission for row in rows if not row.report]
    for title, items in (
        ("Commonest failures", [f"{n:>4}  {name}" for name, n in failures.most_common(_COMMONEST)]),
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
        lines += ["", title, *items] if items else []
    if any(each.problem.startswith("several") for each in problems):
        lines.append(
            "Choose among several with --file PATTERN, such as --file 'STUDENT/*Agent.pl'."
        )
    return "\n".join(lines) + "\n"


def _failures(report: Report) -> list[str]:
    found = [f"{failure['area']}:{failure['check']}" for failure in report["failures"]]
    return list(dict.fromkeys([*found, *(name for m in report["areas"] for name in m["lost"])]))


def _spread(scores: Sequence[float], total: int) -> Iterator[str]:
    lower, median, upper = quantiles([*scores] * (1 + (len(scores) == 1)), method="inclusive")
    yield (
        f"Marks of {total}: lowest {min(scores):g}, quartiles {lower:.1f}, {median:.1f} and "
        f"{upper:.1f}, highest {max(scores):g}, mean {fmean(scores):.1f}"
    )
    bands = Counter(min(_BANDS - 1, int(round(_BANDS * s / (total or 1), 6))) for s in scores)
    scale = min(1, _LONGEST_BAR / max(bands.values()))
    for band in reversed(range(_BANDS)):
        bar = "#" * max(bool(bands[band]), round(scale * bands[band]))
        yield f"  from {100 * band // _BANDS:>2}% {bands[band]:>4}  {bar}".rstrip()
