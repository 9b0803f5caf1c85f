"""Pattern databases: exact costs in simpler puzzles, found by Dijkstra's algorithm from the goal.

A pattern keeps the bee and a few widgets, and lets the bee spin for nothing. No move costs less
than a walk, so all the entries within one walk's cost are settled at once, as arrays.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from pywumpus.beebot.rules import WALK
from pywumpus.beebot.space import MOST, NEVER, Budget, Cover, PlaceGraph, Space, spots_of

_ILLEGAL = -1  # Below every cost, so that the search passes such entries by without a test.
_CHUNK = 2**16  # How many entries are handled between two checks of the time limit.

_Table = NDArray[np.int16]
_Indices = NDArray[np.intp]


def pattern_table(
    space: Space, tracks: Sequence[PlaceGraph], goals: Iterable[Cover], budget: Budget
) -> Sequence[int]:
    """Return the least cost of reaching one of `goals`, by each widget's place and then by spot."""
    shaped = _blank_table(space, tracks, budget)
    for goal in goals:
        ended = shaped[tuple(slice(None) if place is None else place for place in goal)]
        np.minimum(ended, 0, out=ended)
        budget.check()
    table = shaped.reshape(-1)
    walks = np.array(
        [[0 if n is None else n - spot for n in near] for spot, near in enumerate(space.neighbours)]
    ).T.copy()
    widgets = [
        _Arrivals(track, stride // table.itemsize, len(space.cells), budget)
        for track, stride in zip(tracks, shaped.strides, strict=False)
    ]
    # The entries of this band of costs and of the next two, which is as far as a move reaches.
    bands: list[list[_Indices]] = [[np.flatnonzero(table == 0)], [], []]
    for least in range(0, MOST, WALK):
        if not any(len(entries) for band in bands for entries in band):
            break
        waiting = np.concatenate([np.empty(0, np.intp), *bands[0]])
        bands = [*bands[1:], []]
        for chunk in np.split(waiting, range(_CHUNK, len(waiting), _CHUNK)):
            budget.check()
            settled = np.sort(chunk[table[chunk] >= least])  # Memory is read fastest in order.
            for before, costs in _steps_back(table[settled], settled, walks, widgets):
                lower = np.flatnonzero(costs < table[before])
                before, costs = before[lower], costs[lower]
                np.minimum.at(table, before, costs)
                is_next = costs < least + 2 * WALK
                bands[0].append(before[is_next])
                bands[1].append(before[~is_next])
    else:
        np.minimum(table, MOST, out=table)
    return table.data


def _steps_back(
    costs: _Table, settled: _Indices, walks: _Indices, widgets: list["_Arrivals"]
) -> Iterator[tuple[_Indices, _Table]]:
    """Yield the entries that lie one move before the settled ones, and their costs by that move."""
    spot_count = walks.shape[1]
    spots = settled - settled // spot_count * spot_count  # The remainder.
    walked = costs + WALK
    for offsets in walks:
        yield settled + offsets[spots], walked
    for widget in widgets:
        outer = settled // widget.stride
        keys = (outer - outer // widget.places * widget.places) * spot_count + spots
        ends, paid = settled, costs
        for offsets, prices in widget.columns:
            chosen = np.flatnonzero(prices[keys] > 0)
            keys, ends, paid = keys[chosen], ends[chosen], paid[chosen]
            yield ends + offsets[keys], paid + prices[keys]


class _Arrivals:
    """The moves of one widget, by the place and the spot where they end."""

    def __init__(self, track: PlaceGraph, stride: int, spot_count: int, budget: Budget) -> None:
        self.stride = stride
        self.places = len(track)
        # Column n holds the nth move that ends at each place and spot: the offset in the table to
        # where it starts, and its cost. The cost is 0 where there is no nth move.
        self.columns: list[tuple[_Indices, _Table]] = []
        size = len(track) * spot_count
        counts = defaultdict[int, int](int)
        for place, spot, move in track.edges():
            key = move.place * spot_count + move.spot
            if counts[key] == len(self.columns):
                self.columns.append((np.zeros(size, np.intp), np.zeros(size, np.int16)))
            offsets, prices = self.columns[counts[key]]
            offsets[key] = (place - move.place) * stride + spot - move.spot
            prices[key] = move.cost
            counts[key] += 1
        budget.check()


def _blank_table(space: Space, tracks: Sequence[PlaceGraph], budget: Budget) -> _Table:
    """Return a table with an axis for each widget and one for the bee.

    An entry is `_ILLEGAL` where two pieces overlap, and `NEVER` elsewhere.
    """
    fills = []
    for track in tracks:
        fills.append(np.zeros((len(track), len(space.cells)), bool))
        for place, mask in enumerate(track.masks):
            fills[-1][place, list(spots_of(mask))] = True
    table = np.full([*map(len, tracks), len(space.cells)], NEVER, np.int16)
    for axis, track in enumerate(tracks):
        for place, mask in enumerate(track.masks):
            spots = list(spots_of(mask))
            row = np.moveaxis(table, axis, 0)[place]
            row[..., spots] = _ILLEGAL
            for other in range(axis):
                np.moveaxis(row, other, 0)[fills[other][:, spots].any(axis=1)] = _ILLEGAL
            budget.check()
    return table
