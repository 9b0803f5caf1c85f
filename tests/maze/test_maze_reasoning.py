"""What is known and what is possible in the maze."""

import json
import shlex
import subprocess
import sys
from collections import Counter
from random import Random

import pytest

import pywumpus
from pywumpus.core.text import ASP
from pywumpus.engine.game import find_game
from pywumpus.logic.solver import Program
from tests.maze.play import blunder, scenario, small_maze

GAME = find_game("money-maze")


def at(x, y, money, **seen):
    return {"square": [x, y], "money": money, **({"seen": seen} if seen else {})}


def history(*steps, **keys):
    steps = [{action: percept} for action, percept in steps]
    return {"game": "money-maze", "start": at(0, 0, 0), "steps": steps, **keys}


def wander(seed):
    """Return a world after random actions, and a reasoner that followed them."""
    world = small_maze(seed, 5, 4, beam_takes_money=seed % 3 > 0).world()
    reasoner, random = GAME.reasoner(world.percept, world.rules), Random(seed)
    for _ in range(random.randint(0, 40)):
        action = blunder(world, random)
        world.step(action)
        reasoner.observe(action, world.percept)
    return world, reasoner


def assert_agree(beliefs, known, possible):
    """Check beliefs against the consequences of a whole program, as tuples."""

    def rows(atoms, predicate):
        return sorted(list(atom[1:]) for atom in atoms if atom[0] == predicate)

    assert beliefs["squares"] == rows(known, "square")
    assert beliefs["visited"] == rows(known, "visited")
    assert beliefs["walls"] == [wall for wall in rows(known, "wall") if min(wall) >= 0]
    assert beliefs["money_seen"] == rows(known, "worth")
    assert beliefs["possible_squares"] == rows(possible - known, "square")
    hidden = [cell for cell in rows(possible - known, "money") if cell in beliefs["squares"]]
    assert beliefs["money_possible"] == hidden


def test_readings_settle_squares_walls_and_money_seen_but_not_zeros():
    assert pywumpus.reason("maze-two-readings") == {
        "position": [1, 0],
        "money": -2,
        "entrance": [0, 0],
        "visited": [[0, 0], [1, 0]],
        "squares": [[0, 0], [0, 1], [1, 0], [2, 0], [3, 0]],
        "walls": [[0, 2], [1, 1], [3, 2], [4, 0]],
        "possible_squares": [[2, 1], [3, 1]],
        "money_seen": [[2, 0, 9]],
        "money_possible": [[0, 1], [3, 0]],
        "expected_money": [[0, 1, 3.5], [2, 0, 9], [3, 0, 2.33]],
    }


def test_a_failed_move_shows_a_wall_only_from_beside_it():
    beliefs = pywumpus.reason(history(("move 1 0", at(0, 0, -2)), ("move 0 2", at(0, 0, -4))))
    assert beliefs["walls"] == [[1, 0]]


def test_a_beam_that_takes_nothing_leaves_the_money_unread():
    steps = ("beam 2 2", at(2, 2, -4))
    assert pywumpus.reason(history(steps))["expected_money"] == []
    beliefs = pywumpus.reason(history(steps, rules={"beam_takes_money": False}))
    assert beliefs["expected_money"] == [[2, 2, 4.67]]


@pytest.mark.parametrize("seed", range(60))
def test_slices_agree_with_the_whole_program_and_with_the_truth(seed):
    world, reasoner = wander(seed)
    beliefs = reasoner.beliefs()
    whole = Program(reasoner.encodings.sources, reasoner.history.facts).consequences()
    assert_agree(beliefs, whole.cautious, whole.brave)
    squares = world.layout.squares
    left = {c: amount for c, amount in world.dealt.items() if amount and c not in world.been_there}
    known = {(x, y) for x, y in beliefs["squares"]}
    seen = {(x, y): amount for x, y, amount in beliefs["money_seen"]}
    assert known <= squares
    assert squares.isdisjoint(map(tuple, beliefs["walls"]))
    assert seen.items() <= left.items()
    assert known & left.keys() <= seen.keys() | set(map(tuple, beliefs["money_possible"]))


