"""The state space of a level, numbered for a quick search, and the limits of a search.

A *spot* is the number of an open cell, and a set of spots is a bit mask. A *place* is the number
of one centre and orientation of a widget. A *pose* is `6 * spot + facing`. A widget's *track* is
the graph of the places that it can reach. A *cover* places the widgets so as to cover the targets.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise, permutations, product
from math import factorial, inf, prod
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

Places = tuple[int, ...]  # By widget.
Cover = tuple[int | None, ...]  # By widget, its place, or None if the others suffice.

NEVER = 2**15 - 1  # The estimate for a state that cannot reach the goal; it fills 16 bits.
MOST = NEVER // 2  # The most that a table's entry or a surcharge may be, so that sums stay below.

TIME_LIMIT, MEMORY_LIMIT = "time-limit", "memory-limit"
MEGABYTE = 10**6

_PROGRESS_SECONDS = 2
_BYTES_PER_MOVE = 260
_MIDDLE = 4  # An even row and column, far enough from the edge for any move.

_MOST_TRIES = 200_000
_MOST_STARTS = 120
_MOST_COVERS_A_START = 8

# The time and memory that a search may spend.


class Exhausted(Exception):
    """A limit has ended the search."""

    def __init__(self, outcome: str, limit: str) -> None:
        super().__init__(f"The search reached its limit of {limit}.")
        self.outcome = outcome


class Budget:
    """The time and memory that a search may use, and how far it has got.

    Memory is counted from the entries stored, so a run ends at the same node on any machine.
    """

    def __init__(
        self,
        seconds: float = inf,
        megabytes: float = inf,
        progress: Callable[[str], None] | None = None,
    ) -> None:
        self.nodes = 0  # Expanded so far.
        self.bound = 0  # No plan costs less.
        self.held = 0  # Bytes in tables that last as long as the search.
        self._seconds = seconds
        self._megabytes = megabytes
        self._progress = progress
        self._began = monotonic()
        self._reported_at = 0.0

    @property
    def elapsed(self) -> float:
        return monotonic() - self._began

    def affords(self, more_bytes: int) -> bool:
        return self.held + more_bytes <= self._megabytes * MEGABYTE

    def check(self, more_bytes: int = 0) -> None:
        """Raise `Exhausted` at a limit, and report the progress if that is due."""
        elapsed = self.elapsed
        if elapsed >= self._seconds:
            raise Exhausted(TIME_LIMIT, f"{self._seconds:g} s")
        if not self.affords(more_bytes):
            raise Exhausted(MEMORY_LIMIT, f"{self._megabytes:g} MB")
        if self._progress and elapsed >= self._reported_at + _PROGRESS_SECONDS:
            self._reported_at = elapsed
            nodes = f"{self.nodes:,} nodes, " if self.nodes else ""
            bound = f"no plan costs under {decimal(self.bound)}" if self.bound else "preparing"
            self._progress(f"{elapsed:.0f} s: {nodes}{bound}")


# The places of each widget, and every move between them.


class WidgetMove(NamedTuple):
    """What the bee can do to a widget, if no other widget is in the way."""

    spot: int  # The bee's, afterwards.
    place: int  # The widget's, afterwards.
    cost: int
    needs: int  # The spots that the bee and the widget newly take.


class PlaceGraph:
    """A track: every place that a widget could reach if it were alone, and the moves between.

    Widgets that can reach each other's places share one.
    """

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
        """Yield the place and the spot that each move starts from, and the move."""
        for place, by_pose in enumerate(self.moves):
            for pose, moves in by_pose.items():
                yield from ((place, pose // 6, move) for move in moves)


class Space:
    """A level's states as numbers, with the moves between them."""

    def __init__(self, board: HexBoard, start: BeeState, budget: Budget) -> None:
        self._board = board
        self._budget = budget
        self.cells = [cell for cell in board.cells() if board.is_open(cell)]
        self._spots = {cell: spot for spot, cell in enumerate(self.cells)}
        self.targets = self._mask(board.targets)
        # By spot and direction; None at an edge or an obstacle.
        self.neighbours = [[self._spots.get(step(c, d)) for d in range(6)] for c in self.cells]
        self.tracks: list[PlaceGraph] = []  # By widget.
        for widget in start.widgets:
            shared = next((track for track in self.tracks if widget in track.places), None)
            self.tracks.append(shared or self._track(widget))
        self.start_pose = self._pose(start)
        self.start_places = tuple(self.tracks[i].places[w] for i, w in enumerate(start.widgets))

    def _mask(self, cells: Iterable[Cell]) -> int:
        return sum(1 << self._spots[cell] for cell in cells)

    def _pose(self, state: BeeState) -> int:
        return 6 * self._spots[state.bee] + state.facing

    def _track(self, first: Widget) -> PlaceGraph:
        """Find every place that a widget can reach, by a breadth-first search."""
        track = PlaceGraph(first)
        found = [first]
        for widget in found:
            by_pose: dict[int, list[WidgetMove]] = {}
            for before, after, cost in self._moves_of(widget):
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

    def _moves_of(self, widget: Widget) -> Iterator[tuple[BeeState, BeeState, int]]:
        """Yield the bee and the widget before and after each move that this board has room for."""
        row, column = widget.centre
        model = widget._replace(centre=(_MIDDLE, _MIDDLE + column % 2))
        down, right = row - model.centre[0], column - model.centre[1]

        def here(cell: Cell) -> Cell:
            return cell[0] + down, cell[1] + right

        for before, after, cost in _moves_on_empty_board(model, self._board.handout):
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
def _moves_on_empty_board(widget: Widget, handout: bool) -> list[tuple[BeeState, BeeState, int]]:
    """Return the states before and after each move of a widget in open space, and its cost."""
    board = HexBoard(2 * _MIDDLE + 2, 2 * _MIDDLE + 2, handout=handout)
    moves = []
    for front, facing, action in product(sorted(widget.cells), range(6), (FORWARD, REVERSE)):
        state = BeeState(step(front, facing + 3), facing, (widget,))
        if state.bee not in widget.cells:
            transition = attempt(board, state, action)
            if transition.state:
                moves.append((state, transition.state, transition.cost))
    return moves


def spots_of(mask: int) -> Iterator[int]:
    """Yield the spots in a bit mask."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


# The ways in which the widgets could end up covering the targets.


def find_covers(space: Space, budget: Budget) -> list[Cover]:
    """Return covers such that every solved state fits one. With none, the level is unsolvable.

    If there are too many to list, return the one cover that leaves every widget free.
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
    """Return some starts and covers, such that a least-cost plan leads from one to the other.

    Widgets that share a track are interchangeable. If the covers listed every permutation of them,
    each pattern would pick the one that suits it, and the heuristic would be weak. So each widget
    keeps one end, and it is the starts that are permuted.
    """
    alike = [[w for w, t in enumerate(space.tracks) if t is track] for track in set(space.tracks)]
    permutation_count = prod(factorial(len(group)) for group in alike)
    is_loose = len(covers) > _MOST_COVERS_A_START * permutation_count or any(
        None in c for c in covers
    )
    if permutation_count > _MOST_STARTS or is_loose:
        return [space.start_places], covers
    starts = []
    for orders in product(*map(permutations, alike)):
        source = dict(zip(chain(*alike), chain(*orders), strict=True))
        starts.append(tuple(space.start_places[source[w]] for w in range(len(source))))
    pairs = [pair for group in alike for pair in pairwise(group)]
    return sorted(starts), [c for c in covers if all((c[a] or 0) < (c[b] or 0) for a, b in pairs)]
