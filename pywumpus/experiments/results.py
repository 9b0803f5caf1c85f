"""A CSV file of results that grows a row at a time, and survives being cut off anywhere."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from pywumpus.core.errors import InputError
from pywumpus.core.io.text import csv_line, read_text, write_bytes

_QUOTED = re.compile(rb'"[^"]*"')
_CAPITALISED = re.compile(r"(?<=,)(TRUE|FALSE)(?=,)")


class ResultsFile:
    """Rows go to a draft, each on one line that starts with its number. `finish` renames it."""

    def __init__(self, path: Path, columns: Sequence[str]) -> None:
        self.path = path
        self.columns = columns
        self._draft = path.with_name(f"{path.name}.partial")
        self._header = csv_line(columns).encode()

    def sound_rows(self) -> tuple[int, bool]:
        """Count the rows before any that is cut off, damaged or out of place; tell if none is."""
        source = self._draft if self._draft.exists() else self.path
        if not source.exists():
            return 0, True
        with source.open("rb") as file:
            count, is_all = self._count(file)
        if is_all:
            return count, True
        restored = self._as_written(source)
        more, is_all = self._count(iter(restored))
        # A finished file that someone has edited is theirs to keep.
        if is_all if source == self.path else more > count:
            write_bytes(source, b"".join(restored))
            return more, is_all
        return max(count, more), False

    def resume(self, rows: int) -> None:
        """Keep that many sound rows, and drop the rest."""
        if not self._draft.exists() and self.path.exists():
            self.path.rename(self._draft)
        with self._draft.open("a+b") as file:
            file.seek(0)
            file.truncate(sum(map(len, islice(file, rows + 1))) if rows else 0)
        if not rows:
            self._write(self._header)

    def append(self, rows: Iterable[Sequence[object]]) -> None:
        self._write("".join(map(csv_line, rows)).encode(errors="backslashreplace"))

    def finish(self) -> None:
        if self._draft.exists():
            self._draft.replace(self.path)

    def _count(self, lines: Iterator[bytes]) -> tuple[int, bool]:
        count = 0
        if next(lines, None) != self._header:
            return count, False
        for line in lines:
            if not (line.startswith(b"%d," % (count + 1)) and self._is_whole(line)):
                return count, False
            count += 1
        return count, True

    def _is_whole(self, line: bytes) -> bool:
        cells = _QUOTED.sub(b"", line).count(b",") + 1
        return line.endswith(b"\n") and b"\0" not in line and cells == len(self.columns)

    def _as_written(self, source: Path) -> list[bytes]:
        """Return the lines without what an editor or a spreadsheet does to a file that it saves."""
        try:
            lines = read_text(source).split("\n")
        except InputError:  # A crash may leave anything after the last sound row.
            return []
        if source == self._draft:
            lines.pop()  # Without its end, a line may be cut off.
        rows = (_CAPITALISED.sub(lambda word: word[0].lower(), line.strip()) for line in lines)
        return [f"{row}\n".encode() for row in rows if row.strip(",")]

    def _write(self, data: bytes) -> None:
        with self._draft.open("ab") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
