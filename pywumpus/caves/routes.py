"""Shortest routes, where a turn costs as much as a move."""

from collections.abc import Callable, Container, Iterator, Mapping
from typing import TypeVar

from pywumpus.caves.grid import DIRECTIONS, Cell, Pose
from pywumpus.caves.vocabulary import FORWARD, LEFT, RIGHT

S = TypeVar("S")
State = tuple[Cell, int]  # A pose as a bare tuple, which is much quicker to make.


class RouteSearch:
    """A breadth-first search over poses, which goes no further than it is asked to.

    It walks on `floor`. It may step onto one of the `ends`, but not beyond: a cell that nobody
    has stood in may turn out to be a wall.
    """

    def __init__(self, start: Pose, floor: Container[Cell], ends: Container[Cell] = ()) -> None:
        self._start = start
        self._floor = floor
        self._ends = ends
        self._came_by: dict[State, tuple[State, str] | None] = {start: None}

    def __iter__(self) -> Iterator[list[State]]:
        """Yield the poses that take no action to reach, then one action, then two..."""
        floor, ends, came_by = self._floor, self._ends, self._came_by
        layer: list[State] = [self._start]
        while layer:
            yield layer
            following = []
            for state in layer:
                cell, facing = state
                if cell not in floor:
                    continue
                dx, dy = DIRECTIONS[facing]
                ahead = cell[0] + dx, cell[1] + dy
                moves = [((cell, (facing - 1) % 4), LEFT), ((cell, (facing + 1) % 4), RIGHT)]
                if ahead in floor or ahead in ends:
                    moves.insert(0, ((ahead, facing), FORWARD))
                for reached, action in moves:
                    if reached not in came_by:
                        came_by[reached] = state, action
                        following.append(reached)
            layer = following

    def nearest(self, is_goal: Callable[[State], bool]) -> Pose:
        for layer in self:
            for state in filter(is_goal, layer):
                return Pose(*state)
        raise ValueError("no goal can be reached")

    def actions_to(self, state: State) -> list[str]:
        return retrace(state, self._came_by)


def retrace(state: S, came_by: Mapping[S, tuple[S, str] | None]) -> list[str]:
    """Return the actions by which a search came to `state`."""
    actions = []
    while link := came_by.get(state):
        state, action = link
        actions.append(action)
    return actions[::-1]


def route(start: Pose, floor: Container[Cell], goals: Container[Cell]) -> tuple[Cell, list[str]]:
    """Return the nearest of `goals`, which must be on or beside the floor, and the way there."""
    search = RouteSearch(start, floor, goals)
    end = search.nearest(lambda state: state[0] in goals)
    return end.cell, search.actions_to(end)
