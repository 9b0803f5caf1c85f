"""Many worlds at once, as bits.

Each world is a board of bits, one bit a cell. A set of cells in every world is then one long
integer, so that a step of exploring them all is a few shifts and masks.
"""

from collections import Counter
from collections.abc import Iterable

from pywumpus.caves.grid import Cell


class Boards:
    """Worlds of the given boxes. A spare column and a spare row keep their boards apart."""

    def __init__(self, boxes: Counter[tuple[range, range]]) -> None:
        self._west = min(columns.start for columns, _ in boxes)
        self._south = min(rows.start for _, rows in boxes)
        self._stride = max(columns.stop for columns, _ in boxes) - self._west + 1
        self._height = max(rows.stop for _, rows in boxes) - self._south
        self._bytes = self._stride * (self._height + 1) // 8 + 1
        self.count = boxes.total()
        self.bits = 8 * self._bytes * self.count
        self.inside = self.join((self._box(*box), count) for box, count in boxes.items())
        self._tops = self.join([(1 << 8 * self._bytes - 1, self.count)])
        self._bottoms = self._tops >> 8 * self._bytes - 1

    def board(self, cells: Iterable[Cell]) -> int:
        places = ((x - self._west, y - self._south) for x, y in cells)
        return sum(
            1 << y * self._stride + x
            for x, y in places
            if 0 <= x < self._stride - 1 and 0 <= y < self._height
        )

    def join(self, runs: Iterable[tuple[int, int]]) -> int:
        """Lay boards end to end, each as many times as its count."""
        data = b"".join(board.to_bytes(self._bytes, "little") * count for board, count in runs)
        return int.from_bytes(data, "little")

    def everywhere(self, cells: Iterable[Cell]) -> int:
        return self.join([(self.board(cells), self.count)]) & self.inside

    def beside(self, cells: int) -> int:
        stride = self._stride
        return (cells << 1 | cells >> 1 | cells << stride | cells >> stride) & self.inside

    def where_any(self, cells: int) -> int:
        """Return every room of the worlds that have one of `cells`, found by the carry it makes."""
        tops = (cells + self._tops - self._bottoms) & self._tops
        return (tops - (tops >> 8 * self._bytes - 1)) & self.inside

    def first(self, cells: int) -> int:
        """Return one of `cells` in each world that has any, found by the borrow that it stops."""
        return cells & ~((cells | self._tops) - self._bottoms)

    def _box(self, columns: range, rows: range) -> int:
        row = (1 << len(columns)) - 1 << columns.start - self._west
        return sum(row << (y - self._south) * self._stride for y in rows)
