"""The bold agent, judged against the true world."""

import pytest

import pywumpus
from pywumpus.caves.wumpus2.agents import MOST_LOST_GAMBLES
from pywumpus.outside.naming import begin
from tests.caves.wumpus2_oracle import portal_free_ground


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "worlds"), [({"coins": 2}, 250), ({"width": 9, "height": 8, "portals": 9}, 25)]
)
def test_it_never_dies_always_stops_at_home_and_wins_most_accessible_coins(options, worlds):
    scenario = pywumpus.generate(**options)
    accessible = missed = 0
    for seed in range(worlds):
        match = begin(scenario, agent="bold", seed=seed)
        result, layout = match.result(), match.world.layout
        assert result.outcome == "home", seed
        assert result.figures["teleports"] <= MOST_LOST_GAMBLES
        due = layout.coins & portal_free_ground(layout)
        accessible += len(due)
        missed += len(due & match.world.things["glitter"])
    assert missed < accessible / 5  # The cautious agent misses most.


def test_after_a_portal_it_plays_like_an_agent_that_never_saw_the_old_map():
    compared = 0
    for seed in range(12):
        match = begin(pywumpus.generate(coins=2), agent="bold", seed=seed)
        steps = list(match)
        landing = next((step for step in steps if step.percept["confounded"]), None)
        if landing is None or "shoot" in match.actions[: landing.number]:
            continue
        newcomer = match.game.agents["bold"]()
        newcomer.start("wumpus2", landing.percept, {}, 0)
        for step in steps[landing.number :]:
            assert newcomer.decide() == step.action
            if step.percept["confounded"]:
                break
            newcomer.observe(step.action, step.percept)
            compared += 1
    assert compared > 50


def test_it_rides_portals_to_a_stated_coin_until_too_many_gambles_are_lost(monkeypatch):
    sealed = {"game": "wumpus2", "map": ["#######", "#^.O#G#", "#######"], "rules": {"coins": 1}}
    result = pywumpus.run(sealed, agent="bold")
    assert (result.outcome, result.score, result.figures["teleports"]) == ("home", 1, 3)
    monkeypatch.setattr("pywumpus.caves.wumpus2.agents.MOST_LOST_GAMBLES", 2)
    result = pywumpus.run(sealed, agent="bold")
    assert (result.outcome, result.score, result.figures["teleports"]) == ("home", 0, 2)
