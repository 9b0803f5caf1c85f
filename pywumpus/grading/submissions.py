"""A folder of submissions, and the spreadsheet of their marks."""

import ast
import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pywumpus.agents.naming import PROLOG_SUFFIXES, SUFFIXES
from pywumpus.agents.process import one_line
from pywumpus.core.errors import InputError
from pywumpus.core.grading import Area, Report
from pywumpus.core.io.text import defused, read_bytes

# A spreadsheet takes these for a formula, a number, a date or a truth value.
_NOT_TEXT = re.compile(
    r"[\W\d]|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d+$",
    re.IGNORECASE,
)


class Submission(NamedTuple):
    """What one student handed in."""

    name: str
    file: Path | None
    problem: str = ""  # Why there is no one file to grade.


def find_submissions(folder: Path, leaving_out: Path | None = None) -> list[Submission]:
    """Return one submission for each agent file and each folder in `folder`."""
    try:
        entries = sorted(entry for entry in folder.iterdir() if _is_visible(entry.name))
        entries = [e for e in entries if not leaving_out or e.resolve() != leaving_out.resolve()]
        found = [
            _in_folder(entry) if entry.is_dir() else Submission(entry.name, entry)
            for entry in entries
            if entry.is_dir() or entry.suffix.lower() in SUFFIXES
        ]
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", source=str(error.filename)) from None
    if not found:
        remedy = "Give each student a .py or .pl file in it, or a folder that holds one."
        raise InputError("holds no submissions", remedy, source=str(folder))
    taken = {submission.name for submission in found}
    strays = [
        Submission(entry.name, None, problem)
        for entry in entries
        if entry.name not in taken and (problem := _stray_problem(entry))
    ]
    return sorted(found + strays, key=lambda submission: submission.name)


def spreadsheet(areas: Sequence[Area], rows: Sequence[tuple[Submission, Report | None]]) -> str:
    """Return CSV with a row for each submission. One that was not graded has no marks."""
    text = io.StringIO()
    columns = ["submission", "score", "max_score", *(area.name for area in areas)]
    writer = csv.DictWriter(text, [*columns, "failures", "problem", "file"], lineterminator="\n")
    writer.writeheader()
    for submission, report in rows:
        row = {"submission": as_text(submission.name), "problem": as_text(submission.problem)}
        if report and submission.file:
            row["file"] = as_text(submission.file.name)
            row |= {"score": f"{report['score']:g}", "max_score": f"{report['max_score']:g}"}
            row |= {mark["area"]: f"{mark['score']:g}" for mark in report["areas"]}
            row["failures"] = " ".join(f"{f['area']}:{f['check']}" for f in report["failures"])
        writer.writerow(row)
    # Without the mark, Excel reads UTF-8 as the local code page.
    return "\ufeff" * (not text.getvalue().isascii()) + text.getvalue()


def as_text(words: str) -> str:
    """Return `words` so that a spreadsheet shows them, and neither runs nor converts them."""
    line = one_line(words)
    return defused(f"'{line}" if _NOT_TEXT.match(line) else line)


def _in_folder(folder: Path) -> Submission:
    files = [
        file
        for file in sorted(folder.rglob("*"))
        if file.suffix.lower() in SUFFIXES
        and file.is_file()
        and all(map(_is_visible, file.relative_to(folder).parts))
    ]
    # A submission often holds its driver too, and that is in Python; or the agent that it extends.
    bases = {file: _modules_extended(file) for file in files}
    extended = set().union(*(modules - {file.stem} for file, modules in bases.items()))
    stems = {file.stem for file in files}
    files = [file for file in files if file.stem not in extended or file.suffix != ".py"]
    files = [file for file in files if "agent" in file.stem.lower() or bases[file] & stems] or files
    files = [file for file in files if file.suffix.lower() in PROLOG_SUFFIXES] or files
    if len(files) == 1:
        return Submission(folder.name, files[0])
    names = ", ".join(str(file.relative_to(folder)) for file in files)
    problem = f"several agent files: {names}" if files else "no agent file"
    return Submission(folder.name, None, problem)


def _modules_extended(file: Path) -> set[str]:
    """Return the modules from which a Python file's classes inherit, without running it."""
    try:
        nodes = ast.parse(read_bytes(file)).body
    except (SyntaxError, ValueError, RecursionError, MemoryError, InputError):
        return set()
    imports = (node for node in nodes if isinstance(node, ast.ImportFrom))
    homes = {alias.asname or alias.name: node.module for node in imports for alias in node.names}
    bases = (base for node in nodes if isinstance(node, ast.ClassDef) for base in node.bases)
    names = (ast.unparse(base).partition(".")[0] for base in bases)
    return {homes.get(name) or name for name in names}


def _stray_problem(file: Path) -> str:
    """Say why a file that looks like someone's work cannot be graded; nothing for any other."""
    suffixes = {suffix.lower() for suffix in file.suffixes}
    if suffixes & {".zip", ".tar", ".tgz", ".7z", ".rar"}:
        return "unpack it first"
    return f"remove {file.suffix} from its name" if suffixes.intersection(SUFFIXES) else ""


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "__"))  # Such as __MACOSX and __pycache__.
