"""Marks in the maze: each fault is caught by its own check, and good play loses nothing."""

import csv
import inspect
import json
from functools import cache

import pytest

import pywumpus
from pywumpus.engine.marks import Terms
from pywumpus.maze.exam import MazeExam
from pywumpus.maze.game import GAME
from tests.grading.graders import make_grader
from tests.maze import planted

SMALL = {"width": 7, "height": 5}
ROW = {"game": "money-maze", "map": "E99\n"}


@cache
def exam(**is_advice):
    return MazeExam(Terms(worlds=4, recipe=SMALL, is_advice=is_advice))


def exam_of(*scenarios, **terms):
    return MazeExam(Terms(scenarios=[("given", keys) for keys in scenarios], **terms))


def marks(found):
    return [mark["score"] for mark in found["areas"]]


def checks(entries):
    return {entry["check"] for entry in entries}


def squares(entry):
    return sum(symbol in "E0123456789" for symbol in entry["world"])


def source(name):
    """Return a file whose only agent is one of the planted."""
    classes = reversed(getattr(planted, name).__mro__[:-1])
    return "\n".join([f"WAYS = {planted.WAYS}", *map(inspect.getsource, classes)])


@pytest.mark.parametrize("name", GAME.agents)
@pytest.mark.parametrize("rules", [{}, {"beam_takes_money": False}])
def test_our_agents_lose_no_marks_for_conduct(name, rules):
    mazes = ({"game": GAME.name, "generate": SMALL, "seed": n, "rules": rules} for n in range(4))
    found = exam_of(*mazes).grade(GAME.agents[name])
    assert (marks(found)[1:], found["failures"]) == ([10, 10], [])


