"""Drawings as plain values, so that no game needs a terminal library."""

from collections.abc import Sequence
from typing import NamedTuple

Span = tuple[str, str]  # Text and its style, in Rich's words: ("W", "bold red").


class Picture(NamedTuple):
    title: str
    rows: Sequence[Sequence[Span]]
    legend: Sequence[tuple[Span, str]] = ()  # Each symbol, and what it means.

    def lines(self) -> list[str]:
        """Return the rows as text without colour."""
        return ["".join(text for text, _ in row) for row in self.rows]
