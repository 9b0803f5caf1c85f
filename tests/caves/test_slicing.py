"""Slices, caches and counts are only a quicker way to the whole history's answer."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import pywumpus
from pywumpus.api import begin
from pywumpus.caves.reasoning import patterns
from pywumpus.caves.reasoning.frame import Frame
from pywumpus.caves.reasoning.reasoner import CaveReasoner
from pywumpus.caves.wumpus2.rules import CAVE
from pywumpus.core.solver import Program
from tests.caves.walks import random_world, walk

TOLD = st.sampled_from([{}, {"portals": "known"}, {"portals": "known", "coins": "known"}])


def assert_same_reasoning(first_percept, rules, steps):
    quick = CaveReasoner(CAVE, first_percept, rules)
    reference = CaveReasoner(CAVE, first_percept, rules, Frame)
    for action, percept in steps:
        try:
            reference.observe(action, percept)
        except pywumpus.Contradiction:
            with pytest.raises(pywumpus.Contradiction):
                quick.observe(action, percept)
            return
        quick.observe(action, percept)
        assert quick.beliefs() == reference.beliefs()


@settings(max_examples=60)
@given(st.integers(0, 10**6), TOLD)
def test_slices_agree_with_the_whole_history_on_random_walks(seed, told):
    world = random_world(seed, largest=11, **told)
    assert_same_reasoning(world.percept, world.rules, walk(world, seed, 90))


@settings(max_examples=60)
@given(st.integers(0, 10**6), st.integers(1, 3))
def test_they_agree_when_a_count_is_stated_too_low(seed, count):
    world = random_world(seed, largest=9)
    rules = {"portals": count, "coins": Random(seed).randint(1, 3)}
    assert_same_reasoning(world.percept, rules, walk(world, seed, 60))


@pytest.mark.parametrize("seed", range(8))
def test_they_agree_over_whole_games_with_the_count_stated(seed):
    scenario = pywumpus.generate(width=10, height=9, portals=4, reachable=True)
    match = begin(scenario.with_rules({"portals": "known"}), agent="bold", seed=seed, max_steps=250)
    steps = ((step.action, step.percept) for step in match)
    assert_same_reasoning(match.world.percept, match.world.rules, steps)


def test_the_questions_put_to_clingo_do_not_grow_with_the_map(monkeypatch):
    sizes = []

    def measuring(encodings, facts, *options):
        sizes.append(len(facts))
        return Program(encodings, facts, *options)

    monkeypatch.setattr(patterns, "Program", measuring)
    patterns.forget_patterns()
    match = begin(pywumpus.generate(width=50, height=50, reachable=True))
    assert len(match.result().actions) > 3000
    assert max(sizes) < 150 < len(match.agent.reasoner.facts()) / 20
    assert len(sizes) < len(match.agent.reasoner.trail.visited) / 3
