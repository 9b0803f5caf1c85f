"""A scenario's `map` as rows of text, whichever way it is written."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pywumpus.core.errors import InputError
from pywumpus.core.io.document import Document
from pywumpus.core.io.yaml import Block
from pywumpus.core.limits import MAX_SIDE


class Row(NamedTuple):
    """One row of a map, and its line in the file."""

    text: str
    line: int | None


def map_rows(document: Document) -> list[Row]:
    """Return the rows of a `|` block, of a list of rows, or of a list of lists of symbols."""
    drawing, key_line = document.data.get("map"), document.line(("map",))
    rows = []
    if isinstance(drawing, list | tuple) and all(map(_is_row, drawing)):
        rows = [
            Row(row if isinstance(row, str) else " ".join(row), document.line(("map", index)))
            for index, row in enumerate(drawing)
        ]
    elif isinstance(drawing, Block) and key_line:
        rows = numbered_rows(drawing, key_line + 1)
    # Without its '|', YAML folds the rows into one; a mapping from Python has no such trap.
    elif isinstance(drawing, str) and (key_line is None or "\n" in drawing.strip()):
        rows = [Row(text, key_line) for text in drawing.split("\n")]
    rows = [row for row in rows if row.text.strip()]
    if not rows:
        remedy = (
            "Write 'map: |' with the rows indented below, or quote each row of a list: "
            "otherwise '#' starts a comment."
        )
        raise document.error(("map",), "the map is not a block or a list of rows", remedy)
    return rows


def numbered_rows(text: str, first_line: int = 1) -> list[Row]:
    """Return the lines of `text` that are not blank."""
    return [Row(row, n) for n, row in enumerate(text.split("\n"), first_line) if row.strip()]


def common_width(rows: Sequence[Row], widths: Sequence[int], stated: int | None = None) -> int:
    """Return the one width of all rows. Errors give a line, and leave the file to the caller."""
    usual = stated or Counter(widths).most_common(1)[0][0]
    if max(usual, len(rows)) > MAX_SIDE:
        cause = f"the map is over {MAX_SIDE:,} cells on a side"
        raise InputError(cause, "Use a smaller one.", line=rows[0].line)
    for row, width in zip(rows, widths, strict=True):
        if width != usual:
            cause = f"this row has {width} cells, where the map is {usual} wide"
            remedy = "Give every row as many cells, with one symbol for each."
            raise InputError(cause, remedy, line=row.line)
    return usual


def _is_row(row: object) -> bool:
    return isinstance(row, str) or (
        isinstance(row, list | tuple) and all(isinstance(symbol, str) for symbol in row)
    )
