"""Best-first search. One step is up to three spins and then a move, so spins make no nodes."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

from pywumpus.beebot.rules import FORWARD, REVERSE, SPIN, WALK, spins
from pywumpus.beebot.solving.budget import Budget
from pywumpus.beebot.solving.heuristic import Lookup
from pywumpus.beebot.solving.patterns import NEVER
from pywumpus.beebot.solving.space import Space

Places = tuple[int, ...]  # By widget.

# By facing: every facing, and the cost of spinning to it.
_SPINS = [[(new, SPIN * len(spins(new - old))) for new in range(6)] for old in range(6)]

_NODES_PER_CHECK = 1024
_BYTES_PER_LAYOUT, _BYTES_PER_LOOKUP, _BYTES_PER_NODE = 550, 110, 160


class Unfinished(Exception):
    """The search has expanded as many nodes as it was allowed."""


class _Layout:
    """One arrangement of the widgets, and what is known of the bee's poses among them."""

    __slots__ = ("costs", "filled", "lookups", "places")

    def __init__(self, places: Places, filled: int, lookups: list[Lookup]) -> None:
        self.places = places
        self.filled = filled
        self.lookups = lookups
        self.costs: dict[int, int] = {}  # By pose, the least found from the start.


# The cost so far, the layout, the pose, and the node before. A plain tuple is the fastest to make.
_Node = tuple[int, _Layout, int, Any]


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

    def run(self, allowance: float = math.inf) -> list[str] | None:
        """Return a least-cost plan, or None if there is none."""
        space, budget = self._space, self._budget
        start = self._layout(space.start_places)
        layout_bytes = _BYTES_PER_LAYOUT + _BYTES_PER_LOOKUP * len(start.lookups)
        self._offer(0, start, space.start_pose, None)
        last_node = budget.nodes + allowance
        for node in self._cheapest_first():
            cost, layout, pose, _ = node
            if layout.costs[pose] < cost:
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
        arrived, layout, pose, _ = node
        costs, filled = layout.costs, layout.filled
        spot = pose // 6
        around = self._space.neighbours[spot]
        for facing, spin in _SPINS[pose % 6]:
            cost, turned = arrived + spin, 6 * spot + facing
            if spin and costs.get(turned, NEVER) <= cost:
                continue  # Another node faces this way here, at no greater cost.
            costs[turned] = cost
            front, behind = around[facing], around[facing - 3]
            if front is not None and filled >> front & 1:
                self._move_widget(node, turned, cost)
                continue
            if front is not None:
                self._offer(cost + WALK, layout, 6 * front + facing, node)
            if behind is not None and not filled >> behind & 1:
                self._offer(cost + WALK, layout, 6 * behind + facing, node)

    def _move_widget(self, node: _Node, pose: int, cost: int) -> None:
        places, filled = node[1].places, node[1].filled
        for widget, track in enumerate(self._space.tracks):
            for spot, place, price, needs in track.moves[places[widget]].get(pose, ()):
                if not needs & filled:
                    moved = self._layout((*places[:widget], place, *places[widget + 1 :]))
                    self._offer(cost + price, moved, 6 * spot + pose % 6, node)

    def _offer(self, cost: int, layout: _Layout, pose: int, parent: _Node | None) -> None:
        if cost >= layout.costs.get(pose, NEVER):
            return
        layout.costs[pose] = cost
        spot, estimate = pose // 6, 0
        for table, first, others in layout.lookups:
            if table[first + spot] + others > estimate:
                estimate = table[first + spot] + others
        if estimate < NEVER:
            self._buckets[cost + estimate].append((cost, layout, pose, parent))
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
            *_, pose, node = node
            poses.append(divmod(pose, 6))
        actions = []
        for (spot, facing), (next_spot, next_facing) in pairwise(reversed(poses)):
            is_ahead = self._space.neighbours[spot][next_facing] == next_spot
            actions += [*spins(next_facing - facing), FORWARD if is_ahead else REVERSE]
        return actions
