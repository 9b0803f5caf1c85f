"""Best-first search. One step is up to three spins and then a move, so spins make no nodes."""

import gc
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

from pywumpus.beebot.rules import FORWARD, REVERSE, SPIN, WALK, spins
from pywumpus.beebot.solving.budget import Budget
from pywumpus.beebot.solving.heuristic import Lookup
from pywumpus.beebot.solving.patterns import NEVER
from pywumpus.beebot.solving.space import Space
from pywumpus.core.caches import cached

Places = tuple[int, ...]  # By widget.
_Costs = tuple[int, ...]  # By facing.

# From one facing to another.
_SPINS = [[SPIN * len(spins(new - old)) for new in range(6)] for old in range(6)]

_NODES_PER_CHECK = 1024
_BYTES_PER_LAYOUT, _BYTES_PER_LOOKUP, _BYTES_PER_NODE = 500, 250, 70  # Fitted to measured sizes.


class Unfinished(Exception):
    """The search has expanded as many nodes as it was allowed."""


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Nodes form no cycles, and looking for some would take a third of a long search's time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class _Layout:
    """One arrangement of the widgets, and what is known of the bee's poses among them."""

    __slots__ = ("costs", "filled", "lookups", "places")

    def __init__(self, places: Places, filled: int, lookups: list[Lookup]) -> None:
        self.places = places
        self.filled = filled
        self.lookups = lookups
        self.costs: dict[int, _Costs] = {}  # By spot, the least found from the start.


# The cost so far, the layout, the spot, the facing and the node before. Plain tuples are fastest.
_Node = tuple[int, _Layout, int, int, Any]


class Search:
    """A* under a consistent heuristic; with no `lookups`, uniform-cost search."""

    def __init__(
        self, space: Space, budget: Budget, lookups: Callable[[Places], list[Lookup]] = lambda _: []
    ) -> None:
        self._space, self._budget, self._lookups = space, budget, lookups
        self._layouts: dict[Places, _Layout] = {}
        # Costs are small whole numbers, so a list for each value of f serves as the queue.
        self._buckets: defaultdict[int, list[_Node]] = defaultdict(list)
        self._queued = 0

    @_collector_paused()
    def run(self, allowance: float = math.inf) -> list[str] | None:
        """Return a least-cost plan, or None if there is none."""
        space, budget = self._space, self._budget
        start = self._layout(space.start_places)
        self._offer(0, start, *divmod(space.start_pose, 6), None)
        layout_bytes = _BYTES_PER_LAYOUT + _BYTES_PER_LOOKUP * len(start.lookups)
        last_node = budget.nodes + allowance
        for node in self._cheapest_first():
            cost, layout, spot, facing, _ = node
            if layout.costs[spot][facing] < cost:
                continue
            if layout.filled & space.targets == space.targets:
                return self._actions(node)
            if budget.nodes >= last_node:
                raise Unfinished
            if budget.nodes % _NODES_PER_CHECK == 0:
                budget.check(layout_bytes * len(self._layouts) + _BYTES_PER_NODE * self._queued)
            budget.nodes += 1
            self._expand(node)
        return None

    def _cheapest_first(self) -> Iterator[_Node]:
        while self._buckets:
            bound = min(self._buckets)
            self._budget.bound = max(self._budget.bound, bound)
            bucket = self._buckets[bound]
            while bucket:
                yield bucket.pop()  # The newest is likely to be the nearest to the goal.
            del self._buckets[bound]

    def _expand(self, node: _Node) -> None:
        arrived, layout, spot, facing, _ = node
        costs, filled = layout.costs[spot], layout.filled
        around = self._space.neighbours[spot]
        for turned, spin in enumerate(_SPINS[facing]):
            cost = arrived + spin
            if costs[turned] < cost:
                continue  # Another node faces this way here for less.
            front, behind = around[turned], around[turned - 3]
            if front is not None and filled >> front & 1:
                self._move_widget(node, turned, cost)
                continue
            if front is not None:
                self._offer(cost + WALK, layout, front, turned, node)
            if behind is not None and not filled >> behind & 1:
                self._offer(cost + WALK, layout, behind, turned, node)

    def _move_widget(self, node: _Node, facing: int, cost: int) -> None:
        places, filled, pose = node[1].places, node[1].filled, 6 * node[2] + facing
        for widget, track in enumerate(self._space.tracks):
            for spot, place, price, needs in track.moves[places[widget]].get(pose, ()):
                if not needs & filled:
                    moved = self._layout((*places[:widget], place, *places[widget + 1 :]))
                    self._offer(cost + price, moved, spot, facing, node)

    def _offer(self, cost: int, layout: _Layout, spot: int, facing: int, parent: Any) -> None:
        known = layout.costs.get(spot)
        if known is None:
            layout.costs[spot] = _after_spins(cost, facing)
        elif cost < known[facing]:
            layout.costs[spot] = _improved(known, cost, facing)
        else:
            return
        estimate = 0
        for table, first, others in layout.lookups:
            if table[first + spot] + others > estimate:
                estimate = table[first + spot] + others
        if estimate < NEVER:
            self._buckets[cost + estimate].append((cost, layout, spot, facing, parent))
            self._queued += 1

    def _layout(self, places: Places) -> _Layout:
        layout = self._layouts.get(places)
        if layout is None:
            filled = sum(t.masks[p] for t, p in zip(self._space.tracks, places, strict=True))
            layout = self._layouts[places] = _Layout(places, filled, self._lookups(places))
        return layout

    def _actions(self, node: _Node | None) -> list[str]:
        poses = []
        while node:
            _, _, spot, facing, node = node
            poses.append((spot, facing))
        actions = []
        for (spot, facing), (next_spot, next_facing) in pairwise(reversed(poses)):
            is_ahead = self._space.neighbours[spot][next_facing] == next_spot
            actions += [*spins(next_facing - facing), FORWARD if is_ahead else REVERSE]
        return actions


# Few distinct rows of costs ever occur, so remembering them saves both time and memory.
@cached(2**14)
def _after_spins(cost: int, facing: int) -> _Costs:
    return tuple(cost + spin for spin in _SPINS[facing])


@cached(2**16)
def _improved(known: _Costs, cost: int, facing: int) -> _Costs:
    return tuple(map(min, known, _after_spins(cost, facing)))
