"""A level in numbers: cells, the places of each widget, and every move between them.

A *spot* is the number of an open cell, and a set of spots is a bit mask. A *place* is the number
of one centre and orientation of a widget. A *pose* is `6 * spot + facing`.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise, permutations, product
from math import factorial, prod
from time import monotonic
from typing import NamedTuple

from pywumpus.beebot.rules import (
    FORWARD,
    REVERSE,
    BeeState,
    Cell,
    HexBoard,
    Widget,
    attempt,
    decimal,
    step,
)
from pywumpus.core.caches import cached

# The time and memory that a search may spend, and how far it has got.

TIME_LIMIT, MEMORY_LIMIT = "time-limit", "memory-limit"
MEGABYTE = 10**6

_PROGRESS_SECONDS = 2


class Exhausted(Exception):
    """A limit has ended the search."""

    def __init__(self, outcome: str, limit: str) -> None:
        super().__init__(f"The search reached its limit of {limit}.")
        self.outcome = outcome


class Budget:
    """Memory is counted from the entries stored, so a run ends at the same node on any machine."""

    def __init__(
        self,
        seconds: float = math.inf,
        megabytes: float = math.inf,
        progress: Callable[[str], None] | None = None,
    ) -> None:
        self.nodes = 0  # Expanded so far.
        self.bound = 0  # No plan costs less.
        self.held = 0  # Bytes in tables that last as long as the search.
        self._seconds, self._megabytes, self._progress = seconds, megabytes, progress
        self._began = monotonic()
        self._told = 0.0

    @property
    def elapsed(self) -> float:
        return monotonic() - self._began

    def affords(self, more_bytes: int) -> bool:
        return self.held + more_bytes <= self._megabytes * MEGABYTE

    def check(self, more_bytes: int = 0) -> None:
        """Raise `Exhausted` at a limit, and tell the progress if that is due."""
        elapsed = self.elapsed
        if elapsed >= self._seconds:
            raise Exhausted(TIME_LIMIT, f"{self._seconds:g} s")
        if not self.affords(more_bytes):
            raise Exhausted(MEMORY_LIMIT, f"{self._megabytes:g} MB")
        if self._progress and elapsed >= self._told + _PROGRESS_SECONDS:
            self._told = elapsed
            nodes = f"{self.nodes:,} nodes, " if self.nodes else ""
            bound = f"no plan costs under {decimal(self.bound)}" if self.bound else "preparing"
            self._progress(f"{elapsed:.0f} s: {nodes}{bound}")


# A level in numbers: cells, the places of each widget, and every move between them.

Places = tuple[int, ...]  # By widget.

NEVER = 2**15 - 1  # The estimate for a state that cannot reach the goal; it fills 16 bits.
MOST = NEVER // 2  # Either part of any other estimate is cut off here.

_BYTES_PER_MOVE = 260
_MIDDLE = 4  # An even row and column, far enough from the edge for any move.


class WidgetMove(NamedTuple):
    """What the bee can do to a widget, if no other widget is in the way."""

    spot: int  # The bee's, afterwards.
    place: int  # The widget's, afterwards.
    cost: int
    needs: int  # The spots that the bee and the widget newly take.


class Track:
    """Every place that a widget could reach if it were alone. Widgets that are alike share one."""

    def __init__(self, first: Widget) -> None:
        self.size = first.size
        self.places = {first: 0}
        self.masks: list[int] = []  # By place, the spots filled.
        self.moves: list[dict[int, list[WidgetMove]]] = []  # By place, and by the bee's pose.
        # By place, the places from which one move leads there, and its cost.
        self.sources: defaultdict[int, set[tuple[int, int]]] = defaultdict(set)

    def __len__(self) -> int:
        return len(self.masks)

    def edges(self) -> Iterator[tuple[int, int, WidgetMove]]:
        """Yield every move, after the place and the spot that it starts from."""
        for place, by_pose in enumerate(self.moves):
            for pose, moves in by_pose.items():
                yield from ((place, pose // 6, move) for move in moves)


class Space:
    """A level's states as numbers, with the moves between them."""

    def __init__(self, board: HexBoard, start: BeeState, budget: Budget) -> None:
        self._board, self._budget = board, budget
        self.cells = [cell for cell in board.cells() if board.is_open(cell)]
        self._spots = {cell: spot for spot, cell in enumerate(self.cells)}
        self.targets = self._mask(board.targets)
        # By spot and direction; None at an edge or an obstacle.
        self.neighbours = [[self._spots.get(step(c, d)) for d in range(6)] for c in self.cells]
        self.tracks: list[Track] = []  # By widget.
        for widget in start.widgets:
            shared = next((track for track in self.tracks if widget in track.places), None)
            self.tracks.append(shared or self._track(widget))
        self.start_pose = self._pose(start)
        self.start_places = tuple(self.tracks[i].places[w] for i, w in enumerate(start.widgets))

    def _mask(self, cells: Iterable[Cell]) -> int:
        return sum(1 << self._spots[cell] for cell in cells)

    def _pose(self, state: BeeState) -> int:
        return 6 * self._spots[state.bee] + state.facing

    def _track(self, first: Widget) -> Track:
        track, found = Track(first), [first]
        for widget in found:
            by_pose: dict[int, list[WidgetMove]] = {}
            for before, after, cost in self._handlings(widget):
                (moved,) = after.widgets
                if moved not in track.places:
                    track.places[moved] = len(found)
                    found.append(moved)
                needs = self._mask((moved.cells | {after.bee}) - widget.cells)
                move = WidgetMove(self._spots[after.bee], track.places[moved], cost, needs)
                by_pose.setdefault(self._pose(before), []).append(move)
                track.sources[move.place].add((len(track), cost))
                self._budget.held += _BYTES_PER_MOVE + len(self.cells) // 8
            track.masks.append(self._mask(widget.cells))
            track.moves.append(by_pose)
            self._budget.check()
        return track

    def _handlings(self, widget: Widget) -> Iterator[tuple[BeeState, BeeState, int]]:
        """Yield the bee and the widget before and after each move that this board has room for."""
        row, column = widget.centre
        model = widget._replace(centre=(_MIDDLE, _MIDDLE + column % 2))
        down, right = row - model.centre[0], column - model.centre[1]

        def here(cell: Cell) -> Cell:
            return cell[0] + down, cell[1] + right

        for before, after, cost in _handlings_in_the_open(model, self._board.handout):
            size, centre, orientation = after.widgets[0]
            moved = Widget(size, here(centre), orientation)
            start, end = here(before.bee), here(after.bee)
            if self._spots.keys() >= {start, end, *moved.cells}:
                yield (
                    BeeState(start, before.facing, (widget,)),
                    BeeState(end, after.facing, (moved,)),
                    cost,
                )


