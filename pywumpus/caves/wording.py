"""Cells and lists as they read in sentences."""

from collections.abc import Iterable, Sequence

from pywumpus.caves.grid import Cell
from pywumpus.core.cells import name

_MOST_CELLS = 6


def join(words: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else words[0]


def names(cells: Iterable[Cell], conjunction: str = "and") -> str:
    """List cells in order, cutting a long list short."""
    words = [name(cell) for cell in sorted(cells)]
    if len(words) > _MOST_CELLS:
        words[_MOST_CELLS - 1 :] = [f"{len(words) - _MOST_CELLS + 1} more"]
    return join(words, conjunction)
