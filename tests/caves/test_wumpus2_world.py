"""The simulator and the generator."""

import json
from collections import Counter

import pytest

import pywumpus
from pywumpus.caves.percepts import percept_line
from pywumpus.core.yaml import format_yaml
from pywumpus.engine.scenario import standalone_keys
from pywumpus.outside.naming import begin
from tests.caves.wumpus2_oracle import reachable_without_arrow

CORRIDOR = ["#########", "#>GO.#.W#", "#########"]


def world_of(rows, seed=0, **keys):
    return pywumpus.load_scenario({"game": "wumpus2", "map": rows, **keys}).world(seed)


def play(world, actions):
    lines = []
    for action in actions.split():
        world.step(action)
        lines.append(percept_line(world.cave, world.percept))
    return lines


def test_the_recorded_runs_of_public_drivers_are_reproduced(shared):
    checked = 0
    for line in (shared / "wumpus2/recorded-runs.jsonl").read_text().splitlines():
        run = json.loads(line)
        edge, inner = "#" * run["width"], "#" + "." * (run["width"] - 2) + "#"
        keys = {key: run[key] for key in ("wumpus", "portals", "coins", "start", "facing")}
        rows = [edge, *[inner] * (run["height"] - 2), edge]
        world = world_of(rows, walls=run["inner_walls"], **keys)
        actions, expected = zip(*run["steps"], strict=True)
        assert play(world, " ".join(actions)) == list(expected)
        checked += len(expected)
    assert checked == 118


def test_a_coin_is_picked_up_once():
    world = world_of(CORRIDOR)
    assert play(world, "pickup moveforward pickup pickup") == [
        "C-S-T-G-B-S",
        "C-S-Tingle-Glitter-B-S",
        "C-S-Tingle-G-B-S",
        "C-S-Tingle-G-B-S",
    ]
    assert world.score == 1


def test_the_only_arrow_flies_through_walls_and_portals():
    assert play(world_of(CORRIDOR), "shoot shoot") == ["C-S-T-G-B-Scream", "C-S-T-G-B-S"]
    assert "Scream" not in "".join(play(world_of(CORRIDOR), "turnleft shoot turnright shoot"))


@pytest.mark.parametrize(("opening", "cells"), [("", [1, 2, 4, 6]), ("shoot", [1, 2, 4, 6, 7])])
def test_a_portal_drops_the_agent_evenly_on_cells_without_a_hazard(opening, cells):
    landings = Counter()
    for seed in range(1000):
        world = world_of(CORRIDOR, seed)
        assert play(world, f"{opening} moveforward moveforward")[-1].startswith("Confounded")
        landings[world.pose] += 1
    assert set(landings) == {((x, 1), facing) for x in cells for facing in range(4)}
    assert min(landings.values()) > 1000 / len(landings) / 2


def test_home_is_where_the_last_portal_dropped_the_agent():
    assert pywumpus.run("portal", actions=["moveforward"] * 3).outcome == "home"
    assert pywumpus.run("portal", actions=["moveforward"] * 2).outcome == "away"


def test_death_ends_the_game_and_a_restart_puts_everything_back():
    world = world_of(["#####", "#>GW#", "#####"])
    start = world.percept, world.state()
    play(world, "moveforward pickup turnleft shoot turnright moveforward")
    assert world.outcome == "died"
    with pytest.raises(pywumpus.InputError, match="the game is over"):
        world.step("turnleft")
    world.restart()
    assert (world.percept, world.state()) == start
    assert play(world, "moveforward") == ["C-Stench-T-Glitter-B-S"]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, (7, 6, 3, 1, 0)),
        ({"width": 12, "height": 12}, (12, 12, 5, 3, 12)),
        ({"width": 6, "height": 20, "portals": 0, "coins": 9, "walls": 2}, (6, 20, 0, 9, 2)),
    ],
)
def test_generated_worlds_hold_what_was_asked_and_nothing_overlaps(options, expected):
    layouts = {pywumpus.generate(seed=seed, **options).world().layout for seed in range(30)}
    assert len(layouts) == 30
    for layout in layouts:
        groups = layout.traps, layout.coins, layout.walls
        assert (layout.width, layout.height, *map(len, groups)) == expected
        assert len({layout.start.cell, layout.wumpus}.union(*groups)) == sum(expected[2:]) + 2


@pytest.mark.parametrize("options", [{"coins": 2}, {"width": 12, "height": 12, "portals": 12}])
def test_reachable_coins_are_provably_reachable(options):
    for seed in range(20):
        layout = pywumpus.generate(seed=seed, reachable=True, **options).world().layout
        assert layout.coins
        assert layout.coins <= reachable_without_arrow(layout)


def test_an_impossible_recipe_is_refused():
    with pytest.raises(pywumpus.InputError, match="do not fit in the 20 inner cells"):
        pywumpus.generate(portals=18)
    with pytest.raises(pywumpus.InputError, match="provably safe ground for 5 coins"):
        pywumpus.generate(portals=13, coins=5, reachable=True).world()


def test_a_world_survives_being_written_out(write):
    world = world_of(CORRIDOR, coins=[[1, 1]])
    keys = standalone_keys(pywumpus.generate().game, world, None)
    assert pywumpus.load_scenario(write(format_yaml(keys))).world().layout == world.layout


def test_after_a_death_the_printout_shows_the_agents_own_map():
    class Unforgetting(pywumpus.Agent):
        start = observe = decide = lambda *_: None

        def beliefs(self):
            return {"wall": [[0, 1]]}

    match = begin(
        pywumpus.load_scenario("eaten"), agent=Unforgetting(), actions=["moveforward"] * 2
    )
    assert "\n".join(match.printout()).partition("reborn")[2].count("###") == 3
