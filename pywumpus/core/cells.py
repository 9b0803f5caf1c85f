"""Cells as every game writes them: in a sentence, and in its beliefs."""

from collections.abc import Iterable


def name(cell: tuple[int, int]) -> str:
    return f"({cell[0]},{cell[1]})"


def listed(cells: Iterable[tuple[int, int]]) -> list[list[int]]:
    return [list(cell) for cell in sorted(cells)]
