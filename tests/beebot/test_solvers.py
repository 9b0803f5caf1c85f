"""The solvers are optimal, and end cleanly where they cannot finish."""

import gc
import json
from dataclasses import replace
from random import Random

import pytest

import pywumpus
from pywumpus.beebot import agents
from pywumpus.beebot.files import BeeRecipe, generate
from pywumpus.beebot.rules import BeeState, HexBoard
from pywumpus.beebot.search import (
    BestFirstSearch,
    Heuristic,
    a_star,
    patterns_of,
    plan_by_clingo,
    uniform_cost,
)
from pywumpus.beebot.space import Budget, Exhausted, Space, assignments, find_covers
from tests.beebot.levels import cost_of, course_level, dijkstra, level_of, placements
from tests.core.jobs import ENDLESS

COURSE = {"ex1": 18.0, "ex2": 41.9, "ex3": 52.4, "ex4": 55.9, "ex5": 72.5}
HANDOUT = {"ex2": 47.0, "ex3": 53.2, "ex4": 59.9, "ex5": 73.5}
OTHERS = {"mdp_ex1_adapted": 15.5, "mdp_ex4_adapted": 23.1, "mdp_ex6_adapted": 23.0}

TOO_FEW_CELLS = "game: beebot\nrows: 4\ncols: 4\nbee: [0, 0, up]\ntargets: [[1, 1]]\n"
WALLED_IN = """\
game: beebot
rows: 5
cols: 5
obstacles: [[0, 1], [1, 0]]
bee: [0, 0, up]
widgets: [[2, 3, 3, vertical]]
targets: [[4, 3]]
"""


def under_patterns_of(size):
    """A* with the tables built at once, which it would skip on a level as small as a test's."""

    def solve(board, start, spent):
        space = Space(board, start, spent)
        found = find_covers(space, spent)
        if not found:
            return None
        starts, found = assignments(space, found)
        heuristic = Heuristic(space, found, spent)
        heuristic.add(patterns_of(space, found, min(size, len(start.widgets)), spent))
        return BestFirstSearch(space, spent, heuristic.lookups).run(starts)

    return solve


def random_level(seed):
    """Widgets and targets are dropped anywhere, so some of these levels are unsolvable."""
    chance = Random(seed)
    rows, cols, sizes = chance.choice([(4, 5, [4]), (4, 5, [3, 3]), (4, 4, [3, 4]), (4, 5, [3, 5])])
    cells = sorted(HexBoard(rows, cols).cells())
    obstacles = frozenset(chance.sample(cells, 2))
    arrangements = []
    for _ in range(2):
        free, widgets = set(cells) - obstacles, []
        for size in sizes:
            if choices := placements(size, free):
                widgets.append(chance.choice(choices))
                free -= widgets[-1].cells
        arrangements.append(
            BeeState(chance.choice(sorted(free)), chance.randrange(6), tuple(widgets))
        )
    covered = sorted(arrangements[1].covered)
    targets = frozenset(chance.sample(covered, chance.choice([len(covered), len(covered) // 2])))
    return HexBoard(rows, cols, obstacles, targets, handout=seed % 2 == 1), arrangements[0]


def assert_optimal(board, start):
    least, _ = dijkstra(board, start)
    for solve in (a_star, uniform_cost, *map(under_patterns_of, (1, 2, 3))):
        plan = solve(board, start, Budget())
        assert (plan if plan is None else cost_of(board, start, plan)) == least
    return least


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "flags", "cost"),
    [(name, [], cost) for name, cost in (COURSE | OTHERS).items()]
    + [(name, ["--handout"], cost) for name, cost in HANDOUT.items()],
)
def test_the_courses_levels_cost_what_is_published(cli, shared, name, flags, cost):
    report = json.loads(cli("run", course_level(shared, name), "--json", *flags).stdout)
    assert (report["outcome"], report["cost"]) == ("solved", cost)


@pytest.mark.slow
@pytest.mark.parametrize(("agent", "nodes"), [("astar", 1500), ("ucs", 1759), ("clingo", None)])
def test_each_solver_reports_beside_its_own_targets(cli, shared, agent, nodes):
    report = json.loads(cli("run", course_level(shared, "ex1"), "--json", "--agent", agent).stdout)
    assert (report["cost"], report["target_cost"], report.get("target_nodes")) == (18, 18, nodes)
    assert report["seconds"] > 0
    assert 0 < report["nodes"] < nodes if nodes else "nodes" not in report


def test_the_searches_equal_plain_dijkstra_on_random_levels():
    costs = [assert_optimal(*random_level(seed)) for seed in range(60)]
    assert costs.count(None) >= 3
    assert sum(cost is not None and cost > 100 for cost in costs) >= 10


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "targets"), list(enumerate([None, 3, 5, 7] * 2)))
def test_the_searches_equal_plain_dijkstra_with_three_widgets(seed, targets):
    board, start = generate(BeeRecipe(width=5, height=4, widgets=3, targets=targets), seed)
    assert assert_optimal(replace(board, handout=seed >= 4), start) > 0