@cached()
def _handlings_in_the_open(widget: Widget, handout: bool) -> list[tuple[BeeState, BeeState, int]]:
    """Ask the rules about every way to take hold of a widget in the middle of an empty board."""
    board = HexBoard(2 * _MIDDLE + 2, 2 * _MIDDLE + 2, handout=handout)
    handlings = []
    for front, facing, action in product(sorted(widget.cells), range(6), (FORWARD, REVERSE)):
        state = BeeState(step(front, facing + 3), facing, (widget,))
        if state.bee not in widget.cells:
            transition = attempt(board, state, action)
            if transition.state:
                handlings.append((state, transition.state, transition.cost))
    return handlings


def spots_of(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


# The ways in which the widgets could end up covering the targets.

Cover = tuple[int | None, ...]  # By widget, its place, or None if the others suffice.

_MOST_TRIES = 200_000
_MOST_STARTS = 120
_MOST_COVERS_A_START = 8


def find_covers(space: Space, budget: Budget) -> list[Cover]:
    """Return covers such that every solved state fits one. With none, the level is unsolvable.

    Where there are too many to list, the one cover that asks nothing stands for them all.
    """
    over: list[list[tuple[int, int, int]]] = [[] for _ in space.cells]
    for widget, track in enumerate(space.tracks):
        for place, mask in enumerate(track.masks):
            for spot in spots_of(mask & space.targets):
                over[spot].append((widget, place, mask))
    anywhere: Cover = (None,) * len(space.tracks)
    covers: list[Cover] = []
    # Partial covers, with the spots that they fill and the cells of the widgets still unplaced.
    stack = [(anywhere, 0, sum(track.size for track in space.tracks))]
    tries = 0
    while stack:
        cover, filled, spare = stack.pop()
        bare = space.targets & ~filled
        if not bare:
            covers.append(cover)
            continue
        for widget, place, mask in over[next(spots_of(bare))]:
            left = spare - space.tracks[widget].size
            if cover[widget] is None and not mask & filled and (bare & ~mask).bit_count() <= left:
                stack.append(((*cover[:widget], place, *cover[widget + 1 :]), filled | mask, left))
                tries += 1
        if tries > _MOST_TRIES:
            return [anywhere]
        budget.check()
    return covers


def assignments(space: Space, covers: list[Cover]) -> tuple[list[Places], list[Cover]]:
    """Return some starts and covers, such that a least plan leads from one to the other.

    Widgets that share a track can trade ends, and each pattern would pick the trade that suits it.
    Letting them trade starts instead leaves each its own end, and all patterns must then agree.
    """
    alike = [[w for w, t in enumerate(space.tracks) if t is track] for track in set(space.tracks)]
    trades = prod(factorial(len(group)) for group in alike)
    is_loose = len(covers) > _MOST_COVERS_A_START * trades or any(None in c for c in covers)
    if trades > _MOST_STARTS or is_loose:
        return [space.start_places], covers
    starts = []
    for orders in product(*map(permutations, alike)):
        source = dict(zip(chain(*alike), chain(*orders), strict=True))
        starts.append(tuple(space.start_places[source[w]] for w in range(len(source))))
    pairs = [pair for group in alike for pair in pairwise(group)]
    return sorted(starts), [c for c in covers if all((c[a] or 0) < (c[b] or 0) for a, b in pairs)]
