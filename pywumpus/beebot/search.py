"""Finding a plan of least cost: by uniform-cost search, by A*, or in clingo."""

import gc
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from heapq import heappop, heappush
from itertools import combinations, product
from math import prod
from typing import NamedTuple

from pywumpus.beebot.reasoner import RULES, plan_facts
from pywumpus.beebot.rules import FORWARD, REVERSE, SPIN, WALK, BeeState, HexBoard, spins
from pywumpus.beebot.space import (
    MOST,
    NEVER,
    Budget,
    Cover,
    PlaceGraph,
    Places,
    Space,
    assignments,
    find_covers,
)
from pywumpus.core.caches import cached
from pywumpus.core.processes import run_apart
from pywumpus.logic.encodings import encoding
from pywumpus.logic.solver import Atom, Program, Solution, Source

PLANNER = "beebot_planner.lp"
BYTES_PER_ENTRY = 2

_ENTRIES_PER_NODE = 400  # Before building tables, A* tries one node for every so many entries.
_NODES_PER_CHECK = 256
_BYTES_PER_LAYOUT, _BYTES_PER_LOOKUP, _BYTES_PER_NODE = 500, 110, 130  # Fitted to measured sizes.

# The cost of spinning from one facing to another.
_SPINS = [[SPIN * len(spins(new - old)) for new in range(6)] for old in range(6)]
_HALF_TURN = _SPINS[0][3]

# For one layout of the widgets: a table, the index of spot 0 in it, and the cost to add.
Lookup = tuple[Sequence[int], int, int]
_Costs = tuple[int, ...]  # A cost for each facing, and then the least of the six.
_Progress = int | list[str]  # A lower bound on the cost, or at last the plan.

# Uniform-cost search and A*. Each returns a least-cost plan, or None if there is none.


def uniform_cost(board: HexBoard, start: BeeState, budget: Budget) -> list[str] | None:
    space = Space(board, start, budget)
    return (
        BestFirstSearch(space, budget).run([space.start_places])
        if find_covers(space, budget)
        else None
    )


def a_star(board: HexBoard, start: BeeState, budget: Budget) -> list[str] | None:
    """Search under ever better heuristics, so that an easy level pays for no large table."""
    space = Space(board, start, budget)
    covers = find_covers(space, budget)
    if not covers:
        return None
    starts, covers = assignments(space, covers)
    heuristic = Heuristic(space, covers, budget)
    for patterns in _growing_patterns(space, covers, starts, heuristic, budget):
        entries = entries_of(patterns)
        # The tables may take half of the memory, and leave the rest to the search.
        if entries and budget.affords(2 * BYTES_PER_ENTRY * entries):
            with suppress(Unfinished):
                allowance = entries // _ENTRIES_PER_NODE
                return BestFirstSearch(space, budget, heuristic.lookups).run(starts, allowance)
            heuristic.add(patterns)
    return BestFirstSearch(space, budget, heuristic.lookups).run(starts)


def _growing_patterns(
    space: Space, covers: list[Cover], starts: list[Places], heuristic: "Heuristic", budget: Budget
) -> Iterator[list["Pattern"]]:
    """Yield the patterns of one widget, then those of two, then each one of three by itself.

    A table for three widgets takes seconds to build.
    """
    yield patterns_of(space, covers, 1, budget)
    yield patterns_of(space, covers, 2, budget)
    for pattern in heuristic.most_promising_first(patterns_of(space, covers, 3, budget), starts):
        yield [pattern]


# The heuristic of A*: a lower bound on the cost that remains.
#
# A pattern is the puzzle with only a few of its widgets. Any plan is also a plan for a pattern, in
# which moving another widget is a plain walk. A widget's "surcharge" is the least that moving it
# adds to those walks. So a plan costs at least the pattern's entry plus the other widgets'
# surcharges. The heuristic is the largest such sum. It is consistent, as each sum is.


class Pattern(NamedTuple):
    """Some widgets, whose cost is looked up together."""

    widgets: tuple[int, ...]
    tracks: tuple[PlaceGraph, ...]
    goals: frozenset[Cover]  # The covers, as far as they concern these widgets.
    entries: int


