"""The agents of the caves with pits, and the best play beside which they are judged."""

import json
from copy import deepcopy

import pytest

import pywumpus
from pywumpus.caves.odds import posterior
from pywumpus.caves.pits.rational import Rollouts
from pywumpus.outside.naming import begin
from tests.caves.pit_walks import GAMES, random_world

both_games = pytest.mark.parametrize("game", GAMES)


def cave(game, *rows, **keys):
    wall = "#" * (len(rows[0]) + 2)
    return {"game": game, "map": [wall, *(f"#{row}#" for row in rows), wall], **keys}


@pytest.mark.slow
@both_games
def test_cautious_never_dies_and_nobody_beats_the_best_play(game):
    wins = 0
    for seed in range(24):
        world = random_world(game, seed)
        scenario = pywumpus.load_scenario({"game": game, **world.scenario_keys()})
        best = scenario.game.best_score(world, 60)
        cautious, rational = (pywumpus.run(scenario, agent=a) for a in ("cautious", "rational"))
        assert cautious.outcome in ("won", "left", "stopped")
        assert rational.outcome in ("won", "left", "stopped", "died")
        assert max(cautious.score, rational.score) <= best.score
        wins += cautious.figures["has_gold"]
    assert wins > 8


@both_games
def test_the_best_play_equals_that_of_trying_every_action_in_the_simulator(game):
    for seed in range(12):
        world = random_world(game, seed, largest=3)
        layer, seen, scores = [deepcopy(world, {id(world.cave): world.cave})], {}, []
        while layer:
            earlier = layer.pop(0)
            for action in world.cave.actions:
                later = deepcopy(earlier, {id(part): part for part in (world.cave, world.layout)})
                later.step(action)
                key = str((later.state(), later.things, later.outcome))
                if later.score > seen.get(key, -999):
                    seen[key] = later.score
                    layer += [later] * (later.outcome is None)
                    scores += [later.score] * (game == "gun-cave" or later.outcome is not None)
        found = pywumpus.generate(game).game.best_score(world, 60)
        assert (found.score, found.proved) == (max(scores + [0] * (game == "gun-cave")), True)


def test_figure_7_2(cli):
    assert pywumpus.run("figure-7-2").outcome == "won"
    assert json.loads(cli("best", "figure-7-2", "--json").stdout)["score"] == 988


def test_rational_takes_a_risk_that_pays():
    assert pywumpus.run("book-gamble", agent="cautious").outcome == "left"
    assert pywumpus.run("book-gamble").outcome == "won"


def test_the_sampled_worlds_share_a_breeze_evenly_between_two_rooms():
    match = begin(pywumpus.load_scenario(cave("textbook", "...G", "....", "P..W", ">...")))
    base = match.agent.reasoner.base
    rollouts = Rollouts(base, posterior(base, match.agent.prior, float), 0.2)
    boards = rollouts._boards
    for room in [(1, 2), (2, 1)]:
        share = (rollouts._pits & boards.everywhere([room])).bit_count() / boards.count
        assert share == pytest.approx(5 / 9, abs=0.04)


def test_rational_declines_a_risk_that_does_not():
    match = begin(pywumpus.load_scenario(cave("textbook", "...G", "....", "P..W", ">...")))
    (step,) = match
    assert step.action == "climb"
    assert "the least is 56%" in step.reason


def test_the_prior_changes_what_is_worth_the_risk():
    scenario = cave("textbook", "....", "..G.", ".P.W", ">...")
    assert pywumpus.run(scenario).outcome == "left"
    assert pywumpus.run(scenario | {"rules": {"pit_prior": 0.01}}).outcome == "won"


def test_rational_shoots_to_learn_and_wins_after_a_miss():
    result = pywumpus.run("book-arrow")
    assert result.actions.index("shoot") < result.actions.index("moveforward")
    assert result.outcome == "won"
    assert not result.figures["wumpus_killed"]


def test_rational_keeps_the_arrow_when_a_pit_would_still_bar_the_way():
    assert pywumpus.run(cave("textbook", "...G", "....", "P...", ">W..")).actions == ["climb"]


def test_rational_leaves_a_cave_too_large_to_search():
    assert pywumpus.run("gun-too-large").actions == []
    assert pywumpus.run("gun-too-large", agent="cautious").actions


@pytest.mark.parametrize("agent", ["rational", "cautious"])
def test_a_cave_longer_than_the_prior_expects_is_still_searched(agent):
    scenario = cave("textbook", "W" + "." * 18 + "G", "." * 20, ">" + "." * 19)
    assert pywumpus.run(scenario, agent=agent).outcome == "won"


def test_an_agent_leaves_before_the_score_ends_the_game():
    rows = ["." * 39 + "W", *["." * 40] * 38, ">" + "." * 39]
    result = pywumpus.run(cave("textbook", *rows), agent="cautious")
    assert result.outcome == "left"
    assert result.score < -600


def test_the_starter_agent_takes_gold_and_otherwise_wanders():
    scenario = cave("gun-cave", "...W", "....", "^...", gold=[1, 1])
    games = [pywumpus.run(scenario, agent="random", seed=seed).actions for seed in (1, 1, 2)]
    assert games[0] == games[1] != games[2]
    assert games[0][0] == "pickup"
    assert set(games[0][1:] + games[2][1:]) == {"moveforward", "turnleft", "turnright"}


@both_games
def test_the_agent_carries_on_from_actions_that_it_did_not_choose(cli, game):
    requests = [
        {"op": "start", "game": game, "percept": {}, "rules": {"size": "4..6"}},
        {"op": "observe", "action": "forward", "percept": {"glitter": True}},
        {"op": "decide"},
    ]
    replies = cli("agent", stdin="\n".join(map(json.dumps, requests))).stdout.splitlines()
    assert list(map(json.loads, replies)) == [{}, {}, {"action": "pickup"}]
