"""Marks for a cave file."""

import csv
import json

import pytest

from pywumpus.caves.custom import grading
from pywumpus.caves.custom.rules import bundled_caves

RIGHT = bundled_caves()["textbook"].read_text()
ONE_WUMPUS = "1 { at(wumpus,C) : room(C) } 1."


@pytest.fixture
def report(cli, write, monkeypatch):
    monkeypatch.setattr(grading, "BOARDS", grading.BOARDS[1:3])

    def grade(old, new, status=1):
        assert old in RIGHT
        path = write(RIGHT.replace(old, new), "mine.lp")
        return json.loads(cli("grade", path, "--cave", "textbook", "--json", status=status).stdout)

    return grade


def test_other_words_for_the_same_rules_pass(report):
    own = "{ at(wumpus,C) } :- room(C). :- #count { C : at(wumpus,C) } != 1."
    assert report(ONE_WUMPUS, own, status=0)["score"] == 100


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "check", "world"),
    [
        (
            ONE_WUMPUS,
            "1 { at(wumpus,C) : room(C) }.",
            "allows-too-much",
            "wumpus at (2,1) and (3,1)",
        ),
        (ONE_WUMPUS, ONE_WUMPUS + ":- at(pit,C), at(gold,C).", "allows-too-little", "pit at (2,1)"),
        ("sensed(stench,C) :- at(wumpus,C).", "", "sensed", "wumpus at (2,1)"),
        ("deadly(pit; wumpus)", "deadly(wumpus)", "harm", "pit at (2,1)"),
        ("target(wumpus).", "", "target", "wumpus at (2,1)"),
        ("prize(gold).", "prize(gold", "unusable", "nothing anywhere"),
    ],
)
def test_a_fault_is_shown_small_and_no_rule_is_revealed(report, old, new, check, world):
    found = report(old, new)
    first = found["failures"][0]
    assert (first["check"], world in first["world"]) == (check, True)
    assert found["score"] < 100
    assert ":-" not in json.dumps(found)


@pytest.mark.slow
def test_a_class_gets_a_sheet_and_one_file_a_gradescope_result(cli, tmp_path):
    (folder := tmp_path / "class").mkdir()
    (folder / "a.lp").write_text(RIGHT)
    (folder / "b").mkdir()
    (folder / "b" / "cave.lp").write_text("at(")
    printed = cli("grade", folder, "--cave", "textbook", "--jobs", 1, status=1).stdout
    rows = csv.DictReader(printed.splitlines())
    assert {row["submission"]: row["score"] for row in rows} == {"a.lp": "100", "b": "0"}
    results = tmp_path / "results.json"
    cli("grade", folder / "b", "--cave", "textbook", "--gradescope", results, status=1)
    assert (
        "cave.lp:1: clingo: syntax error" in json.loads(results.read_text())["tests"][0]["output"]
    )