def patterns_of(space: Space, covers: Sequence[Cover], size: int, budget: Budget) -> list[Pattern]:
    """Return the patterns of `size` widgets that have something to do, the smallest first."""
    # In this order, widgets that share a track and their goals give patterns that share a table.
    order = sorted(range(len(space.tracks)), key=lambda w: space.tracks.index(space.tracks[w]))
    patterns = []
    for widgets in combinations(order, size):
        budget.check()
        goals = frozenset(tuple(cover[w] for w in widgets) for cover in covers)
        if (None,) * size not in goals:
            tracks = tuple(space.tracks[w] for w in widgets)
            entries = len(space.cells) * prod(map(len, tracks))
            patterns.append(Pattern(widgets, tracks, goals, entries))
    return sorted(patterns, key=lambda pattern: pattern.entries)


def entries_of(patterns: Iterable[Pattern]) -> int:
    """Return how many entries the tables of these patterns would have in all."""
    return sum({(each.tracks, each.goals): each.entries for each in patterns}.values())


class Heuristic:
    """The estimate for A*, from pattern databases. It is 0 until patterns are added."""

    def __init__(self, space: Space, covers: Sequence[Cover], budget: Budget) -> None:
        self._space = space
        self._covers = covers
        self._budget = budget
        self._tables: list[tuple[Sequence[int], dict[int, int]]] = []  # With strides by widget.
        self._surcharges: list[list[int]] = []

    def add(self, patterns: Sequence[Pattern]) -> None:
        """Build the tables for some patterns, and use them from now on."""
        from pywumpus.beebot.patterns import pattern_table  # NumPy is slow to import.

        self._budget.held += BYTES_PER_ENTRY * entries_of(patterns)
        built: dict[tuple[object, ...], Sequence[int]] = {}
        for widgets, tracks, goals, _ in patterns:
            if (tracks, goals) not in built:
                built[tracks, goals] = pattern_table(self._space, tracks, goals, self._budget)
            strides = {
                widget: len(self._space.cells) * prod(map(len, tracks[index + 1 :]))
                for index, widget in enumerate(widgets)
            }
            # A pattern that is part of this one never gives a higher estimate, so it goes.
            self._tables = [old for old in self._tables if not old[1].keys() <= strides.keys()]
            self._tables.append((built[tracks, goals], strides))
        self._surcharges = self._surcharges or [
            self._surcharges_of(widget) for widget in range(len(self._space.tracks))
        ]

    def lookups(self, places: Places) -> list[Lookup]:
        """Return where to find the estimates for these places, wherever the bee is."""
        extras = [costs[place] for costs, place in zip(self._surcharges, places, strict=False)]
        total = sum(extras)
        lookups = []
        for table, strides in self._tables:
            first = 0
            others = total
            for widget, stride in strides.items():
                first += places[widget] * stride
                others -= extras[widget]
            lookups.append((table, first, others if others < MOST else MOST))
        return lookups

    def most_promising_first(self, patterns: list[Pattern], starts: list[Places]) -> list[Pattern]:
        """Sort patterns by the estimates that their smaller parts give for the easiest start."""
        spot = self._space.start_pose // 6
        by_start = (
            [table[first + spot] + others for table, first, others in self.lookups(places)]
            for places in starts
        )
        estimates = min(by_start, key=lambda each: max(each, default=0))
        known = list(zip((strides.keys() for _, strides in self._tables), estimates, strict=True))
        return sorted(patterns, key=lambda p: -sum(h for kept, h in known if kept <= {*p.widgets}))

    def _surcharges_of(self, widget: int) -> list[int]:
        """Return, by place, the least that moving a widget to a goal adds to the bee's walking."""
        self._budget.check()
        track = self._space.tracks[widget]
        ends = {cover[widget] for cover in self._covers}
        costs = [NEVER] * len(track)
        heap = [(0, place) for place in range(len(track)) if place in ends or None in ends]
        while heap:
            cost, place = heappop(heap)
            if cost < costs[place]:
                costs[place] = cost
                for earlier, price in track.sources[place]:
                    heappush(heap, (cost + price - WALK, earlier))
        return costs


# Best-first search.
#
# A node is a layout of the widgets and a spot of the bee, with a cost for each way that the bee
# could face there. So spins make no nodes, and a run counts fewer than the course's code would.


class Unfinished(Exception):
    """The search has expanded as many nodes as it was allowed."""


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause Python's garbage collector, which would take a third of a long search's time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class _Layout:
    """One arrangement of the widgets, and what is known of the bee's spots among them."""

    __slots__ = ("costs", "filled", "lookups", "places")

    def __init__(self, places: Places, filled: int, lookups: list[Lookup]) -> None:
        self.places = places
        self.filled = filled
        self.lookups = lookups
        self.costs: dict[int, _Costs] = {}  # By spot, the least found from the start.


