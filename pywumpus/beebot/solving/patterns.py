"""Pattern databases: exact costs in simpler puzzles, found by Dijkstra's algorithm from the goal.

A pattern keeps the bee and a few widgets, and lets the bee spin for nothing.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import heappop, heappush
from itertools import product
from math import prod

from pywumpus.beebot.rules import WALK
from pywumpus.beebot.solving.budget import Budget
from pywumpus.beebot.solving.covers import Cover
from pywumpus.beebot.solving.space import Space, Track, spots_of

NEVER = 10**6  # The cost from a state that cannot reach the goal.
BYTES_PER_ENTRY = 8

_ILLEGAL = -1  # Below every cost, so that the search passes such entries by without a test.

_Arrivals = list[list[tuple[tuple[int, int], ...]]]


def table_size(space: Space, tracks: Iterable[Track]) -> int:
    return len(space.cells) * prod(map(len, tracks))


def strides(space: Space, tracks: Sequence[Track]) -> list[int]:
    """An entry's index is the bee's spot, plus each widget's place times its stride."""
    return [table_size(space, tracks[index + 1 :]) for index in range(len(tracks))]


def pattern_table(
    space: Space, tracks: Sequence[Track], goals: Iterable[Cover], budget: Budget
) -> list[int]:
    """Return, for each state of the pattern, the least cost of reaching one of `goals`."""
    budget.held += BYTES_PER_ENTRY * table_size(space, tracks)
    budget.check()
    spot_count = len(space.cells)
    walks = [
        [other - spot for other in around if other is not None]
        for spot, around in enumerate(space.neighbours)
    ]
    widgets = [
        (stride, len(track), _arrivals(track, stride, spot_count))
        for track, stride in zip(tracks, strides(space, tracks), strict=True)
    ]
    table = _blank_table(tracks, spot_count, budget)
    buckets = defaultdict(list, {0: _mark_goals(table, space, tracks, goals)})
    while buckets:
        budget.check()
        cost = min(buckets)
        walked, after_walk = cost + WALK, []
        for index in buckets.pop(cost):
            if table[index] < cost:
                continue
            spot = index % spot_count
            for offset in walks[spot]:
                if table[index + offset] > walked:
                    table[index + offset] = walked
                    after_walk.append(index + offset)
            for stride, places, arrivals in widgets:
                for offset, price in arrivals[index // stride % places][spot]:
                    if table[index + offset] > cost + price:
                        table[index + offset] = cost + price
                        buckets[cost + price].append(index + offset)
        if after_walk:
            buckets[walked] += after_walk
    return table


def surcharges(track: Track, goals: Iterable[int]) -> list[int]:
    """Return, by place, the least that moving a widget to a goal adds to the bee's walking."""
    arrivals = defaultdict(set)
    for place, _, move in track.edges():
        arrivals[move.place].add((place, move.cost - WALK))
    costs = [NEVER] * len(track)
    heap = sorted((0, goal) for goal in goals)
    while heap:
        cost, place = heappop(heap)
        if cost < costs[place]:
            costs[place] = cost
            for earlier, price in arrivals[place]:
                heappush(heap, (cost + price, earlier))
    return costs


def _arrivals(track: Track, stride: int, spot_count: int) -> _Arrivals:
    """Return, by place and spot, the moves that end there: the way back in the table, and cost."""
    arrivals: _Arrivals = [[()] * spot_count for _ in track.masks]
    for place, spot, move in track.edges():
        offset = (place - move.place) * stride + spot - move.spot
        arrivals[move.place][move.spot] += ((offset, move.cost),)
    return arrivals


def _blank_table(tracks: Sequence[Track], spot_count: int, budget: Budget) -> list[int]:
    table: list[int] = []
    filling = [[tuple(spots_of(mask)) for mask in track.masks] for track in tracks]
    for parts in product(*filling):
        filled = sum(parts, ())
        row = [NEVER if len(set(filled)) == len(filled) else _ILLEGAL] * spot_count
        for spot in filled:
            row[spot] = _ILLEGAL
        table += row
        budget.check()
    return table


def _mark_goals(
    table: list[int], space: Space, tracks: Sequence[Track], goals: Iterable[Cover]
) -> list[int]:
    marked, steps = [], strides(space, tracks)
    for goal in goals:
        choices = [range(len(t)) if p is None else [p] for t, p in zip(tracks, goal, strict=True)]
        for places in product(*choices):
            first = sum(place * stride for place, stride in zip(places, steps, strict=True))
            for index in range(first, first + len(space.cells)):
                if table[index] == NEVER:
                    table[index] = 0
                    marked.append(index)
    return marked
