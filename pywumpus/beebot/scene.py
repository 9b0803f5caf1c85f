"""BeeBot on a page. Nothing is hidden from the agent, so there is only one board."""

from collections.abc import Mapping, Sequence

from pywumpus.beebot.rules import ARMS, Cell, letter, step
from pywumpus.beebot.world import BeeWorld
from pywumpus.core.scene import HEXAGONS, WORLD, Axes, Board, Note, Scene, Spot, Tile, Tiles

TINTS = 5  # The number of widget colours in `boards.css`.


class BeeScene(Scene):
    """The board in hexagons."""

    boards = (Board(WORLD, "The board", "hexagon"),)
    lattice = HEXAGONS
    figure = "bee"
    outline = "selected-hexagon"
    score_name = "cost"
    route_steps = 10  # A whole plan crosses itself too often to be read.

    def __init__(self, world: BeeWorld) -> None:
        self._world = world
        self._board = board = world.level.board
        self.columns, self.rows = board.cols, board.rows
        self.legend = {
            "bee": "bee",
            "hub": "widget's centre",
            "arm": "widget's arm",
            "target": "target",
            "covered": "target, covered",
            "obstacle": "obstacle",
        }
        self._stale = {*board.obstacles, *board.targets}

    def tiles(self) -> Mapping[str, Tiles]:
        tiles = {cell: self._ground(cell) for cell in self._stale}
        for index, widget in enumerate(self._world.now.widgets):
            arms = sorted(ARMS[widget.size][widget.orientation])
            for arm in arms:  # An arm is linked back to the centre, in the opposite direction.
                cell = step(widget.centre, arm)
                tiles[cell] = self._widget_tile(index, cell, "arm", [(arm + 3) % 6])
            tiles[widget.centre] = self._widget_tile(index, widget.centre, "hub", arms)
        bee = self._world.now.bee
        summary = f"The bee, facing {self._world.percept['bee'][2]}"
        if bee in self._board.targets:
            tiles[bee] = Tile("hexagon target", note=Note(f"{summary}, on a target."))
        else:
            tiles[bee] = Tile("hexagon", note=Note(f"{summary}."))
        self._stale = {*self._world.now.covered, bee}
        return {WORLD: {(column, row): tile for (row, column), tile in tiles.items()}}

    def pose(self) -> tuple[Spot, int]:
        (row, column), facing, _ = self._world.now
        return (column, row), 60 * facing

    def axes(self, board: str) -> Axes:
        return super().axes(board)._replace(across="column", down="row")

    def facts(self) -> Sequence[str]:
        targets = self._board.targets
        return [f"{len(targets & self._world.now.covered)} of {len(targets)} targets covered"]

    def _widget_tile(self, index: int, cell: Cell, part: str, links: Sequence[int]) -> Tile:
        """Return the tile of a widget's "hub" or "arm", with a bar in each direction of `links`."""
        name = letter(index)
        marks = ["hexagon"]
        summary = f"{'The centre' if part == 'hub' else 'An arm'} of widget {name}"
        if cell in self._board.targets:
            marks.append("covered")
            summary += ", on a target"
        marks += [*(f"link@{60 * direction}" for direction in links), part]
        label = name.upper() if part == "hub" else name
        return Tile(" ".join(marks), label, Note(f"{summary}."), index % TINTS)

    def _ground(self, cell: Cell) -> Tile | None:
        if cell in self._board.obstacles:
            return Tile("obstacle", note=Note("An obstacle."))
        if cell in self._board.targets:
            return Tile("hexagon target", note=Note("A target that no widget covers."))
        return None
