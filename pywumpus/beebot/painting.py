"""Painting BeeBot's window with pygame."""

from collections.abc import Iterable

import pygame
from pygame import Rect, Surface, Vector2

from pywumpus.beebot.rules import BeeState, Cell, HexBoard, Widget, letter
from pywumpus.beebot.world import BeeWorld
from pywumpus.core.scene import CELL, HEXAGONS
from pywumpus.core.wording import printable
from pywumpus.engine.game import Caption

PAPER, INK, QUIET, KEYCAP = "#ffffff", "#1c2433", "#5d6879", "#e4e8ef"
FLOOR, OBSTACLE, CROSS = "#f6f0e2", "#5a6475", "#7f8a9c"
TARGET, COVERED, GOOD = "#e6f6e9", "#bfe5c9", "#1d7c43"
HONEY, STRIPE, WING, POINTER = "#f7c531", "#2a2415", "#cfe6fb", "#d9480f"
TINTS = ("#3b7ddd", "#b04fc0", "#13898f", "#d2562b", "#6a62d8")

_OVERSAMPLING = 2  # pygame's shapes have jagged edges unless they are drawn large and shrunk.
_MARGIN, _HEADER, _FOOTER = 24, 76, 112


def paint(surface: Surface, world: BeeWorld, caption: Caption) -> None:
    """Paint the whole window: the heading, the board, the message and the keys."""
    width, height = surface.get_size()
    surface.fill(PAPER)
    room = Rect(_MARGIN, _HEADER, max(1, width - 2 * _MARGIN), max(1, height - _HEADER - _FOOTER))
    large = Surface(Vector2(room.size) * _OVERSAMPLING)
    _Painter(large, world.level.board).paint(world.now)
    surface.blit(pygame.transform.smoothscale(large, room.size), room)

    targets = world.level.board.targets
    covered = f"{len(targets & world.now.covered)} of {len(targets)} targets covered"
    surface.blit(_text(caption.title, 34, INK), (_MARGIN, 18))
    surface.blit(_text(f"step {caption.steps}, {covered}", 23, QUIET), (_MARGIN, 48))
    verdict = f"Solved at cost {world.score}" if world.solved else f"cost {world.score}"
    cost = _text(verdict, 42, GOOD if world.solved else INK)
    surface.blit(cost, cost.get_rect(topright=(width - _MARGIN, 22)))
    surface.blit(_text(caption.message, 25, INK, room.width), (_MARGIN, room.bottom + 14))
    _paint_keys(surface, caption.keys.items(), height - 30)


def _paint_keys(surface: Surface, keys: Iterable[tuple[str, str]], y: int) -> None:
    x = _MARGIN
    for key, word in keys:
        cap = Rect(x, y - 13, 26, 26)
        name = _text(key.upper(), 22, INK)
        pygame.draw.rect(surface, KEYCAP, cap, border_radius=6)
        surface.blit(name, name.get_rect(center=cap.center))
        label = _text(word.replace("_", " "), 22, QUIET)
        x = surface.blit(label, label.get_rect(midleft=(cap.right + 6, y))).right + 16


def _text(text: str, size: int, colour: str, width: int = 0) -> Surface:
    return pygame.font.Font(None, size).render(printable(text), True, colour, None, width)


