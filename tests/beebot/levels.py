"""Levels for the tests, and the plain search that the solvers are held against."""

from heapq import heappop, heappush
from itertools import count

from hypothesis import strategies as st

import pywumpus
from pywumpus.beebot.rules import ACTIONS, ARMS, BeeState, HexBoard, Widget, attempt


def course_level(shared, name):
    return shared / "beebot" / "levels" / f"{name}.txt"


def level_of(source, seed=None):
    return pywumpus.load_scenario(source).world(seed).level


def scenario(**keys):
    return pywumpus.load_scenario({"game": "beebot", **keys})


def dijkstra(board, start, most_nodes=None):
    """Return the least cost, or None, and the nodes expanded: one action a step, and no tricks."""
    order, best, nodes = count(), {start: 0}, 0
    heap = [(0, next(order), start)]
    while heap and nodes != most_nodes:
        cost, _, state = heappop(heap)
        if cost > best[state]:
            continue
        if board.is_solved(state):
            return cost, nodes
        nodes += 1
        for action in ACTIONS:
            move = attempt(board, state, action)
            if move.state and (move.state not in best or cost + move.cost < best[move.state]):
                best[move.state] = cost + move.cost
                heappush(heap, (cost + move.cost, next(order), move.state))
    return None, nodes


def cost_of(board, state, plan):
    """Return what a plan costs, which must be valid and solve the level."""
    cost = 0
    for action in plan:
        move = attempt(board, state, action)
        state, cost = move.state, cost + move.cost
    assert board.is_solved(state)
    return cost


def placements(size, free):
    widgets = (Widget(size, centre, lies) for centre in sorted(free) for lies in ARMS[size])
    return [widget for widget in widgets if widget.cells <= free]


@st.composite
def crowded_levels(draw):
    """A legal state on a small board under either set of rules, with few or no targets."""
    rows, cols = draw(st.integers(3, 7)), draw(st.integers(3, 7))
    cells = sorted(HexBoard(rows, cols).cells())
    bee = draw(st.sampled_from(cells))
    obstacles = draw(st.frozensets(st.sampled_from(cells), max_size=4)) - {bee}
    free, widgets = set(cells) - obstacles - {bee}, []
    for size in draw(st.lists(st.sampled_from(list(ARMS)), min_size=1, max_size=4)):
        if choices := placements(size, free):
            widgets.append(draw(st.sampled_from(choices)))
            free -= widgets[-1].cells
    targets = draw(st.frozensets(st.sampled_from(cells), max_size=2)) - obstacles
    board = HexBoard(rows, cols, obstacles, targets, handout=draw(st.booleans()))
    return board, BeeState(bee, draw(st.integers(0, 5)), tuple(widgets))
