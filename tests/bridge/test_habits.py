"""Whatever a driver's habits, the bridge believes what a strict agent believes of the truth."""

from random import Random

import pytest

import pywumpus
from pywumpus.bridge.server import BridgeServer
from pywumpus.caves.grid import neighbours

F, L = "moveforward", "turnleft"
INDICATORS = ("confounded", "stench", "tingle", "glitter", "bump", "scream")


def tell(session, *words, on=None):
    percept = [] if on is None else ["on" if word in on else "off" for word in INDICATORS]
    return session.reply("".join(f"{word}\t" for word in (*words, *percept)) + "\n")


def lit(percept):
    return {word for word in INDICATORS if percept[word]}


def known(reply):
    return set(reply.removeprefix("known([").removesuffix("])").replace("),", ") ").split())


def strictly(agent):
    terms = ("visited", "wall", "safe", "wumpus", "confundus", "stench", "tingle", "glitter")
    facts = [f"{term}({x},{y})" for term in terms for x, y in getattr(agent, term)()]
    current = "current({},{},{})".format(*agent.current())
    return f"known([{','.join([current, *['hasarrow'] * agent.hasarrow(), *facts])}])"


def random_action(world, chance):
    is_deadly = world.pose.ahead() == world.wumpus
    return chance.choices(
        [F, L, "turnright", "pickup", "shoot"], [9 * (not is_deadly), 2, 2, 2, 0.3]
    )[0]


@pytest.mark.parametrize(
    "portal",
    ["move reposition", "reposition", "move", "reposition move", "unconfounded reposition"],
)
@pytest.mark.parametrize("bump", ["own", "none", "wall's"])
def test_portals_bumps_and_pickups_in_every_habit(capsys, portal, bump):
    met = set()
    for seed in range(4):
        world = pywumpus.generate(seed=seed, coins=6, portals=2, walls=2).world()
        chance, strict, session = Random(seed), pywumpus.LabAgent(), BridgeServer()
        strict.reposition(world.percept)
        tell(session, "reposition", on=lit(world.percept))
        for _ in range(60):
            action, before, ahead = (
                random_action(world, chance),
                lit(world.percept),
                world.pose.ahead(),
            )
            world.step(action)
            strict.move(action, world.percept)
            on = lit(world.percept)
            met |= on
            if "confounded" in on:
                for call in portal.split():
                    words = ["reposition"] if call == "reposition" else ["move", F]
                    reply = tell(session, *words, on=set() if call == "unconfounded" else on)
            else:
                if "bump" in on and bump != "own":
                    signs = world.signs_at(ahead) if bump == "wall's" else {}
                    on = {"bump", *(sign for sign in signs if signs[sign])}
                if action == "pickup":
                    on |= before & {"glitter"}
                reply = tell(session, "move", action, on=on)
            assert reply == strictly(strict)
    assert met >= {"confounded", "bump", "glitter"}
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("seed", range(25))
def test_without_a_first_percept_it_is_sound_and_then_catches_up(seed):
    world = pywumpus.generate(seed=seed, portals=2, walls=2, reachable=True).world()
    chance, strict, session = Random(seed), pywumpus.LabAgent(), BridgeServer()
    strict.reposition(world.percept)
    tell(session, "reborn")

    def act(action):
        world.step(action)
        strict.move(action, world.percept)
        reply = tell(session, "move", action, on=lit(world.percept))
        assert {fact for fact in known(reply) if fact.startswith(("safe", "current"))} <= known(
            strictly(strict)
        ) | {f"safe({x},{y})" for x, y in strict.wall()}
        return reply

    for action in [F] * (seed % 3) + [random_action(world, chance) for _ in range(seed % 5)]:
        if action != F or world.pose.ahead() not in {world.wumpus, *world.layout.traps}:
            act(action)
    while plan := tell(session, "explore").removeprefix("plan([").removesuffix("])"):
        for action in plan.split(","):
            reply = act(action)
    assert reply == strictly(strict)
    assert (world.pose.cell, world.teleports, world.score) == (world.layout.start.cell, 0, 1)


def test_a_new_game_without_reborn_brings_the_wumpus_back():
    session = BridgeServer()
    tell(session, "reposition", on={"stench"})
    tell(session, "move", "shoot", on={"scream", "stench"})
    reply = tell(session, "reposition", on={"stench"})
    assert "hasarrow" in reply
    assert all(f"wumpus({x},{y})" in reply for x, y in neighbours((0, 0)))


def test_a_percept_that_no_world_fits_is_reported_once_and_stops_the_agent(capsys):
    session = BridgeServer()
    tell(session, "reposition", on=set())
    for action in (F, L, L):
        tell(session, "move", action, on=set())
    assert tell(session, "move", F, on={"bump"}).startswith("known(")
    assert tell(session, "explore") == tell(session, "explore") == "plan([])"
    assert capsys.readouterr().err.count("contradicts itself") == 1
    tell(session, "reposition", on=set())
    assert tell(session, "explore") != "plan([])"
