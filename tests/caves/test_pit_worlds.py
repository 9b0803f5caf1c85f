"""The rules, scores and scenarios of the gun cave and the textbook cave."""

import json

import pytest

import pywumpus
from pywumpus.core.yaml import parse_yaml
from tests.caves.pit_walks import GAMES, random_world

GUN = {"game": "gun-cave", "map": ["######", "#.W.P#", "#G...#", "#U..P#", "#^...#", "######"]}
BOOK = {"game": "textbook", "map": ["######", "#P...#", "#>G.W#", "######"]}
TO_THE_WUMPUS = "forward, turn(right), forward, turn(left)"  # From the gun, to face it.


def play(scenario, actions, **rules):
    result = pywumpus.run(scenario | {"rules": rules}, actions=actions)
    return result.outcome, result.score


@pytest.mark.parametrize(
    ("actions", "outcome", "score"),
    [
        ("forward, forward, pickup(gold)", "stopped", 98),
        ("forward, forward, pickup, pickup", "stopped", 97),
        ("forward, pickup(gold)", "stopped", -2),
        (f"forward, pickup(gun), {TO_THE_WUMPUS}, shoot", "stopped", 94),
        (f"forward, pickup_gun, {TO_THE_WUMPUS}, shoot, shoot, forward", "stopped", 92),
        (f"forward, {TO_THE_WUMPUS}, shoot, forward", "died", -1006),
        (f"forward, pickup_gun, shoot, pickup_gun, {TO_THE_WUMPUS}, shoot", "stopped", -9),
        ("forward, pickup_gun, turnright, forward, turnleft, shoot", "stopped", -6),  # Too far.
        ("forward, turn(right), forward, forward, forward", "died", -1004),
    ],
)
def test_gun_cave_scores(actions, outcome, score):
    assert play(GUN, actions) == (outcome, score)


@pytest.mark.parametrize(
    ("actions", "outcome", "score"),
    [
        ("climb", "left", -1),
        ("moveforward, pickup, turnleft, turnleft, moveforward, climb", "won", 994),
        ("moveforward, pickup, climb", "stopped", -3),
        ("shoot, shoot, moveforward, moveforward, moveforward", "stopped", -15),
        ("moveforward, pickup, moveforward, moveforward", "died", -1004),
        ("turnleft, moveforward", "died", -1002),
        ("turnleft, " * 1005, "exhausted", -1001),
    ],
)
def test_textbook_scores(actions, outcome, score):
    assert play(BOOK, actions) == (outcome, score)


def test_the_stench_outlasts_the_wumpus_and_fills_its_room():
    world, smelt = pywumpus.load_scenario(BOOK).world(), []
    for action in ["shoot", *["moveforward"] * 4]:
        world.step(action)
        smelt.append([word for word, on in world.percept.items() if on])
    assert smelt[0] == ["breeze", "scream"]
    assert smelt[1:] == [["glitter"], ["stench"], ["stench"], ["stench", "bump"]]


def test_actions_after_death_are_refused():
    world = pywumpus.load_scenario(BOOK).world()
    world.step("turnleft")
    world.step("moveforward")
    with pytest.raises(pywumpus.InputError, match=r"the game is over \(died\)"):
        world.step("turnleft")
    assert world.score == -1002


@pytest.mark.parametrize(("goal", "score", "steps"), [(-3, -3, 3), (50, 98, 3), (0, 0, 0)])
def test_run_stops_at_a_score(cli, write, goal, score, steps):
    actions = "forward, forward, pickup, " if goal > 0 else ""
    arguments = "--actions", actions + "turnleft, " * 9, "--stop-at-score", goal, "--json"
    report = json.loads(cli("run", write(json.dumps(GUN)), *arguments).stdout)
    assert (report["outcome"], report["score"], report["steps"]) == ("score-reached", score, steps)


@pytest.mark.parametrize("game", GAMES)
def test_a_written_scenario_keeps_what_shares_a_room(game):
    for seed in range(60):
        world = random_world(game, seed, largest=3)
        again = pywumpus.load_scenario({"game": game, **world.scenario_keys()}).world()
        assert (again.layout, again.rules) == (world.layout, world.rules)


def test_generated_gun_caves_share_no_room():
    scenario, starts = pywumpus.generate("gun-cave"), set()
    for seed in range(300):
        layout = scenario.world(seed).layout
        things = {layout.start.cell, layout.wumpus, layout.gun, *layout.coins, *layout.traps}
        assert (layout.width, layout.height, layout.start.facing, len(things)) == (8, 8, 0, 7)
        starts.add(layout.start.cell)
    assert len(starts) == 36


def test_generated_textbook_caves_follow_the_book():
    scenario = pywumpus.generate("textbook")
    layouts = [scenario.world(seed).layout for seed in range(500)]
    assert 0.18 < sum(len(layout.traps) for layout in layouts) / (500 * 15) < 0.22
    assert not any((1, 1) in {each.wumpus, *each.coins, *each.traps} for each in layouts)
    assert any(layout.coins & layout.traps for layout in layouts)


@pytest.mark.parametrize(
    ("rules", "told"),
    [
        ("{size: known}", {"width": 4, "height": 2}),
        ("{size: 4x2}", {"width": 4, "height": 2}),
        ("{size: [4, 2]}", {"width": 4, "height": 2}),
        ("{size: 2..7}", {"width": "2..7", "height": "2..7"}),
        ("{width: ..5, height: unknown}", {"width": "..5"}),
        ("{pit_prior: 0.25, side_prior: 2 to 5}", {"pit_prior": "1/4", "side_prior": "2..5"}),
    ],
)
def test_what_the_agent_is_told(rules, told):
    scenario = pywumpus.load_scenario(BOOK | parse_yaml(f"rules: {rules}").data)
    assert scenario.world().rules == told


@pytest.mark.parametrize(
    ("game", "rows", "more", "line", "cause"),
    [
        ("textbook", "#>#W#", "", 4, "inner wall at (2,1)"),
        ("textbook", "#.>W#", "", 4, "cannot start at (2,1)"),
        ("textbook", "#^.W#", "", 4, "faces the wrong way"),
        ("gun-cave", "#>.W#", "", 4, "faces the wrong way"),
        ("textbook", "#>UW#", "", 4, "unknown map symbol 'U'"),
        ("textbook", "#>.G#", "", 2, "has no wumpus"),
        ("textbook", "#>GW#", "gold: [3, 1]", 6, "a second gold"),
        ("gun-cave", "#^.W#", "pits: [[1, 1]]", 6, "share (1,1)"),
        ("textbook", "#>.W#", "rules: {size: 5}", 6, "the width is 5, but it is 3"),
        ("textbook", "#>.W#", "rules: {width: 7..4}", 6, "no cave has a side"),
        ("textbook", "#>.W#", "rules: {size: known, width: 3}", 6, "given twice"),
        ("gun-cave", "#^.W#", "rules: {shot_cost: 10}", 6, "unknown key"),
    ],
)
def test_a_faulty_scenario_is_refused_with_its_line(cli, write, game, rows, more, line, cause):
    path = write(f"game: {game}\nmap: |\n  #####\n  {rows}\n  #####\n{more}\n")
    error = cli("check", path, status=2).stderr
    assert f"input.yaml:{line}: " in error
    assert cause in error
