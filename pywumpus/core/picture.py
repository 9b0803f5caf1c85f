"""Drawings as plain values, so that no game needs a terminal library."""

from collections.abc import Sequence
from typing import NamedTuple

Span = tuple[str, str]  # Text and its style, in Rich's words: ("W", "bold red").


class Picture(NamedTuple):
    """Rows of styled text, with a legend."""

    title: str
    rows: Sequence[Sequence[Span]]
    legend: Sequence[tuple[Span, str]] = ()  # Each symbol, and what it means.
    player: str = "agent"  # How the legend's words for the player begin.

    def lines(self) -> list[str]:
        """Return the rows as text without colour."""
        return ["".join(text for text, _ in row) for row in self.rows]

    def grid(self) -> list[list[Span]]:
        """Return the rows, with a span for each character."""
        return [[(c, style) for text, style in row for c in text] for row in self.rows]

    def find_player(self) -> tuple[int, int] | None:
        """Return the player's column and row in the grid."""
        signs = {(text[0], style) for (text, style), m in self.legend if m.startswith(self.player)}
        rows = enumerate(self.grid())
        return next(
            ((x, y) for y, row in rows for x, span in enumerate(row) if span in signs), None
        )
