"""Cutting pictures down to the part around the player, so that they fit a terminal."""

from collections.abc import Sequence

from pywumpus.core.picture import Picture, Span

_GAP = 6  # Between pictures, and a little more.
_LEAST_ROWS = 5
_PLAYERS = ("agent", "bee")  # How a legend's words for the player begin.


def fit(pictures: Sequence[Picture], columns: int, rows: int) -> list[Picture]:
    """Return the pictures, each cut to its share of the room if that is too small for it."""
    width = (columns + _GAP) // len(pictures) - _GAP
    return [_crop(picture, max(width, 1), max(rows, _LEAST_ROWS)) for picture in pictures]


def _crop(picture: Picture, width: int, height: int) -> Picture:
    grid = [[(c, style) for text, style in row for c in text] for row in picture.rows]
    widest = max(map(len, grid))
    if widest <= width and len(grid) <= height:
        return picture
    x, y = _find_player(picture, grid)
    left = max(0, min(widest - width, x - width // 2))
    top = max(0, min(len(grid) - height, y - height // 2))
    rows = [row[left : left + width] for row in grid[top : top + height]]
    return picture._replace(title=f"{picture.title} (part)", rows=rows)


def _find_player(picture: Picture, grid: list[list[Span]]) -> tuple[int, int]:
    signs = {(text[0], style) for (text, style), m in picture.legend if m.startswith(_PLAYERS)}
    places = ((x, y) for y, row in enumerate(grid) for x, span in enumerate(row) if span in signs)
    return next(places, (0, 0))
