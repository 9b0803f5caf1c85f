"""CSV in which text stays text when a spreadsheet opens it."""

import csv
import io
import re
from collections.abc import Iterable


def csv_line(values: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(map(_cell, values))
    return line.getvalue()


def defused(text: str) -> str:
    """Return `text` with an apostrophe wherever a spreadsheet would see a formula begin."""
    # Where the list separator is a semicolon, what follows one would start a cell.
    return re.sub(r"(^|;)(?=\s*[=+@-])", r"\1'", text)


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return defused(value) if isinstance(value, str) else value
