"""In the caves with pits, the reasoner believes just what brute force and plain clingo do."""

import json
from collections import Counter
from random import Random

import pytest

import pywumpus
from pywumpus.caves.reasoner import CaveReasoner
from pywumpus.core.text import ASP
from pywumpus.engine.game import find_game
from tests.caves.pit_oracle import Oracle
from tests.caves.pit_walks import GAMES, random_world, walk
from tests.caves.test_plain_clingo import solve

both_games = pytest.mark.parametrize("game", GAMES)


def assert_agree(reasoner, expected):
    actual = reasoner.beliefs()
    assert {term: actual[term] for term in expected} == expected


def believe(game, *steps, start="", **rules):
    history = [{action: on} for action, *on in map(str.split, steps)]
    keys = {"game": game, "rules": rules, "start": start.split(), "steps": history}
    return pywumpus.reason(keys)


@pytest.mark.slow
@both_games
def test_beliefs_equal_the_oracles_on_random_walks(game):
    seen = Counter()
    for seed in range(60):
        world = random_world(game, seed)
        reasoner = find_game(game).reasoner(world.percept, world.rules)
        oracle = Oracle(game, world.percept, world.rules)
        assert_agree(reasoner, oracle.beliefs())
        for action, percept in walk(world, seed, 45):
            reasoner.observe(action, percept)
            oracle.observe(action, percept)
            if not action.startswith("turn"):
                assert_agree(reasoner, oracle.beliefs())
            seen.update(word for word, on in percept.items() if on)
            seen["miss"] += world.event == "The shot misses."
            seen["in the lair"] += world.pose.cell == world.layout.wumpus
    assert all(seen[word] >= 3 for word in [*world.cave.indicators, "miss", "in the lair"]), seen


@pytest.mark.slow
@both_games
def test_slices_give_what_the_whole_history_gives(game):
    cave = find_game(game).cave
    for seed in range(100, 115):
        world = random_world(game, seed, largest=8)
        sliced = find_game(game).reasoner(world.percept, world.rules)
        whole = CaveReasoner.start(cave, world.percept, world.rules, slices=False)
        for action, percept in walk(world, seed, 50):
            sliced.observe(action, percept)
            whole.observe(action, percept)
            assert sliced.beliefs() == whole.beliefs()


@pytest.mark.slow
@both_games
def test_a_false_percept_is_refused_just_when_no_world_fits(game):
    refusals = 0
    for seed in range(200, 245):
        chance, world = Random(-seed), random_world(game, seed, largest=4)
        reasoner = find_game(game).reasoner(world.percept, world.rules)
        oracle = Oracle(game, world.percept, world.rules)
        lie_at, lie = chance.randint(1, 12), chance.choice(["stench", "breeze", "bump"])
        for step, (action, truth) in enumerate(walk(world, seed, lie_at + 10), 1):
            is_lie = step == lie_at and (lie != "bump" or action == "moveforward")
            percept = truth | {lie: not truth[lie]} if is_lie else truth
            oracle.observe(action, percept)
            expected = oracle.beliefs()
            is_fickle = any(len(readings) > 1 for readings in oracle.sensed["breeze"].values())
            if expected is None or is_fickle:
                before = reasoner.beliefs(), reasoner.history.facts()
                with pytest.raises(pywumpus.Contradiction):
                    reasoner.observe(action, percept)
                assert (reasoner.beliefs(), reasoner.history.facts()) == before
                refusals += 1
                break
            if is_lie and lie == "bump":
                break  # The gold may now seem to move, and the oracle does not judge that.
            reasoner.observe(action, percept)
            assert_agree(reasoner, expected)
    assert refusals > 20


def test_one_bump_fixes_a_whole_side():
    beliefs = believe("gun-cave", "forward bump", "turnright", "forward breeze")
    assert beliefs["wall"] == [[0, 1], [1, 1]]
    assert beliefs["pit"] == [[1, -1], [2, 0]]


def test_a_kill_does_not_prove_a_room_free_of_pits():
    beliefs = believe("textbook", "shoot stench breeze scream", start="stench breeze")
    assert (beliefs["wumpus"], beliefs["safe"]) == ([], [[1, 1]])
    assert [2, 1] in beliefs["pit"]
    assert [2, 1] in beliefs["stench"]


def test_a_breeze_can_show_on_which_side_the_last_column_lies():
    # Calm rooms north and south of (1,0) clear both, so its breeze comes from the east.
    steps = ["forward", "turnleft", "turnleft", "forward", "forward", "turnleft", "turnleft"]
    steps += ["forward", "turnright", "forward breeze"]
    assert [-1, 0] in believe("gun-cave", *steps)["safe"]
    assert [-1, 0] in believe("gun-cave", *steps, width="..3")["wall"]


@pytest.mark.parametrize(
    ("steps", "rules", "rule"),
    [
        (["moveforward", "moveforward bump"], {"height": 1}, "some_wumpus"),
        (["shoot scream", "moveforward"], {"width": 3}, "some_wumpus"),
        (["moveforward bump"], {"width": "2.."}, "min_width"),
        (["turnright", "moveforward"], {}, "corner"),
        (["moveforward glitter", "moveforward glitter"], {}, "one_of_each"),
    ],
)
def test_a_contradiction_cites_the_rule_that_it_breaks(steps, rules, rule):
    history = [{action: on} for action, *on in map(str.split, steps)]
    clash = pywumpus.explain({"game": "textbook", "rules": rules, "start": [], "steps": history})
    assert clash["verdict"] == "contradiction"
    assert rule in [cited["name"] for cited in clash["rules"]]


def test_a_cave_of_one_room_is_refused():
    with pytest.raises(pywumpus.InputError, match="no place for the wumpus"):
        believe("textbook", size=1)


def test_nothing_follows_climbing_out():
    assert believe("textbook", "moveforward", "climb", "turnleft")["facing"] == "north"
    with pytest.raises(pywumpus.InputError, match="has climbed out"):
        believe("textbook", "climb", "turnleft")


@pytest.mark.parametrize("history", ["book-walk", "gun-miss", "three-rooms"])
def test_plain_clingo_gives_the_beliefs(cli, tmp_path, history):
    beliefs = json.loads(cli("reason", history, "--json").stdout)
    facts = tmp_path / "facts.lp"
    facts.write_text(cli("facts", history).stdout)
    known = ["safe", "stench", "breeze", "glitter", "visited", "wall"]
    for header, terms in zip(
        facts.read_text().splitlines(), (known, ["wumpus", "pit"]), strict=False
    ):
        words = header.partition("python")[2].split()
        atoms = solve([str(facts) if word == "FILE" else word for word in words], ASP.parent)
        for term in terms:
            expected = {f"{term}({x},{y})" for x, y in beliefs[term]}
            assert {atom for atom in atoms if atom.startswith(f"{term}(")} == expected
