"""A report as text, and in the form that Gradescope reads."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pywumpus.agents.process import one_line
from pywumpus.core.scripts import runs
from pywumpus.games import LAB_GAME
from pywumpus.grading.grader import Report
from pywumpus.grading.rubric import AREAS

Entry = dict[str, Any]  # One failure, or one piece of advice.

_WIDTH = 100
_LABEL = 13
_MOST_ACTIONS = 30
_TITLES = {area.name: area.title for area in AREAS}


def headline(report: Report) -> str:
    count = len(report["failures"])
    failures = f"{count or 'no'} failure{'s' * (count != 1)}"
    return f"{report['score']:g} of {report['max_score']} marks, {failures}"


def report_text(report: Report) -> str:
    lines = [f"{one_line(report['agent'])} in {report['game']}: {headline(report)}", ""]
    for mark in report["areas"]:
        marks = f"{mark['score']:>4g} of {mark['max_score']:<2}"
        lines.append(f"{mark['title']:<31}{marks}   {_trials_passed(mark)}")
    if report["failures"] or report["advice"]:
        lines += ["", *textwrap.wrap(_key(report), _WIDTH)]
    lines += _entries(report["failures"], report["advice"])
    if report["notes"]:
        lines += ["", *(line for note in report["notes"] for line in _field("Note", note))]
    return "\n".join(lines) + "\n"


def gradescope_refusal(why: str) -> dict[str, Any]:
    return {"score": 0, "output": why, "output_format": "text", "tests": []}


def gradescope_results(report: Report) -> dict[str, Any]:
    """Return a `results.json`, with one test for each area."""
    tests = []
    for number, mark in enumerate(report["areas"], 1):
        failures, advice = (
            [entry for entry in report[kind] if entry["area"] == mark["area"]]
            for kind in ("failures", "advice")
        )
        tests.append(
            {
                "name": mark["title"],
                "number": str(number),
                "score": mark["score"],
                "max_score": mark["max_score"],
                "status": "passed" if mark["trials_passed"] == mark["trials"] else "failed",
                "output": "\n".join([_trials_passed(mark), *_entries(failures, advice)]),
                "output_format": "text",  # So that an agent's words cannot become HTML.
            }
        )
    output = "\n".join([headline(report), _key(report), *report["notes"]])
    return {"score": report["score"], "output": output, "output_format": "text", "tests": tests}


def _key(report: Report) -> str:
    key = "On a map, ^ > v < is the agent at its start, W the wumpus, G gold, and "
    if report["game"] != LAB_GAME:
        return f"{key}P a pit. Cells are given in the agent's own coordinates."
    return (
        f"{key}O a portal. Cells are given in the agent's own coordinates: its start or landing is "
        "(0,0), y runs the way it faced there, and x to its right."
    )


def _trials_passed(mark: dict[str, Any]) -> str:
    return f"{mark['trials_passed']} of {mark['trials']} trials passed"


def _entries(failures: Iterable[Entry], advice: Iterable[Entry]) -> Iterator[str]:
    for heading, entries in (("FAILURE", failures), ("Advice", advice)):
        for entry in entries:
            seen = f"in {entry['trials']} trial{'s' * (entry['trials'] != 1)}"
            yield from ("", f"{heading}: {_TITLES[entry['area']]}, {entry['check']} ({seen})")
            rows = [row.strip() for row in entry["world"].splitlines() if row != "map: |"]
            for index, row in enumerate(rows):
                yield f"{'' if index else '  World':<{_LABEL}}{row}"
            yield from _field("  Actions", _actions(entry["actions"]))
            yield from _field("  When", f"{entry['when'].capitalize()}.")
            yield from _field("  The agent", entry["said"])
            yield from _field("  In truth", entry["truth"])
            yield from _field("  Why", entry["explanation"])
            if "file" in entry:
                yield f"{'  Scenario':<{_LABEL}}{one_line(entry['file'])}"


def _actions(actions: Sequence[str]) -> str:
    found = list(runs(actions))
    words = [text for text, _ in found]
    if left_out := sum(length for _, length in found[_MOST_ACTIONS:]):
        words[_MOST_ACTIONS:] = [f"and {left_out} more"]
    return ", ".join(words) or "none"


def _field(label: str, text: str) -> list[str]:
    first, later = f"{label:<{_LABEL}}", " " * _LABEL
    return textwrap.wrap(
        text, _WIDTH, initial_indent=first, subsequent_indent=later, break_on_hyphens=False
    )
