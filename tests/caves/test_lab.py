"""The lab's terms, called as a lab driver calls them."""

import pytest

import pywumpus
from pywumpus import LabAgent

F, L, R = "moveforward", "turnleft", "turnright"


def agent_at(*on):
    agent = LabAgent()
    agent.reposition(["confounded", *on])
    return agent


def walled_in(*on):
    """An agent that has bumped into all four sides of the origin."""
    agent = agent_at(*on)
    for _ in range(4):
        agent.move(F, ["bump", *on])
        agent.move(L, on)
    return agent


def test_the_terms_list_cells_and_test_them():
    agent = LabAgent()
    agent.reborn()
    agent.reposition(["on", "off", "off", "off", "off", "off"])
    agent.move(F, ["off", "on", "on", "on", "off", "off"])
    agent.move(R, "C-Stench-Tingle-Glitter-B-S")
    agent.move(F, {"stench": True, "tingle": True, "glitter": True, "bump": True})
    assert agent.current() == (0, 1, "reast")
    assert agent.visited() == [(0, 0), (0, 1)]
    assert agent.wall() == [(1, 1)]
    assert agent.wumpus() == agent.confundus() == [(-1, 1), (0, 2)]
    assert agent.stench() == agent.tingle() == [(-1, 2), (0, 1)]
    assert agent.glitter() == [(0, 1)]
    assert (agent.safe(1, 0), agent.safe(0, 2), agent.safe(1, 1)) == (True, False, False)


def test_reposition_keeps_the_arrow_spent_and_reborn_gives_it_back():
    agent = agent_at("stench")
    agent.move("shoot", ["scream"])
    agent.move(F, [])
    agent.reposition(["confounded"])
    assert (agent.hasarrow(), agent.visited()) == (False, [(0, 0)])
    assert agent.beliefs()["wumpus_alive"] is False
    agent.reborn()
    assert (agent.hasarrow(), agent.visited(), agent.current()) == (True, [], (0, 0, "rnorth"))
    agent.reposition(["confounded", "stench"])
    assert len(agent.wumpus()) == 4


def test_a_move_needs_a_first_percept():
    with pytest.raises(pywumpus.InputError, match="Call reposition first"):
        LabAgent().move(F, [])


@pytest.mark.parametrize(
    ("start", "action", "percept"),
    [
        ([], F, ["confounded"]),  # A portal, reported after its reposition.
        (["glitter"], "pickup", ["glitter"]),
        (["tingle"], F, ["bump"]),
        ([], F, ["bump", "stench"]),
    ],
)
def test_a_drivers_sloppy_percept_is_refused_and_changes_nothing(start, action, percept):
    agent = agent_at(*start)
    before = agent.beliefs()
    with pytest.raises(pywumpus.Contradiction):
        agent.move(action, percept)
    assert agent.beliefs() == before


def test_a_driver_can_play_whole_games_by_explore_and_every_plan_passes_its_own_test():
    for seed in range(60):
        scenario = pywumpus.generate(seed=seed, width=8, height=8, coins=4)
        world, agent = scenario.world(), LabAgent()
        agent.reposition(world.percept)
        while plan := agent.explore():
            assert agent.explore(plan), (seed, plan)
            for action in plan:
                world.step(action)
                agent.move(action, world.percept)
        assert agent.explore([])
        assert (world.pose.cell, world.teleports) == (world.layout.start.cell, 0)
        assert world.score == pywumpus.run(scenario).score


@pytest.mark.parametrize(
    ("plan", "is_right"),
    [
        ([L, L, F, L, F], True),
        (["pickup", R, R, R, R, R, R, F, F, L], True),
        ([F], False),  # Into a possible portal.
        ([L, L, F], False),  # Safe, but to a visited cell.
        ([], False),
        ([L, L, F, F, F], False),  # On beyond what is known.
    ],
)
def test_explore_tests_a_plan(plan, is_right):
    agent = agent_at()
    agent.move(F, ["tingle"])
    assert agent.explore(plan) is is_right


def test_a_plan_must_be_safe_even_if_an_unvisited_cell_is_a_wall():
    agent = agent_at()
    for action, percept in [(F, ["tingle"]), (R, ["tingle"]), (R, ["tingle"]), (F, []), (L, [])]:
        agent.move(action, percept)
    # After a bump at (1,0), the two steps "back" would end on (-1,0), and the third beyond it.
    assert agent.explore([F])
    assert not agent.explore([F, L, L, F, F])


def test_a_shot_that_may_open_ground_ends_a_plan():
    agent = agent_at("stench")
    assert agent.explore() == ["shoot"]
    assert agent.explore([L, "shoot"])
    assert not agent.explore(["shoot", L])


def test_with_nothing_to_explore_it_takes_the_coin_and_then_stays():
    agent = walled_in("glitter")
    assert agent.explore() == ["pickup"]
    assert agent.explore("turnleft, pickup")
    assert not agent.explore([])
    assert not agent.explore([L])
    agent.move("pickup", [])
    assert agent.explore() == []
    assert not agent.explore([L])


def test_it_goes_back_for_a_coin_that_was_left_and_then_home():
    world = pywumpus.load_scenario({"game": "wumpus2", "map": ["#####", "#>G.#", "#####"]}).world()
    agent = agent_at()
    while len(agent.wall()) < 8:
        for action in agent.explore():
            if action != "pickup":
                world.step(action)
                agent.move(action, world.percept)
    for goal in ((2, 1), (1, 1)):
        for action in agent.explore():
            world.step(action)
            agent.move(action, world.percept)
        assert (world.pose.cell, world.score) == (goal, 1)
