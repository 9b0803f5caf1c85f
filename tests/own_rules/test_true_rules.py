"""Rules that are true of a world never prove anything that is false of it."""

import os
from dataclasses import replace
from itertools import combinations, product
from random import Random

import pytest

import pywumpus
from pywumpus.caves.grid import neighbours
from pywumpus.logic.added_rules import OutOfSight
from tests.caves import pit_walks, walks
from tests.maze.play import blunder, small_maze
from tests.own_rules.true_rules import cave_terms, draw_true_rules, is_true, maze_terms

pytestmark = pytest.mark.slow

# Set the variable for a longer search.
SEEDS = range(int(os.environ.get("TRUE_RULES_SEEDS", 8)))


def played(game, world, steps):
    start, rules = world.percept, dict(world.rules)
    return {"game": game, "rules": rules, "start": start, "steps": [{a: p} for a, p in steps]}


def own_frame(game, world):
    return (lambda cell: cell) if game == "textbook" else world.frame.relative


def cells(listed):
    return {(x, y) for x, y, *_ in listed}


def accepted(history, rules):
    """Return the rules that are not refused. A refusal must come before any answer."""
    kept = []
    for rule in rules:
        try:
            pywumpus.reason(history, step=0, added_rules=rule)
        except OutOfSight:
            continue
        kept.append(rule)
    return "\n".join(kept)


@pytest.mark.parametrize("game", ["wumpus2", "textbook", "gun-cave"])
@pytest.mark.parametrize("seed", SEEDS)
def test_no_belief_or_proof_is_false_of_the_cave(game, seed):
    random = Random(seed)
    if game == "wumpus2":
        world = walks.random_world(seed, largest=7)
        steps = walks.walk(world, seed, random.randint(0, 30))
    else:
        world = pit_walks.random_world(game, seed, largest=4)
        steps = pit_walks.walk(world, seed, random.randint(0, 20))
    drawn = draw_true_rules(random, cave_terms(world, own_frame(game, world)), 6)
    history = played(game, world, steps)
    rules = accepted(history, drawn)
    truth = cave_terms(world, own_frame(game, world))  # A portal changes the agent's coordinates.
    hazards = truth["trap"] | truth["wumpus"]

    beliefs = pywumpus.reason(history, added_rules=rules)
    beside_trail = {near for cell in cells(beliefs["visited"]) for near in neighbours(cell)}
    assert not cells(beliefs["safe"]) & hazards
    assert not cells(beliefs["wall"]) & truth["cell"]
    for term, real in ((world.cave.trap_term, truth["trap"]), ("wumpus", truth["wumpus"])):
        assert cells(beliefs[f"certain_{term}"]) <= real
        assert real & beside_trail <= cells(beliefs[term])

    for cell in random.sample(sorted(truth["cell"] | beside_trail), 3):
        verdict = pywumpus.explain(history, cell, added_rules=rules)["verdict"]
        fits = {
            "safe": cell not in hazards,
            "hazard": cell in hazards,
            "wumpus": cell in truth["wumpus"],
            world.cave.trap: cell in truth["trap"],
            "wall": cell not in truth["cell"],
            "unknown": True,
        }
        assert fits[verdict], cell
        query, holds = "wumpus({},{})".format(*cell), cell in truth["wumpus"]
        verdict = pywumpus.ask(history, query, added_rules=rules)["verdict"]
        assert verdict in ("possible", "known" if holds else "impossible"), cell


@pytest.mark.parametrize("seed", SEEDS)
def test_no_belief_or_answer_is_false_of_the_maze(seed):
    random, world = Random(seed), small_maze(seed).world()
    drawn = draw_true_rules(random, maze_terms(world), 6)

    def steps():
        for _ in range(random.randint(0, 12)):
            world.step(action := blunder(world, random))
            yield action, world.percept

    history = played("money-maze", world, steps())
    truth = maze_terms(world)
    rules = accepted(history, drawn)

    beliefs = pywumpus.reason(history, added_rules=rules)
    assert cells(beliefs["squares"]) <= truth["square"]
    assert not cells(beliefs["walls"]) & truth["square"]
    for cell in random.sample(list(product(range(6), range(5))), 4):
        query, holds = "square({},{})".format(*cell), cell in truth["square"]
        verdict = pywumpus.ask(history, query, added_rules=rules)["verdict"]
        assert verdict in ("possible", "known" if holds else "impossible"), cell


@pytest.mark.parametrize("seed", SEEDS)
def test_with_a_known_size_the_beliefs_are_those_of_a_listing_of_all_caves(seed):
    random, others = Random(seed), [(2, 1), (3, 1), (1, 2), (2, 2), (3, 2)]
    keys = {
        "game": "textbook",
        "rules": {"size": "known"},
        "map": ["#####", "#...#", "#>..#", "#####"],
        "wumpus": list(random.choice(others)),
        "pits": [list(room) for room in others if random.random() < 0.25],
    }
    world = pywumpus.load_scenario(keys).world()
    before = cave_terms(world, tuple)
    history = played("textbook", world, pit_walks.walk(world, seed, random.randint(0, 5)))
    drawn = draw_true_rules(random, before, 2)
    # Walls have no end, so the listing cannot count them.
    rules = "\n".join(rule for rule in drawn if "wall" not in rule)

    fitting = []
    for wumpus, count in product(others, range(len(others) + 1)):
        for pits in combinations(others, count):
            layout = replace(world.layout, wumpus=wumpus, traps=frozenset(pits))
            other = type(world)(layout, world.rules)
            at_start = cave_terms(other, tuple)
            if fits(other, history) and is_true(rules, at_start):
                fitting.append(cave_terms(other, tuple))

    for room, term in product(others, ("pit", "wumpus", "safe")):
        holds = {room in terms[term] for terms in fitting}
        right = "possible" if len(holds) == 2 else "known" if True in holds else "impossible"
        query = "{}({},{})".format(term, *room)
        assert pywumpus.ask(history, query, added_rules=rules)["verdict"] == right, (query, rules)


def fits(world, history):
    if world.percept != history["start"]:
        return False
    for ((action, percept),) in map(dict.items, history["steps"]):
        world.step(action)
        if world.outcome or world.percept != percept:
            return False
    return True