@pytest.mark.parametrize(("name", "step"), [("maze-sample", 30), ("maze-empty-beams", 8)])
def test_plain_clingo_gives_the_beliefs(cli, tmp_path, name, step):
    trace, facts = tmp_path / "game.jsonl", tmp_path / "facts.lp"
    cli("run", name, "--trace", trace)
    facts.write_text(cli("facts", trace, "--step", step).stdout)

    def solve(header):
        words = shlex.split(header.partition("python")[2].replace("FILE", shlex.quote(str(facts))))
        command = [sys.executable, *words, "--outf=2"]
        done = subprocess.run(command, cwd=ASP.parent, capture_output=True, text=True, check=False)
        assert done.stderr == ""
        atoms = json.loads(done.stdout)["Call"][-1]["Witnesses"][-1]["Value"]
        parts = (atom.rstrip(")").split("(") for atom in atoms)
        return {(predicate, *map(int, numbers.split(","))) for predicate, numbers in parts}

    known, possible = map(solve, facts.read_text().splitlines()[:2])
    assert_agree(pywumpus.reason(trace, step=step), known, possible)


def test_expected_money_is_the_mean_of_what_lies_there():
    corridor, totals, counts = scenario("E" + "." * 300), Counter(), Counter()
    for seed in range(30):
        world = corridor.world(seed)
        reasoner = GAME.reasoner(world.percept, {})
        for _ in range(3):
            world.step("sense")
            reasoner.observe("sense", world.percept)
            for square, expected in reasoner.unvisited.items():
                totals[expected] += world.dealt[square]
                counts[expected] += 1
    assert len(counts) == 5 + 3
    for expected, count in counts.items():
        assert totals[expected] / count == pytest.approx(expected, abs=0.2)


SAW_SIX = ("sense", at(0, 0, -1, east=[[1, 0, 6]]))
TOOK_SIX = ("move 1 0", at(1, 0, 4))


@pytest.mark.parametrize(
    ("steps", "why"),
    [
        ([SAW_SIX, ("sense", at(0, 0, -2, east=[[1, 0, 7]]))], "two different amounts"),
        ([SAW_SIX, ("move 1 0", at(1, 0, -3))], "two different amounts"),
        ([SAW_SIX, ("move 1 0", at(0, 0, -3))], "both a square and a wall"),
        ([SAW_SIX, ("beam 2 0", at(2, 0, 0))], "both a square and a wall"),
        ([("move -1 0", at(-1, 0, -2))], "top left"),
        ([("sense", at(0, 0, -1, east=[[1, 0, "been_there"]]))], "been_there"),
        ([TOOK_SIX, ("move 0 0", at(0, 0, 2)), ("sense", at(0, 0, 1, east=[[1, 0, 0]]))], "been_"),
        ([("sense", at(0, 0, -1, east=[[1, 0, "entrance"]]))], "no other square"),
        ([TOOK_SIX, ("sense", at(1, 0, 3, west=[[0, 0, "been_there"]]))], "entrance|been_there"),
        ([TOOK_SIX, ("beam 1 0", at(1, 0, 6))], "taken already"),
        ([("sense", at(0, 0, -1, east=[[2, 0, 0]]))], r"the next square is \(1,0\)"),
        ([("move 2 0", at(2, 0, 3))], "cannot lead"),
        ([("move 1 0", at(1, 0, -3))], r"costs \$2"),
        ([("beam 1 0", at(0, 0, 0))], r"costs \$4"),
        ([("exit", at(0, 0, 0)), TOOK_SIX], "has left"),
    ],
)
def test_a_contradiction_is_named_and_changes_nothing(steps, why):
    *sound, (action, percept) = steps
    reasoner = GAME.reasoner(at(0, 0, 0), {})
    for step in sound:
        reasoner.observe(*step)
    before = reasoner.beliefs(), list(reasoner.history.facts)
    with pytest.raises(pywumpus.Contradiction, match=why) as caught:
        reasoner.observe(action, percept)
    assert caught.value.step == len(steps)
    assert (reasoner.beliefs(), list(reasoner.history.facts)) == before


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("sense", "the percept is missing"),
        ("sense: {square: [0, 0], money: -1}", "has no 'seen'"),
        ("move 1 0: {square: [1, 0], money: 3, seen: {}}", "only after 'sense'"),
        ("move 1 0: {square: [1, 0]}", "'money' is missing"),
        ("sense: {square: [0, 0], money: -1, seen: {nort: []}}", "Did you mean 'north'"),
        ("sense: {square: [0, 0], money: -1, seen: {east: [[1, 0, x]]}}", "not the status"),
    ],
)
def test_a_malformed_step_is_reported_with_its_line(cli, write, step, cause):
    path = write(f"game: money-maze\nstart: {{square: [0, 0], money: 0}}\nsteps:\n  - {step}\n")
    message = cli("reason", path, status=2).stderr
    assert message.startswith(f"error: {path}:4: ")
    assert cause in message