class BestFirstSearch:
    """A* under a consistent heuristic; with no `lookups`, uniform-cost search."""

    def __init__(
        self, space: Space, budget: Budget, lookups: Callable[[Places], list[Lookup]] = lambda _: []
    ) -> None:
        self._space = space
        self._budget = budget
        self._lookups = lookups
        self._layouts: dict[Places, _Layout] = {}
        # Costs are small whole numbers, so a list for each value of f serves as the queue.
        self._buckets: defaultdict[int, list[tuple[_Layout, int, _Costs]]] = defaultdict(list)
        self._bound = self._queued = 0

    @_collector_paused()
    def run(self, starts: Iterable[Places], allowance: float = math.inf) -> list[str] | None:
        """Return a least-cost plan from any of `starts`, or None if there is none."""
        space, budget = self._space, self._budget
        spot, facing = divmod(space.start_pose, 6)
        for places in starts:
            start = self._layout(places)
            self._relax(start, spot, _after_spins(0, facing))
        layout_bytes = _BYTES_PER_LAYOUT + _BYTES_PER_LOOKUP * len(start.lookups)
        last_node = budget.nodes + allowance
        for layout, spot, costs in self._cheapest_first():
            if layout.filled & space.targets == space.targets:
                return self._actions(layout, spot)
            if budget.nodes >= last_node:
                raise Unfinished
            if budget.nodes % _NODES_PER_CHECK == 0:
                budget.check(layout_bytes * len(self._layouts) + _BYTES_PER_NODE * self._queued)
            budget.nodes += 1
            self._expand(layout, spot, costs)
        return None

    def _cheapest_first(self) -> Iterator[tuple[_Layout, int, _Costs]]:
        """Yield the queued nodes by rising f, skipping any whose costs have since improved."""
        while self._buckets:
            self._bound = min(self._buckets)
            self._budget.bound = max(self._budget.bound, self._bound)
            bucket = self._buckets[self._bound]
            while bucket:
                node = bucket.pop()  # The newest is likely to be the nearest to the goal.
                if node[0].costs[node[1]] is node[2]:
                    yield node
            del self._buckets[self._bound]

    def _expand(self, layout: _Layout, spot: int, costs: _Costs) -> None:
        filled, reached = layout.filled, layout.costs
        around = self._space.neighbours[spot]
        walks = _after_walks(costs)
        # A spot that has been reached this cheaply cannot gain from this node, in any facing.
        good_enough = costs[-1] + WALK - _HALF_TURN
        for way, ahead in enumerate(around):
            if ahead is None:
                continue
            if filled >> ahead & 1:
                self._move_widget(layout, spot, way, costs[way])
            elif ahead not in reached or reached[ahead][-1] > good_enough:
                behind = around[way - 3]
                would_pull = behind is not None and filled >> behind & 1
                self._relax(layout, ahead, walks[way][would_pull])

    def _move_widget(self, layout: _Layout, spot: int, facing: int, cost: int) -> None:
        """Queue the nodes that moving the widget in front of the bee leads to."""
        places, filled = layout.places, layout.filled
        pose = 6 * spot + facing
        for widget, track in enumerate(self._space.tracks):
            for end, place, price, needs in track.moves[places[widget]].get(pose, ()):
                if not needs & filled:
                    moved = (*places[:widget], place, *places[widget + 1 :])
                    after = self._layouts.get(moved) or self._layout(moved)
                    self._relax(after, end, _after_spins(cost + price, facing))

    def _relax(self, layout: _Layout, spot: int, costs: _Costs) -> None:
        """Record `costs` for a node, and queue it, if they improve on any that are known."""
        known = layout.costs.get(spot)
        if known is not None:
            if known[-1] + _HALF_TURN <= costs[-1]:
                return
            costs = _cheaper(known, costs)
            if costs == known:
                return
        layout.costs[spot] = costs
        estimate = 0
        for table, first, others in layout.lookups:
            if (each := table[first + spot] + others) > estimate:
                estimate = each
        if estimate < NEVER:
            # A node that has been expanded comes up again if one of its facings gets cheaper.
            total = costs[-1] + estimate
            bucket = self._buckets[total if total > self._bound else self._bound]
            bucket.append((layout, spot, costs))
            self._queued += 1

    def _layout(self, places: Places) -> _Layout:
        filled = 0
        for track, place in zip(self._space.tracks, places, strict=True):
            filled |= track.masks[place]
        layout = self._layouts[places] = _Layout(places, filled, self._lookups(places))
        return layout

    def _actions(self, layout: _Layout, spot: int) -> list[str]:
        """Recover the plan by following the costs back to a start. Nodes keep no parent."""
        backwards: list[str] = []
        facing = layout.costs[spot].index(layout.costs[spot][-1])
        while (cost := layout.costs[spot][facing]) >= WALK:
            layout, spot, turned, action = next(
                (earlier, before, turned, action)
                for earlier, before, turned, action, paid in self._arrivals(layout, spot)
                if paid + _SPINS[turned][facing] <= cost
            )
            backwards += [*spins(facing - turned), action]
            facing = turned
        return spins(facing - self._space.start_pose % 6) + backwards[::-1]

    def _arrivals(self, layout: _Layout, spot: int) -> Iterator[tuple[_Layout, int, int, str, int]]:
        """Yield each known way here: the layout, spot and facing before, the move, and the cost."""
        places, neighbours = layout.places, self._space.neighbours
        for facing, action in product(range(6), (FORWARD, REVERSE)):
            before = neighbours[spot][facing - 3 if action == FORWARD else facing]
            if before is None:
                continue
            front = neighbours[before][facing]
            if before in layout.costs and (front is None or not layout.filled >> front & 1):
                yield layout, before, facing, action, layout.costs[before][facing] + WALK
            for widget, track in enumerate(self._space.tracks):
                for place, price in track.sources[places[widget]]:
                    earlier = self._layouts.get((*places[:widget], place, *places[widget + 1 :]))
                    moves = track.moves[place].get(6 * before + facing, ())
                    fits = (spot, places[widget], price) in (move[:3] for move in moves)
                    if fits and earlier and before in earlier.costs:
                        yield earlier, before, facing, action, earlier.costs[before][facing] + price