def test_a_star_stays_optimal_with_too_many_covers_to_list(monkeypatch):
    monkeypatch.setattr("pywumpus.beebot.space._MOST_TRIES", 1)
    board, start, _ = level_of("bee-swap")
    assert find_covers(Space(board, start, Budget()), Budget()) == [(None, None)]
    assert cost_of(board, start, a_star(board, start, Budget())) == 412


@pytest.mark.parametrize("seed", range(6))
def test_clingo_plans_at_least_cost(seed):
    board, start = generate(BeeRecipe(width=4, height=4, widgets=1, targets=2), seed)
    board = replace(board, handout=seed % 2 == 1)
    plan = plan_by_clingo(board, start, Budget())
    assert cost_of(board, start, plan) == dijkstra(board, start)[0]


@pytest.mark.parametrize(
    ("text", "agent"),
    [(TOO_FEW_CELLS, agent) for agent in agents.METHODS]
    + [(WALLED_IN, "astar"), (WALLED_IN, "ucs")],
)
def test_an_unsolvable_level_is_reported_with_status_1(cli, write, text, agent):
    report = json.loads(cli("run", write(text), "--agent", agent, "--json", status=1).stdout)
    assert (report["outcome"], report["cost"], report["actions"]) == ("unsolvable", None, [])
    assert "The level is unsolvable" in cli("run", write(text), "--agent", agent, status=1).stdout


@pytest.fixture
def slow_clock(monkeypatch):
    """Each look at the budget's clock takes 10 ms, however fast the machine is."""
    ticks = iter(range(10**9))
    monkeypatch.setattr("pywumpus.beebot.space.monotonic", lambda: next(ticks) / 100)


@pytest.mark.usefixtures("slow_clock")
def test_a_time_limit_ends_a_search_that_has_shown_its_progress(cli):
    result = cli("run", "bee-hive", "--agent", "ucs", "--time-limit", 2.5, "--json", status=1)
    report = json.loads(result.stdout)
    assert report["outcome"] == "time-limit"
    assert 0 < report["lower_bound"] < pywumpus.run("bee-hive").score
    assert "nodes, no plan costs under" in result.stderr


@pytest.mark.usefixtures("slow_clock")
def test_a_time_limit_ends_clingo(cli, write):
    result = cli("run", write(WALLED_IN), "--agent", "clingo", "--time-limit", 0.5, status=1)
    assert "reached its limit of 0.5 s" in result.stdout


@pytest.mark.usefixtures("slow_clock")
def test_a_time_limit_covers_grounding(monkeypatch):
    monkeypatch.setattr("pywumpus.beebot.search.encoding", lambda _: ENDLESS)
    level = {"game": "beebot", "seed": 0, "generate": {"width": 4, "height": 4, "widgets": 1}}
    board, start, _ = level_of(level)
    spent = Budget()
    find_covers(Space(board, start, spent), spent)
    with pytest.raises(Exhausted, match="limit"):
        plan_by_clingo(board, start, Budget(spent.elapsed + 0.2))


@pytest.mark.parametrize("agent", ["astar", "ucs"])
def test_a_memory_limit_ends_a_search_with_its_bound(cli, agent):
    arguments = ["run", "bee-hive", "--agent", agent, "--memory-limit", 2, "--json"]
    report = json.loads(cli(*arguments, status=1).stdout)
    assert report["outcome"] == "memory-limit"
    assert 0 < report["lower_bound"] < pywumpus.run("bee-hive").score
    assert gc.isenabled()


def test_a_plan_that_clingo_rejects_is_never_shown(cli, monkeypatch):
    wrong = agents.METHODS["astar"]._replace(find_plan=lambda *_: ["forward"])
    game = pywumpus.load_scenario("bee-intro").game
    monkeypatch.setitem(game.agents, "astar", lambda: agents.SolverAgent(wrong))
    result = cli("run", "bee-intro", "--json", status=1)
    assert ("clingo rejects the plan" in result.stderr, result.stdout) == (True, "")


def test_a_level_with_no_plan_costs_infinitely_much(write):
    assert pywumpus.run(write(WALLED_IN)).score == float("inf")