class _Painter:
    """Draws a board as large as fits. Lengths are in hundredths of a cell's height."""

    def __init__(self, surface: Surface, board: HexBoard) -> None:
        self._surface = surface
        self._board = board
        room = Vector2(surface.get_size())
        size = Vector2(HEXAGONS.size(board.cols, board.rows))
        self._scale = min(room.x / size.x, room.y / size.y)
        first_centre = Vector2(HEXAGONS.reach, CELL / 2)
        self._origin = room / 2 + (first_centre - size / 2) * self._scale

    def paint(self, state: BeeState) -> None:
        self._surface.fill(PAPER)
        covered = state.covered
        for cell in self._board.cells():
            self._paint_cell(cell, cell in covered)
        for index, widget in enumerate(state.widgets):
            self._widget(widget, letter(index), TINTS[index % len(TINTS)])
        self._bee(self._centre(state.bee), 60 * state.facing)

    def _paint_cell(self, cell: Cell, is_covered: bool) -> None:
        centre = self._centre(cell)
        if cell in self._board.obstacles:
            self._hexagon(OBSTACLE, centre, 55)
            for turn in (45, -45):
                self._bar(CROSS, centre, turn, 4, -26, 26)
        elif cell not in self._board.targets:
            self._hexagon(FLOOR, centre, 55)
        elif is_covered:
            self._hexagon(GOOD, centre, 55)
            self._hexagon(COVERED, centre, 48)
        else:
            self._hexagon(TARGET, centre, 55)
            for colour, radius in ((GOOD, 29), (TARGET, 24), (GOOD, 15), (TARGET, 10)):
                self._disc(colour, centre, radius)

    def _widget(self, widget: Widget, name: str, colour: str) -> None:
        hub = self._centre(widget.centre)
        for arm in map(self._centre, widget.cells - {widget.centre}):
            self._bar(colour, hub, Vector2(0, 1).angle_to(arm - hub), 13, 0, CELL)
            self._disc(colour, arm, 27)
            self._letter(name, arm)
        for shade, radius in ((colour, 35), (PAPER, 28), (colour, 25)):
            self._disc(shade, hub, radius)
        self._letter(name.upper(), hub)

    def _bee(self, centre: Vector2, turn: float) -> None:
        for side in (-1, 1):
            wing = centre + Vector2(23 * side, 6).rotate(turn) * self._scale
            self._oval(STRIPE, wing, turn - 40 * side, 12.5, 21.5)
            self._oval(WING, wing, turn - 40 * side, 10, 19)
        body = centre + Vector2(0, 8).rotate(turn) * self._scale
        self._oval(STRIPE, body, turn, 18.5, 28.5)
        self._oval(HONEY, body, turn, 16, 26)
        self._bar(STRIPE, body, turn, 16.5, -6, 1)
        self._bar(STRIPE, body, turn, 15, 8, 14)
        self._disc(STRIPE, centre + Vector2(0, -20).rotate(turn) * self._scale, 12)
        self._shape(POINTER, centre, turn, [(0, -47), (11, -34), (-11, -34)])

    def _centre(self, cell: Cell) -> Vector2:
        return self._origin + Vector2(HEXAGONS.centre((cell[1], cell[0]))) * self._scale

    def _letter(self, name: str, centre: Vector2) -> None:
        text = _text(name, max(1, int(48 * self._scale)), PAPER)
        self._surface.blit(text, text.get_rect(center=centre))

    def _disc(self, colour: str, centre: Vector2, radius: float) -> None:
        pygame.draw.circle(self._surface, colour, centre, radius * self._scale)

    def _hexagon(self, colour: str, centre: Vector2, radius: float) -> None:
        self._oval(colour, centre, 0, radius, radius, corners=6)

    def _oval(
        self, colour: str, centre: Vector2, turn: float, rx: float, ry: float, corners: int = 48
    ) -> None:
        circle = (Vector2(1, 0).rotate(360 * k / corners) for k in range(corners))
        self._shape(colour, centre, turn, [(rx * point.x, ry * point.y) for point in circle])

    def _bar(
        self, colour: str, centre: Vector2, turn: float, half: float, top: float, bottom: float
    ) -> None:
        corners = [(-half, top), (half, top), (half, bottom), (-half, bottom)]
        self._shape(colour, centre, turn, corners)

    def _shape(
        self, colour: str, centre: Vector2, turn: float, corners: Iterable[tuple[float, float]]
    ) -> None:
        """Fill a polygon whose corners are given around `centre`, turned by `turn` degrees."""
        points = [centre + Vector2(corner).rotate(turn) * self._scale for corner in corners]
        pygame.draw.polygon(self._surface, colour, points)
