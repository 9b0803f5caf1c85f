"""A cave: the true world, beside the agent's map turned to line up with it."""

from collections.abc import Mapping, Sequence

from pywumpus.caves.grid import Cell
from pywumpus.caves.reasoner import CaveReasoner
from pywumpus.caves.vocabulary import CONFOUNDED, GLITTER, SEE_GUN, STENCH
from pywumpus.caves.world import CaveWorld
from pywumpus.replay.follower import Follower
from pywumpus.replay.geometry import Spot
from pywumpus.replay.scenes.cave_mind import THINGS, CaveMind
from pywumpus.replay.scenes.scene import MIND, WORLD, Axes, Board, Scene, Tile, Tiles


class CaveScene(Scene):
    boards = (
        Board(WORLD, "The true world", "floor"),
        Board(MIND, "What the agent knows", "unknown"),
    )

    def __init__(self, world: CaveWorld, follower: Follower) -> None:
        self._world, self._follower = world, follower
        layout, cave = world.layout, world.cave
        self.columns, self.rows = layout.width, layout.height
        self.legend = {
            "agent": "agent",
            "home": "home",
            "visited": "visited",
            "safe": "proved safe",
            "wumpus": "wumpus",
            "maybe-wumpus-key": "maybe wumpus",
            "dead-wumpus": "dead wumpus",
            cave.trap: cave.trap,
            f"maybe-{cave.trap}-key": f"maybe {cave.trap}",
            f"{STENCH}-key": STENCH,
            f"{cave.trap_sign}-key": cave.trap_sign,
            THINGS[GLITTER]: "gold",
            THINGS[SEE_GUN]: "gun",
            "wall": "wall",
            "unknown": "unknown",
        }
        self._mind = CaveMind(self._spot_of_own)
        self._stale = {cell for row in layout.rows() for cell in row if not layout.is_floor(cell)}
        self._stale |= {*layout.traps, *layout.coins, *filter(None, [layout.gun])}

    def tiles(self) -> Mapping[str, Tiles]:
        world, reasoner = self._world, self._follower.reasoner()
        assert isinstance(reasoner, CaveReasoner)
        lively = {world.home, world.pose.cell, *filter(None, [world.layout.wumpus])}
        truth = {self._spot(cell): self._true_tile(cell) for cell in self._stale | lively}
        self._stale = {world.home}  # A portal may move it.
        known = self._mind.follow(reasoner)
        self.caveat = " ".join(self._mind.caveats)
        return {WORLD: truth, MIND: known}

    def pose(self) -> tuple[Spot, int]:
        return self._spot(self._world.pose.cell), 90 * self._world.pose.facing

    def axes(self, board: str) -> Axes:
        if board == WORLD:
            return Axes("x", "y", range(self.columns), range(self.rows - 1, -1, -1))
        frame, top = self._world.frame, self.rows - 1
        across = frame.facing % 2
        first = frame.relative((0, top))
        east, south = frame.relative((1, top)), frame.relative((0, top - 1))

        def numbers(axis: int, second: Cell, count: int) -> range:
            stride = second[axis] - first[axis]
            return range(first[axis], first[axis] + stride * count, stride)

        columns, rows = numbers(across, east, self.columns), numbers(1 - across, south, self.rows)
        return Axes("xy"[across], "yx"[across], columns, rows)

    def facts(self) -> Sequence[str]:
        world = self._world
        holdings = world.holdings() or ["the arrow"] * world.has_arrow
        return [f"holds {thing}" for thing in holdings]

    def has_jumped(self) -> bool:
        return bool(self._world.percept.get(CONFOUNDED))

    def _spot(self, cell: Cell) -> Spot:
        return cell[0], self.rows - 1 - cell[1]

    def _spot_of_own(self, cell: Cell) -> Spot:
        return self._spot(self._world.frame.absolute(cell))

    def _true_tile(self, cell: Cell) -> Tile | None:
        world, layout = self._world, self._world.layout
        if not layout.is_floor(cell):
            return Tile("wall")
        present = {
            "home": cell == world.home,
            world.cave.trap: cell in layout.traps,
            "wumpus" if world.wumpus else "dead-wumpus": cell == layout.wumpus,
            **{THINGS[sign]: cell in cells for sign, cells in world.things.items()},
        }
        marks = [mark for mark, is_here in present.items() if is_here]
        return Tile(" ".join(["floor", *marks])) if marks else None
