"""Actions and percepts, as the courses write them."""

import pytest

import pywumpus
from pywumpus.engine.game import find_game
from pywumpus.engine.scenario import read_script

SIX = ["moveforward", "turnleft", "turnright", "pickup", "shoot", "climb"]


@pytest.mark.parametrize(
    ("game", "typed", "actions"),
    [
        ("textbook", "GOFORWARD TURNLEFT TURNRIGHT GRAB SHOOT CLIMB", SIX),
        ("textbook", "FORWARD, TURN_LEFT, TURN_RIGHT, GRAB, SHOOT, CLIMB", SIX),
        ("textbook", "[Action.GOFORWARD, Agent.Action.TURN_LEFT, turn right]", SIX[:3]),
        ("custom", "GOFORWARD, TURN_LEFT*2", ["moveforward", "turnleft", "turnleft"]),
        ("gun-cave", "do(forward). do( turn(left) ), turn(right), do(pickup(gold))", SIX[:4]),
        ("money-maze", "controller:move(square(3, 0, _)), controller:exit", ["move 3 0", "exit"]),
        ("money-maze", "beam(square(1,2,unknown))*2", ["beam 1 2"] * 2),
    ],
)
def test_actions(game, typed, actions):
    assert read_script(find_game(game), typed) == [actions]


@pytest.mark.parametrize("typed", ["GO", "Action.", "do()", "do(climb", "3"])
def test_what_is_no_action_is_refused(typed):
    with pytest.raises(pywumpus.InputError, match="unknown action"):
        find_game("textbook").read_action(typed)


@pytest.mark.parametrize(
    ("game", "typed", "on"),
    [
        ("wumpus2", "[Confounded-S-Tingle-G-B-S]", "tingle"),
        ("wumpus2", "'[Confounded-S-Tingle-G-B-S]'", "tingle"),
        ("wumpus2", "[Confounded \u2014 Stench \u2014 T \u2014 G \u2014 B \u2014 S]", "stench"),
        ("textbook", "[Stench=0,Breeze=1,Glitter=0,Bump=0,Scream=0]", "breeze"),
        ("textbook", "'[Stench = True, Breeze = False]'", "stench"),
    ],
)
def test_percepts(write, game, typed, on):
    def facts(start):
        return pywumpus.facts(write(f"game: {game}\nstart: {start}"))

    assert facts(typed) == facts(f"[{on}{', confounded' * (game == 'wumpus2')}]")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("[Stench-B-G]", "is not a percept line"),
        ("[Stench=1, Stench=0]", "given twice"),
        ("[Stench=2]", "neither on nor off"),
        ("[sten-ch]", "Did you mean 'stench'"),
    ],
)
def test_what_is_no_percept_is_refused(write, typed, cause):
    with pytest.raises(pywumpus.InputError, match=cause):
        pywumpus.facts(write(f"game: textbook\nstart: {typed}"))


def test_a_custom_cave_takes_a_wasted_step():
    result = pywumpus.run(pywumpus.generate("custom", seed=1), actions="noop, climb")
    assert (result.outcome, result.score) == ("left", -2)
