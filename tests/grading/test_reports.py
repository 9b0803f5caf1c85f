"""Whole reports of each game's exam. After a deliberate change: pytest --snapshot-update."""

import json

from pywumpus.custom import exam as cave_files
from pywumpus.custom.rules import bundled_caves
from tests.beebot.solutions import solution
from tests.grading import planted
from tests.grading.graders import make_grader
from tests.maze import planted as maze_planted


def as_text(found):
    return json.dumps(found, indent=1) + "\n"


def test_a_cave(golden):
    found = make_grader(worlds=0).exam.grade(planted.RearmsInAPortal)
    assert as_text(found) == golden


def test_the_maze(golden):
    maze = {"game": "money-maze", "map": "E99\n7#8\n"}
    assert as_text(make_grader(scenarios=[maze]).exam.grade(maze_planted.StaysIn)) == golden


def test_beebot(golden, tmp_path):
    file = solution(tmp_path, "return [0] * 20")
    found = make_grader(scenarios=["bee-intro"]).assess(f"{file}:astar")
    assert as_text(found) == golden


def test_a_cave_file(cli, golden, write, monkeypatch):
    monkeypatch.setattr(cave_files, "BOARDS", cave_files.BOARDS[:7])
    rules = bundled_caves()["textbook"].read_text().replace("deadly(pit; ", "deadly(")
    printed = cli("grade", write(rules, "mine.lp"), "--cave", "textbook", "--json", status=1).stdout
    report = json.loads(printed)
    assert as_text([report["areas"], report["failures"]]) == golden
