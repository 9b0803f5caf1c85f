"""A CSV file that grows a row at a time, and survives being cut off anywhere."""

import os
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

from pywumpus.core.spreadsheet import csv_line


class Ledger:
    """Rows go to a draft, each on one line that starts with its number. `finish` renames it."""

    def __init__(self, path: Path, columns: Sequence[str]) -> None:
        self.path = path
        self.columns = columns
        self._draft = path.with_name(f"{path.name}.partial")
        self._header = csv_line(columns).encode()

    def sound_rows(self) -> int:
        """Count the rows before the first that is cut off, damaged or out of place."""
        source = self._draft if self._draft.exists() else self.path
        if not source.exists():
            return 0
        count = 0
        with source.open("rb") as file:
            if file.readline() == self._header:
                for line in file:
                    is_whole = line.endswith(b"\n") and b"\0" not in line
                    if not (is_whole and line.startswith(b"%d," % (count + 1))):
                        break
                    count += 1
        return count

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

    def _write(self, data: bytes) -> None:
        with self._draft.open("ab") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