def test_money_is_marked_against_our_best_agent():
    # Three readings, two moves and a beam leave $7 of $18. With the map, the readings are saved.
    found = exam_of(ROW).grade(planted.Explorer)
    best = max(pywumpus.run(ROW, agent=name).score for name in GAME.agents)
    assert best > 7
    assert marks(found) == [800 * 7 // best / 10, 10, 10]
    assert "the agent leaves with $7." in found["notes"][0]
    assert "the best possible is $10." in found["notes"][0]
    assert "takes $18 of $18, and pays $3 for readings, $4 for moves, $4 for" in found["notes"][1]


def test_a_debt_costs_no_other_maze():
    found = exam_of(ROW, ROW | {"map": "E0000\n"}).grade(planted.Explorer)
    assert found["areas"][0]["summary"].startswith("$3.50 a maze")


def test_a_maze_with_nothing_to_earn_has_no_marks_for_money():
    found = exam_of(ROW | {"map": "E1\n"}).grade(planted.Idle)
    assert ([mark["area"] for mark in found["areas"]], found["failures"]) == (
        ["exit", "thrift"],
        [],
    )


@pytest.mark.parametrize(
    ("agent", "check", "most_squares"),
    [
        (planted.Idle, "idle", 2),
        (planted.Mute, "never-exits", 2),
        (planted.StaysIn, "never-exits", 2),
        (planted.Restless, "never-stops", 2),
        (planted.Babbles, "illegal-action", 2),
        (planted.WalksHome, "not-adjacent", 3),
        (planted.Bumps, "known-wall", 2),
    ],
)
def test_a_fault_is_named_and_shown_in_a_small_maze_that_replays(agent, check, most_squares, write):
    found = exam().grade(agent)
    (failure,) = found["failures"]
    assert failure["check"] == check
    assert squares(failure) <= most_squares
    if failure["area"] == "thrift":
        assert marks(found)[1] == 10 > marks(found)[2]
    else:
        assert marks(found) == [0, 0, 0]
    file = write(failure["scenario"])
    (again,) = make_grader(scenarios=[file]).exam.grade(agent)["failures"]
    assert (again["check"], again["actions"]) == (check, failure["actions"])
    if failure["actions"]:
        assert pywumpus.run(file).actions == failure["actions"]


def test_taking_the_entrance_for_the_corner_fails_only_where_it_is_not():
    found = exam_of(ROW, ROW | {"map": "99E\n"}).grade(planted.WrongHome)
    assert found["areas"][1]["lost"] == {"exit:never-exits": 1}


@pytest.mark.parametrize(
    ("agent", "check"),
    [
        (planted.Prober, "blind-moves"),
        (planted.Walker, "long-walk"),
        (planted.Walker, "needless-sense"),
        (planted.TriesTheExit, "exit-away"),
        (planted.BeamsHomeTwice, "needless-beam"),
        (GAME.agents["dead-end"], "money-left"),
    ],
)
def test_dear_play_is_advice_unless_the_instructor_says_otherwise(agent, check):
    found, strict = exam().grade(agent), exam(**{check: False})
    assert (check in checks(found["advice"]), marks(found)[1:]) == (True, [10, 10])
    found = strict.grade(agent)
    assert checks(found["failures"]) == {check}
    assert sum(marks(found)[1:]) < 20
    assert not strict.grade(GAME.agents["greedy"])["failures"]


def test_a_token_effort_earns_little_for_conduct():
    found = exam().grade(planted.OneStep)
    assert not found["failures"]
    assert max(marks(found)[1:]) < 4


def test_an_agent_that_keeps_its_memory_is_loaded_anew():
    found = exam().grade(planted.Remembers)
    assert marks(found) == marks(exam().grade(planted.Explorer))
    assert "loaded anew" in found["notes"][-1]


@pytest.mark.parametrize("keys", [{"map": "E9..\n"}, {"generate": SMALL}])
def test_money_that_a_given_maze_leaves_to_chance_is_dealt_from_the_seed(keys):
    def mazes(seed, **more):
        return exam_of({"game": GAME.name, **keys, **more}, seed=seed).trials

    assert len(mazes(1)) == 10
    assert len({maze.rows for maze in mazes(1)}) > 1
    assert mazes(1) == mazes(1) != mazes(2)
    assert len(exam_of({"game": GAME.name, **keys, "seed": 3}).trials) == 1
    if "map" in keys:
        assert {maze.rows[0][:2] for maze in mazes(1)} == {"E9"}


@pytest.mark.parametrize("flags", [["--gambles"], ["--worlds", 0]])
def test_flags_that_do_not_fit_the_maze_are_refused(cli, flags):
    assert "money-maze" in cli("grade", "earner", "--game", GAME.name, *flags, status=2).stderr


@pytest.mark.slow
def test_the_same_seed_gives_the_same_report(write):
    chance = "import random\nExplorer.go = lambda self, s, go=Explorer.go: "
    chance += "'sense' if random.random() < 0.3 else go(self, s)\n"
    file = write(source("Explorer") + chance, "mine.py")
    first, second, other = (
        pywumpus.grade(file, game=GAME.name, worlds=2, seed=seed) for seed in (1, 1, 2)
    )
    assert first == second
    assert first["passed"]
    assert first["score"] != other["score"]
    assert not any("anew" in note for note in first["notes"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "check", "words"),
    [
        (source("CrashesAtForks"), "crash", "a fork at"),
        (source("HangsOnNine"), "timeout", "'decide'"),
        ("def (", "load-error", "SyntaxError"),
    ],
    ids=["crash", "timeout", "load"],
)
def test_a_breakdown_costs_its_mazes_and_no_others(write, text, check, words):
    mazes = [ROW | {"map": "#9#9\n9E99\n#9##\n"}, ROW | {"map": "E88\n"}]
    report = pywumpus.grade(write(text, "mine.py"), scenarios=mazes, time_limit=1)
    (failure,) = report["failures"]
    assert (failure["check"], words in failure["said"]) == (check, True)
    assert marks(report)[1:] == ([0, 0] if check == "load-error" else [5, 5])


def test_the_report_and_gradescope_agree(cli, write, tmp_path, golden):
    results = tmp_path / "results.json"
    agent, maze = write(source("Bumps"), "mine.py"), write("E99\n7#8\n", "maze.txt")
    text = cli("grade", agent, "--scenario", maze, "--gradescope", results, status=1).stdout
    assert text == golden
    results = json.loads(results.read_text())
    assert f"money-maze: {results['score']:g} of 100 marks" in text
    assert [test["max_score"] for test in results["tests"]] == [80, 10, 10]
    assert "known-wall" in results["tests"][2]["output"]


@pytest.mark.slow
def test_money_relative_to_the_best_in_the_class(cli, write, tmp_path):
    (tmp_path / "class").mkdir()
    for name in ("Explorer", "Prober", "StaysIn", "Idle"):
        write(source(name), f"class/{name}.py")
    rubric = write(
        "game: money-maze\nworlds: 2\nweights: {money: 0}\n"
        "score: {weight: 80, worlds: 3, relative: true}"
    )
    table = cli("grade", tmp_path / "class", "--rubric", rubric, "--jobs", 1, status=1).stdout
    rows = {row["file"][:-3]: row for row in csv.DictReader(table.splitlines())}
    assert [rows[name]["score"] for name in ("Explorer", "StaysIn", "Idle")] == ["100", "0", "0"]
    share = float(rows["Prober"]["mean_score"]) / float(rows["Explorer"]["mean_score"])
    assert 0 < share < 1
    assert float(rows["Prober"]["score_marks"]) == pytest.approx(80 * share, abs=0.1)
    assert "score:unfinished" in rows["StaysIn"]["failures"]
