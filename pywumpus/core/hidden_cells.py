"""The ways in which YAML would drop part of a map, by taking a wall's `#` for a comment."""

import re
from collections.abc import Sequence

import yaml

from pywumpus.core.errors import InputError

_COMMENT = re.compile(r"\s*#")
_WORD = re.compile(r"[a-z]{2}")  # What a real comment has, and a row has not.


def refuse_hidden_cells(event: yaml.ScalarEvent, lines: Sequence[str], source: str) -> None:
    """Check the text of a map, or of one of its rows, against the lines of its file."""
    start, end = event.start_mark, event.end_mark
    if start is None or end is None or end.line >= len(lines):
        return
    if event.style == "|":
        if _is_next_row(event.value, lines[end.line], end.column):
            cause = "this row is indented less than the one above, which makes it a comment"
            raise InputError(cause, "Indent all rows alike.", source=source, line=end.line + 1)
    elif event.style:
        return
    elif "\n" in event.value:
        cause = "the map has no '|', so a row that starts with '#' would be a comment"
        raise InputError(cause, "Write 'map: |'.", source=source, line=start.line + 1)
    elif _looks_like_cells(lines[end.line], end.column):
        cause = "the rest of this row is a comment, since a space comes before its '#'"
        remedy = "Put the row in quotes, or write 'map: |'."
        raise InputError(cause, remedy, source=source, line=end.line + 1)


def _is_next_row(block: str, line: str, column: int) -> bool:
    if line[:column].strip():  # The block ran to the end of the file.
        return False
    last = "".join(block.strip().rpartition("\n")[2].split())
    return len("".join(line.split())) == len(last) and _looks_like_cells(line, 0)


def _looks_like_cells(line: str, column: int) -> bool:
    return _COMMENT.match(line, column) is not None and not _WORD.search(line, column)
