"""The reasoner is sound and complete: it believes just what brute force does."""

from collections import Counter
from random import Random

import pytest

from pywumpus import Contradiction
from pywumpus.caves.wumpus2.game import GAME
from tests.caves.walks import random_world, walk
from tests.caves.wumpus2_oracle import Impossible, Oracle


def assert_agree(reasoner, oracle):
    expected, actual = oracle.beliefs(), reasoner.beliefs()
    assert {term: actual[term] for term in expected} == expected


@pytest.mark.slow
@pytest.mark.parametrize("batch", range(6))
def test_beliefs_equal_the_oracles_on_random_walks(batch):
    told = {"portals": "known", "coins": "known"} if batch % 2 else {}
    seen = Counter()
    for seed in range(40 * batch, 40 * batch + 40):
        world = random_world(seed, **told)
        reasoner = GAME.reasoner(world.percept, world.rules)
        oracle = Oracle(world.percept, world.rules.get("portals"))
        assert_agree(reasoner, oracle)
        for action, percept in walk(world, seed, 70):
            reasoner.observe(action, percept)
            oracle.observe(action, percept)
            assert_agree(reasoner, oracle)
            seen.update(word for word, on in percept.items() if on)
            seen["miss"] += world.event == "The shot misses."
    assert all(seen[word] >= 3 for word in [*GAME.cave.indicators, "miss"]), seen


@pytest.mark.slow
@pytest.mark.parametrize("batch", range(4))
def test_a_false_percept_is_refused_just_when_no_world_fits(batch):
    refusals = 0
    for seed in range(1000 + 100 * batch, 1100 + 100 * batch):
        chance, world = Random(-seed), random_world(seed)
        reasoner, oracle = GAME.reasoner(world.percept, {}), Oracle(world.percept)
        lie_at, lie = chance.randint(1, 30), chance.choice(GAME.cave.indicators)
        for step, (action, truth) in enumerate(walk(world, seed, lie_at + 10), 1):
            percept = truth | {lie: not truth[lie]} if step == lie_at else truth
            try:
                oracle.observe(action, percept)
            except Impossible:
                before = reasoner.beliefs(), reasoner.history.facts()
                with pytest.raises(Contradiction) as refusal:
                    reasoner.observe(action, percept)
                assert refusal.value.step == step
                assert (reasoner.beliefs(), reasoner.history.facts()) == before
                refusals += 1
                break
            reasoner.observe(action, percept)
            assert_agree(reasoner, oracle)
    assert refusals > 50
