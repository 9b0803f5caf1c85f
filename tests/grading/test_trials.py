"""The trials hold what they are meant to test."""

from pywumpus.caves.checks import PORTAL
from pywumpus.caves.trials import (
    CaveTrial,
    designed_trials,
    is_fair,
    scenario_of,
    standard_trials,
    world_of,
)
from pywumpus.engine.game import find_game

LAB = find_game("wumpus2")


def led_world(trial):
    world = world_of(scenario_of(trial.keys))
    for action in trial.script:
        world.step(action)
    return world


def test_only_portal_trials_pass_a_portal_and_only_second_games_follow_a_death():
    trials = standard_trials(LAB.cave, seed=3, worlds=8)
    for trial in trials:
        world = led_world(trial)
        assert world.teleports == (PORTAL in trial.areas), trial.name
        assert world.outcome is None or trial.twice, trial.name
    assert sum(led_world(trial).outcome == "died" for trial in trials) >= 3
    assert any(led_world(trial).layout.walls for trial in trials if "random" in trial.name)


def test_the_seed_decides_the_random_worlds():
    assert (
        standard_trials(LAB.cave, 1, 2)
        == standard_trials(LAB.cave, 1, 2)
        != standard_trials(LAB.cave, 2, 2)
    )


def test_no_trial_needs_a_subtle_deduction_to_be_finished():
    assert all(is_fair(trial) for trial in designed_trials())
    rows = ["#######", "#....G#", "#.W...#", "#...O.#", "#>....#", "#######"]
    assert not is_fair(CaveTrial("two stenches", {"game": "wumpus2", "map": rows}, (), plays=True))
