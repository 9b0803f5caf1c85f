"""The simulator and the generator follow the rules."""

from collections import Counter

import pytest

import pywumpus
from pywumpus.maze.rules import completes_block, neighbours
from tests.maze.play import scenario

ROWS = ("E58#9", "0#7##")


def after(*actions, **keys):
    world = scenario(*ROWS, **keys).world()
    for action in actions:
        world.step(action)
    return world


def within_chance(count, trials, probability):
    """Four standard deviations: tight enough to tell 1/2 from 0.52 in 20,000 trials."""
    return abs(count - trials * probability) < 4 * (trials * probability * (1 - probability)) ** 0.5


@pytest.mark.parametrize(
    ("actions", "square", "money", "failed"),
    [
        (["move 1 0"], [1, 0], 3, False),
        (["move 1 0", "move 0 0", "move 1 0"], [1, 0], -1, False),
        (["move 1 0", "move 1 1"], [1, 0], 1, True),
        (["move 2 0"], [0, 0], -2, True),
        (["move 0 0"], [0, 0], -2, True),
        (["move -1 0"], [0, 0], -2, True),
        (["beam 4 0"], [4, 0], 5, False),
        (["beam 4 0", "beam 4 0"], [4, 0], 1, False),
        (["beam 3 0"], [0, 0], -4, True),
        (["beam 50 50"], [0, 0], -4, True),
        (["move 1 0", "exit"], [1, 0], 3, True),
    ],
)
def test_actions_are_charged_even_if_they_fail(actions, square, money, failed):
    world = after(*actions)
    assert world.percept == {"square": square, "money": money}
    assert (world.failed, world.outcome) == (failed, None)


def test_a_rule_leaves_the_money_under_a_beam_for_a_later_move():
    rules = {"beam_takes_money": False}
    assert after("beam 2 0", rules=rules).score == -4
    assert after("beam 2 0", "move 2 1", "move 2 0", rules=rules).score == -8 + 7 + 8


def test_the_sensor_sees_up_to_the_first_wall_nearest_first():
    assert after("move 1 0", "beam 2 1", "move 2 0", "sense").percept["seen"] == {
        "north": [],
        "south": [[2, 1, "been_there"]],
        "west": [[1, 0, "been_there"], [0, 0, "entrance"]],
        "east": [],
    }


def test_the_entrance_shows_as_such_even_after_a_return():
    world = after("move 1 0", "move 0 0", "move 1 0", "sense")
    assert world.percept["seen"]["west"] == [[0, 0, "entrance"]]


def test_only_exit_finishes_a_game_and_only_once():
    assert pywumpus.run(scenario(*ROWS), actions="move 1 0, move 0 0").outcome == "unfinished"
    world = after("exit")
    assert (world.outcome, world.score) == ("exited", 0)
    with pytest.raises(pywumpus.InputError, match="the game is over"):
        world.step("exit")


@pytest.mark.parametrize("action", ["jump", "move", "move 1", "move a b", "sense 1", "", None])
def test_a_malformed_action_is_refused_and_costs_nothing(action):
    world = after()
    with pytest.raises(pywumpus.InputError):
        world.step(action)
    assert world.score == 0


def test_the_sensor_misses_half_of_the_time_independently():
    world, trials = after(), 20_000
    readings = []
    for _ in range(trials):
        world.step("sense")
        readings.append(tuple(status for _, _, status in world.percept["seen"]["east"]))
    together = Counter(readings)
    assert together.keys() == {(0, 0), (5, 0), (0, 8), (5, 8)}
    assert all(within_chance(count, trials, 1 / 4) for count in together.values())
    assert within_chance(sum(first == 0 for first, _ in readings), trials, 1 / 2)
    in_turn = Counter(zip(readings[::2], readings[1::2], strict=True))
    assert all(within_chance(count, trials / 2, 1 / 16) for count in in_turn.values())


def test_two_squares_in_three_are_dealt_five_to_nine_dollars():
    sample = pywumpus.load_scenario("maze-sample")
    dealt = Counter(amount for seed in range(500) for amount in sample.world(seed).dealt.values())
    assert dealt.keys() == {0, 5, 6, 7, 8, 9}
    assert dealt.total() == 500 * 53
    assert within_chance(dealt[0], dealt.total(), 1 / 3)
    assert all(within_chance(dealt[amount], dealt.total(), 2 / 15) for amount in range(5, 10))


def test_drawn_money_stands_unless_a_seed_is_given():
    drawn = {(1, 0): 1, (2, 0): 2}
    assert scenario("E12").world().dealt == drawn
    assert scenario("E12").world(0).dealt == scenario("E..").world(0).dealt != drawn
    assert scenario("E12", keep_money=True).world(0).dealt == drawn


def generated(seed, **recipe):
    return pywumpus.generate("money-maze", seed=seed, **recipe).world().layout


def cycles(squares):
    edges = sum(other in squares for square in squares for other in neighbours(square)) // 2
    return edges - len(squares) + 1


@pytest.mark.parametrize("seed", range(20))
def test_the_generator_digs_corridors_then_loops_then_rooms(seed):
    tree, looped = (generated(seed, loops=loops, rooms=0).squares for loops in (0, 3))
    assert len(tree) > 15 * 9 / 3
    assert cycles(tree) == 0
    assert cycles(looped) >= 3
    assert not any(completes_block(square, looped) for square in looped)
    roomy = generated(seed, rooms=2)
    assert any(completes_block(square, roomy.squares) for square in roomy.squares)
    assert not roomy.cut_off()
    assert all(0 <= x < 15 and 0 <= y < 9 for x, y in roomy.squares)


@pytest.mark.parametrize("recipe", [{"loops": 500}, {"rooms": 500}, {"width": 2}, {"coins": 1}])
def test_an_impossible_recipe_is_refused(recipe):
    with pytest.raises(pywumpus.InputError, match=next(iter(recipe))):
        generated(1, **recipe)
