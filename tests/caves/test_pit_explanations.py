"""Explanations in the caves with pits agree with the beliefs, and their worlds fit."""

import re
from collections import Counter
from random import Random

import pytest

import pywumpus
from pywumpus.caves.grid import neighbours
from pywumpus.engine.game import find_game
from pywumpus.logic.encodings import read
from tests.caves.pit_walks import GAMES, history, random_world

both_games = pytest.mark.parametrize("game", GAMES)


@both_games
def test_every_rule_of_the_encodings_has_a_sentence(game):
    cave = find_game(game).cave
    text = "".join(map(read, cave.encodings))
    named = set(re.findall(r"^(?:broken|past|at_least|at_most|thing)\(([a-z_]+)", text, re.M))
    assert named | {"stench", "breeze", "scream", "bump"} == set(cave.laws)


@pytest.mark.slow
@both_games
def test_verdicts_agree_with_the_beliefs(game):
    verdicts = Counter()
    for seed in range(18):
        steps = history(game, random_world(game, seed), seed, 25)
        beliefs = pywumpus.reason(steps)
        terms = {"wall": "wall", "safe": "safe", "wumpus": "certain_wumpus", "pit": "certain_pit"}
        cells = [beliefs[term] for term in ("wall", "safe", "wumpus", "pit") if beliefs[term]]
        for cell in map(Random(seed).choice, cells):
            explanation = pywumpus.explain(steps, tuple(cell))
            known = next((v for v, term in terms.items() if cell in beliefs[term]), None)
            assert explanation["verdict"] in ([known] if known else ["unknown", "hazard"])
            assert bool(explanation["rules"] + explanation["observations"]) != bool(
                explanation["worlds"]
            )
            verdicts[explanation["verdict"]] += 1
            for world, is_harmful in zip(explanation["worlds"], (True, False), strict=False):
                assert (cell in world["pit"] + world["wumpus"]) == is_harmful
                breezy = {near for pit in world["pit"] for near in neighbours(pit)}
                for room in beliefs["visited"]:
                    assert (tuple(room) in breezy) == (room in beliefs["breeze"])
    assert set(verdicts) >= {"wall", "safe", "wumpus", "pit", "unknown"}


@pytest.mark.parametrize(
    "words",
    ["book-walk 3,1", "book-walk 3,3", "book-walk 6,2", "gun-miss 1,-1", "gun-miss 1,1"],
)
def test_what_explain_shows(cli, golden, words):
    assert cli("explain", *words.split()).stdout == golden


def test_the_rational_agents_reasons(cli, golden):
    assert cli("run", "book-gamble", "--explain").stdout == golden
