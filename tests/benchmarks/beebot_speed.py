"""BeeBot's solvers beside plain uniform-cost search: python -m tests.benchmarks.beebot_speed

Name `course` or `generated` to run one half. Each solve has a fresh process, one at a time.
Times are CPU seconds, tables included; memory is the peak of the whole process.
"""

import math
import resource
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

from pywumpus.beebot.files import BeeRecipe, generate
from pywumpus.beebot.search import a_star, uniform_cost
from pywumpus.beebot.space import Budget, Exhausted
from tests.beebot.levels import cost_of, course_level, dijkstra, level_of
from tests.conftest import SHARED

PLAIN_NODES = 100_000  # On generated levels the baseline is this much of the plain search.
GIVE_UP_SECONDS = 60  # By the clock.


class Measure(NamedTuple):
    cost: int | None  # None if it gave up.
    nodes: int
    seconds: float
    megabytes: float


def solve_here(solver, board, start, most_nodes):
    began = time.process_time()
    if solver is dijkstra:
        cost, nodes = dijkstra(board, start, most_nodes)
    else:
        budget = Budget(GIVE_UP_SECONDS) if solver is a_star else Budget()
        try:
            cost = cost_of(board, start, solver(board, start, budget))
        except Exhausted:
            cost = None
        nodes = budget.nodes
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (10**6 if sys.platform == "darwin" else 10**3)
    return Measure(cost, nodes, time.process_time() - began, megabytes)


def measure(solver, board, start, most_nodes=None):
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        return pool.submit(solve_here, solver, board, start, most_nodes).result()


def course():
    print("level  solver         cost       nodes  seconds     MB  times faster than plain")
    for name in ("ex1", "ex2", "ex3", "ex4", "ex5"):
        board, start, _ = level_of(course_level(SHARED, name))
        found = {s.__name__: measure(s, board, start) for s in (dijkstra, uniform_cost, a_star)}
        for solver, (cost, nodes, seconds, megabytes) in found.items():
            ratio = found["dijkstra"].seconds / seconds
            print(
                f"{name:<7}{solver:<14}{cost / 10:>5}{nodes:>12,}{seconds:>9.2f}{megabytes:>7.0f}"
                f"{ratio:>8.0f}",
                flush=True,
            )


def generated(count, **options):
    levels = [generate(BeeRecipe(**options), seed) for seed in range(count)]
    baseline = measure(dijkstra, *levels[0], PLAIN_NODES)
    unit = baseline.seconds * PLAIN_NODES / baseline.nodes
    found = [measure(a_star, *level) for level in levels]
    costs = sorted(each.cost / 10 for each in found if each.cost is not None)
    times = sorted(math.inf if each.cost is None else each.seconds for each in found)
    print(f"{count} levels of {options}; {PLAIN_NODES:,} plain nodes take {unit:.2f} s")
    print(f"  {len(costs)} solved within {GIVE_UP_SECONDS} s, costing {costs[0]} to {costs[-1]}")
    summary = {"median": statistics.median(times), "9 in 10": times[count * 9 // 10 - 1]}
    for label, seconds in (summary | {"slowest": times[-1]}).items():
        print(f"  {label:<9}{seconds:>6.2f} s, or {seconds / unit:.2f} of the baseline")
    print(f"  most memory {max(each.megabytes for each in found):.0f} MB", flush=True)


if __name__ == "__main__":
    halves = sys.argv[1:] or ["course", "generated"]
    if "course" in halves:
        course()
    if "generated" in halves:
        generated(30, height=7, width=10, widgets=3)
        generated(20, height=8, width=10, widgets=4)
