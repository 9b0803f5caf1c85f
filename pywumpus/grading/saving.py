"""Writing a report to a folder, with a scenario file for each counterexample."""

import json
from collections.abc import Sequence
from pathlib import Path

from pywumpus.core.errors import InputError
from pywumpus.core.text import write_whole
from pywumpus.grading.grader import Report
from pywumpus.grading.wording import report_text


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", source=str(folder)) from None


def save_report(report: Report, folder: Path, inputs: Sequence[str]) -> None:
    """Write the files, and enter the name of each scenario's in the report."""
    make_folder(folder)
    texts = {}
    for entry in (*report["failures"], *report["advice"]):
        path = folder / f"{entry['area']}-{entry['check']}.yaml"
        entry["file"] = str(path)
        texts[path] = entry["scenario"]
    texts[folder / "report.txt"] = report_text(report)
    texts[folder / "report.json"] = json.dumps(report, indent=2) + "\n"
    for path, text in texts.items():
        with write_whole(path, inputs) as file:
            file.write(text)
