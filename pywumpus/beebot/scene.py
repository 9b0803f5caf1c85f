"""BeeBot's board. Nothing is hidden, so there is only one."""

from collections.abc import Mapping, Sequence

from pywumpus.beebot.rules import ARMS, Cell, letter, step
from pywumpus.beebot.world import BeeWorld
from pywumpus.core.scene import HEXAGONS, WORLD, Axes, Board, Note, Scene, Spot, Tile, Tiles

TINTS = 5  # As many as `boards.css` has.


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
            arms, name = sorted(ARMS[widget.size][widget.orientation]), letter(index)
            parts = {step(widget.centre, arm): ("arm", [(arm + 3) % 6]) for arm in arms}
            for cell, (part, links) in {**parts, widget.centre: ("hub", arms)}.items():
                on_target = cell in self._board.targets
                marks = ["hexagon", *["covered"] * on_target, *(f"link@{60 * k}" for k in links)]
                role = "An arm" if part == "arm" else "The centre"
                note = Note(f"{role} of widget {name}{', on a target' * on_target}.")
                label = name.upper() if part == "hub" else name
                tiles[cell] = Tile(" ".join([*marks, part]), label, note, index % TINTS)
        bee, facing = self._world.now.bee, self._world.percept["bee"][2]
        on_target = bee in self._board.targets
        note = Note(f"The bee, facing {facing}{', on a target' * on_target}.")
        tiles[bee] = Tile("hexagon" + " target" * on_target, note=note)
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

    def _ground(self, cell: Cell) -> Tile | None:
        if cell in self._board.obstacles:
            return Tile("obstacle", note=Note("An obstacle."))
        if cell in self._board.targets:
            return Tile("hexagon target", note=Note("A target that no widget covers."))
        return None
