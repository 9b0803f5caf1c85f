"""Which safe room to try next, when the search ends at the prize and a wall may be anywhere.

Each way into a room that is almost as near as the nearest gets a handicap, in actions, and the
lowest total wins. The handicaps were fitted on generated caves.
"""

from collections.abc import Set
from typing import NamedTuple

from pywumpus.caves.grid import Cell, Pose, distance, neighbours
from pywumpus.caves.odds.prior import Extent, Prior, extents
from pywumpus.caves.planning.routes import Search
from pywumpus.caves.reasoning.reasoner import CaveReasoner

_DETOUR = 4


class Handicaps(NamedTuple):
    wall_in_passing: float  # Times the chance that the room is a wall, if it is next door.
    wall_elsewhere: float
    beside_unexplored: float  # For each such neighbour, times the chance that it is a room.
    beside_unseen: float
    beside_suspect: float
    beside_visited: float
    clear_ahead: float  # If the walk may go straight on into another new room.
    per_cell_from_home: float
    new_line: float  # If the room would widen the trail's box.
    beside_quarry: float  # If it would help to place a wumpus that is worth killing.


class Room(NamedTuple):
    cell: Cell
    actions: list[str]
    chance: float  # That it is a room, and not a wall.


class Tour:
    def __init__(self, reasoner: CaveReasoner, prior: Prior, handicaps: Handicaps) -> None:
        self._reasoner, self._prior, self._handicaps = reasoner, prior, handicaps
        self._surveyed: object = None

    def next_room(self, quarry: Set[Cell], only_beside: bool = False) -> Room:
        """Return the way to an unexplored room, of which there must be one."""
        reasoner = self._reasoner
        self._survey()
        goals = reasoner.knowledge.unexplored
        if only_beside:
            goals = goals & {cell for place in quarry for cell in neighbours(place)} or goals
        search = Search(reasoner.pose, reasoner.trail.visited, goals)
        totals = []
        longest = None
        for length, layer in enumerate(search):
            poses = [Pose(*state) for state in layer if state[0] in goals]
            totals += [(length + self._handicap(pose, quarry), pose) for pose in poses]
            if totals and longest is None:
                longest = length + _DETOUR
            if length == longest:
                break
        _, end = min(totals)
        return Room(end.cell, search.actions_to(end), self._inside(end.cell))

    def _survey(self) -> None:
        """Update the rough chances of the sides, which heed the prior and the bumps alone."""
        frame, box = self._reasoner.frame, self._reasoner.trail.outline
        state = (
            box.width,
            box.height,
            len(frame.knowledge.outer_columns),
            len(frame.knowledge.outer_rows),
        )
        if state != self._surveyed:
            self._surveyed = state
            across, up = extents(frame, self._prior, admit_short=True)
            self._columns = _line_chances(across, box.west, box.east)
            self._rows = _line_chances(up, box.south, box.north)
            self.expected_rooms = _mean_length(across) * _mean_length(up)

    def _inside(self, cell: Cell) -> float:
        return self._columns.get(cell[0], 1) * self._rows.get(cell[1], 1)

    def _handicap(self, pose: Pose, quarry: Set[Cell]) -> float:
        reasoner, handicaps, cell = self._reasoner, self._handicaps, pose.cell
        knowledge, visited = reasoner.knowledge, reasoner.trail.visited
        as_room = handicaps.per_cell_from_home * distance(cell, reasoner.cave.start.cell)
        if reasoner.trail.outline.walls_in_line(cell) is not None:
            as_room += handicaps.new_line
        if not quarry.isdisjoint(neighbours(cell)):
            as_room += handicaps.beside_quarry
        ahead = pose.ahead()
        for near in neighbours(cell):
            if near in visited:
                as_room += handicaps.beside_visited
            elif near in knowledge.suspects and near not in knowledge.safe:
                as_room += handicaps.beside_suspect * self._inside(near)
            else:
                is_safe = near in knowledge.safe
                worth = handicaps.beside_unexplored if is_safe else handicaps.beside_unseen
                as_room += (worth + handicaps.clear_ahead * (near == ahead)) * self._inside(near)
        in_passing = distance(cell, reasoner.pose.cell) == 1
        as_wall = handicaps.wall_in_passing if in_passing else handicaps.wall_elsewhere
        return self._inside(cell) * as_room + (1 - self._inside(cell)) * as_wall


def _line_chances(axis: list[Extent], low: int, high: int) -> dict[int, float]:
    """Return how likely the two lines on each side of the trail are to be in the cave."""
    chances = dict.fromkeys((low - 2, low - 1, high + 1, high + 2), 0.0)
    total = sum(float(extent.weight) for extent in axis)
    for length, firsts, _, weight in axis:
        share = float(weight) / total / len(firsts)
        for line in chances:
            covering = range(max(firsts.start, line - length + 1), min(firsts.stop, line + 1))
            chances[line] += share * len(covering)
    return chances


def _mean_length(axis: list[Extent]) -> float:
    return sum(float(e.weight) * e.length for e in axis) / sum(float(e.weight) for e in axis)
