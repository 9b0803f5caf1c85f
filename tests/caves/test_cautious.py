"""The cautious agent, judged against the true world."""

import pytest

import pywumpus
from pywumpus.caves.grid import EAST, NORTH, Pose
from pywumpus.caves.planner import route
from pywumpus.outside.naming import begin
from tests.caves.wumpus2_oracle import reachable_without_arrow


@pytest.mark.slow
@pytest.mark.parametrize(("options", "worlds"), [({}, 1000), ({"width": 12, "height": 12}, 100)])
def test_it_takes_no_risk_collects_every_provably_reachable_coin_and_goes_home(options, worlds):
    scenario = pywumpus.generate(**options)
    won_by_arrow = 0
    for seed in range(worlds):
        match = begin(scenario, seed=seed)
        result, layout = match.result(), match.world.layout
        due = layout.coins & reachable_without_arrow(layout)
        assert (result.outcome, result.figures["teleports"]) == ("home", 0), seed
        assert match.world.pose.cell == layout.start.cell
        assert not due & match.world.things["glitter"], seed
        won_by_arrow += result.score - len(due)
    assert won_by_arrow > 0


def test_turns_count_in_a_route():
    floor = {(x, y) for x in range(3) for y in range(3)}
    _, actions = route(Pose((0, 0), EAST), floor, {(2, 2)})
    assert actions == ["moveforward", "moveforward", "turnleft", "moveforward", "moveforward"]
    assert route(Pose((1, 0), NORTH), floor, {(1, -1), (1, 2)})[0] == (1, 2)


def test_a_route_does_not_pass_through_a_cell_that_may_be_a_wall():
    with pytest.raises(ValueError, match="no goal"):
        route(Pose((0, 0), NORTH), {(0, 0)}, {(0, 2)})


def test_it_says_why_nothing_is_safe():
    result = pywumpus.run("boxed-in")
    assert result.actions == []
    assert result.reason == (
        "No unvisited cell is provably safe: "
        "a portal may be at (-1,0), (0,-1), (0,1) or (1,0) (tingle at (0,0))."
    )


def test_it_keeps_the_arrow_when_no_shot_can_open_ground():
    result = pywumpus.run({"game": "wumpus2", "map": ["#####", "#>.##", "###W#", "#####"]})
    assert "shoot" not in result.actions


@pytest.mark.parametrize("name", ["demo", "missed-shot", "no-sharing"])
def test_the_arrow_wins_a_coin_that_is_otherwise_out_of_reach(name):
    layout = pywumpus.load_scenario(name).world().layout
    assert not layout.coins <= reachable_without_arrow(layout)
    assert pywumpus.run(name).score == len(layout.coins)


def test_it_replans_when_the_driver_does_something_else():
    match = begin(pywumpus.load_scenario("demo"))
    for number, _ in enumerate(match):
        if number < 60 and number % 7 == 0:
            match.agent.decide()
            match.act("turnleft")
    assert (match.result().outcome, match.result().score) == ("home", 2)