# Few distinct rows of costs ever occur, so remembering them saves both time and memory.
@cached(2**14)
def _after_spins(cost: int, facing: int) -> _Costs:
    """Return the cost of each facing, for a bee that has reached `facing` at `cost`."""
    return (*(cost + spin for spin in _SPINS[facing]), cost)


@cached(2**16)
def _after_walks(costs: _Costs) -> list[tuple[_Costs, _Costs]]:
    """Return, by direction, the costs a step away: by either move, and by going forward only."""
    facing = [_after_spins(costs[way] + WALK, way) for way in range(6)]
    return [(_cheaper(facing[way], facing[way - 3]), facing[way]) for way in range(6)]


@cached(2**16)
def _cheaper(first: _Costs, second: _Costs) -> _Costs:
    return tuple(map(min, first, second))


# Planning in clingo: `asp/beebot_planner.lp`, under a growing horizon.


def plan_by_clingo(board: HexBoard, start: BeeState, budget: Budget) -> list[str] | None:
    """Return a least-cost plan, or None if no arrangement within reach covers the targets.

    No horizon can show that a level is unsolvable for a subtler reason, so then time runs out.
    """
    if not find_covers(Space(board, start, budget), budget):
        return None
    plan: list[str] = []

    def receive(progress: _Progress) -> None:
        if isinstance(progress, int):
            budget.bound = progress
        else:
            plan.extend(progress)

    def goes_on() -> bool:
        budget.check()
        return True

    sources = [encoding(RULES), encoding(PLANNER)]
    run_apart(partial(_deepen, sources, plan_facts(board, start)), receive, goes_on)
    return plan


def _deepen(sources: list[Source], facts: list[Atom], tell: Callable[[_Progress], None]) -> None:
    """Solve under ever longer horizons. Report each lower bound, and then the best plan."""

    def solve(horizon: int) -> Solution:
        return Program(sources, [*facts, ("horizon", horizon)]).solve()

    horizon = 0
    while (best := solve(horizon)).atoms is None:
        tell(WALK * (horizon + 1))
        horizon += 1 + horizon // 4
    # A longer plan may yet be cheaper, up to as many moves as this one's cost would pay for.
    enough = (sum(best.cost) - 1) // WALK
    if enough > horizon:
        tell(WALK * (horizon + 1))
        best = solve(enough)
    steps = sorted((atom for atom in best.atoms or () if atom[0] == "step"), key=lambda a: a[-1])
    tell([action for _, n, move, _ in steps if move != "stay" for action in (*spins(n), move)])
