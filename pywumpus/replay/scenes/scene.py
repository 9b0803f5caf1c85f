"""What a board shows, in terms that are the same for every game."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pywumpus.replay.geometry import SQUARES, Spot

WORLD, MIND = "world", "mind"


class Note(NamedTuple):
    """What selecting a cell shows."""

    summary: str
    observations: tuple[tuple[int, str], ...] = ()  # Each with its step.
    rules: tuple[str, ...] = ()
    witnesses: tuple[Spot, ...] = ()  # Where the observations were made.


class Tile(NamedTuple):
    marks: str  # Ids in `symbols.svg`, bottom first. "link@60" is "link", turned by 60 degrees.
    label: str = ""
    note: Note | None = None
    tint: int = 0


class Axes(NamedTuple):
    """The coordinates of a board, which may be turned."""

    across: str  # The name of the coordinate that changes from column to column.
    down: str
    columns: Sequence[int]
    rows: Sequence[int]


class Board(NamedTuple):
    name: str
    title: str
    blank: str  # The mark of a cell without a tile.


Tiles = dict[Spot, Tile | None]


class Scene(ABC):
    """Follows one game, and says after each step what has to be drawn anew."""

    boards: Sequence[Board]
    legend: Mapping[str, str]  # For each mark, or its enlargement "MARK-key", the meaning.
    columns: int
    rows: int
    lattice = SQUARES
    figure = "agent"  # The mark of the player.
    score_name = "score"
    route_steps = 40  # How much of the route is drawn, ahead and behind.
    caveat = ""  # What is missing from this step on.

    @abstractmethod
    def tiles(self) -> Mapping[str, Tiles]:
        """Return, by board, at least the tiles that have changed since the last call."""

    @abstractmethod
    def pose(self) -> tuple[Spot, int]:
        """Return where the player is, and its facing in degrees clockwise from up."""

    def axes(self, board: str) -> Axes:
        return Axes("x", "y", range(self.columns), range(self.rows))

    def facts(self) -> Sequence[str]:
        """Return a few words each on how things stand."""
        return ()

    def in_view(self) -> Sequence[Spot]:
        """Return the distant cells that the latest percept showed."""
        return ()

    def has_jumped(self) -> bool:
        """Tell whether the latest step broke the player's route."""
        return False

    def write_score(self, score: float) -> str:
        return str(score)
