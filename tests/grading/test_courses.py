"""Which game is graded when only the work says so."""

import json

import pytest

import pywumpus
from pywumpus.grading.grader import game_of_work
from tests.agents.test_submissions import hand_in, zipped
from tests.beebot.solutions import files, solution

OURS = "import pywumpus\nclass Mine(pywumpus.Agent): pass"


def test_the_file_names_the_game_unless_a_flag_does(cli, tmp_path):
    file = solution(tmp_path)
    assert pywumpus.grade(f"{file}:ucs", worlds=1)["game"] == "beebot"
    printed = cli("grade", file, "--game", "wumpus2", "--worlds", 0, "--json", status=1).stdout
    assert "written for another game, beebot" in json.loads(printed)["failures"][0]["said"]


@pytest.mark.parametrize(
    ("handed_in", "game"),
    [
        ({"a.zip": zipped(files()), "b/notes.txt": "", "c/notes.txt": ""}, "beebot"),
        ({"a.zip": zipped(files()), "b.zip": zipped(files()), "c.py": OURS}, "beebot"),
        ({"a.zip": zipped(files()), "b/Agent.pl": "reborn.", "c.py": OURS}, "wumpus2"),
        (files(name="al.py"), "beebot"),  # The course's modules have no vote.
    ],
)
def test_most_of_a_class_names_the_game(tmp_path, handed_in, game):
    assert game_of_work(str(hand_in(tmp_path, handed_in)), True, True, (), None).name == game
