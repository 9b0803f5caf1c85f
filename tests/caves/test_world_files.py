"""Holder's and UC Irvine's world files."""

import json
from itertools import islice

import pytest

import pywumpus
from pywumpus.caves.textbook.files import recognise
from tests.benchmarks.textbook_tournament import listed

HOLDER = "size 3\nwumpus 3 1\ngold 2 3\npit 1 3\npit 3 2\n"
UCI = "3\t3\n2\t0\n1\t2\n2\n0\t2\n2\t1\n"


def layout_of(path):
    return pywumpus.load_scenario(path).world().layout


@pytest.mark.parametrize(
    "text",
    [
        HOLDER,
        UCI,
        "\n".join(reversed(HOLDER.upper().splitlines())),
        "# My cave\n\n" + HOLDER.replace("\n", "  \r\n"),
        UCI.replace("\t", " ").replace("\n", "\r\n").strip(),
        UCI.replace("\n2\n", "\n3\n0 3\n"),  # A pit off the board.
        UCI.encode("utf-16"),
    ],
)
def test_each_way_of_writing_a_world_gives_the_same_one(write, text):
    layout = layout_of(write(text, "world.txt"))
    assert (layout.width, layout.height, layout.wumpus) == (5, 5, (3, 1))
    assert (layout.coins, layout.traps) == ({(2, 3)}, {(1, 3), (3, 2)})


@pytest.mark.parametrize(("text", "score"), [(HOLDER, -11), (UCI, -12)])
def test_each_format_has_its_own_price_for_the_shot(write, text, score):
    assert pywumpus.run(write(text, "world.txt"), actions="shoot, climb").score == score


@pytest.mark.parametrize("name", ["holder", "uci"])
def test_generate_writes_both_formats(cli, write, name):
    for seed in range(10):
        options = "--seed", seed, "--width", 5, "--height", 5 if name == "holder" else 3
        written = write(cli("generate", "textbook", *options, "--format", name).stdout, "w.txt")
        assert layout_of(written) == layout_of(write(cli("generate", "textbook", *options).stdout))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("textbook --width 5 --format holder", "is square"),
        ("gun-cave --format uci", "does not apply to gun-cave"),
        ("textbook --format uci --rule size=known", "no place for rules"),
        ("textbook --format holden", "Did you mean 'holder'"),
    ],
)
def test_generate_refuses_what_a_format_cannot_hold(cli, arguments, cause):
    assert cause in cli("generate", *arguments.split(), status=2).stderr


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (HOLDER + "pit 4 1\n", 6, "a pit at 4 1 is off the board. Use x from 1 to 3"),
        (HOLDER + "pit 1 1\n", 6, "at the start"),
        (HOLDER + "pits 2 2\n", 6, "Did you mean 'pit'?"),
        (HOLDER + "gold 2 2\n", 6, "given twice"),
        (HOLDER.replace("3 1", "3"), 2, "two whole numbers"),
        (HOLDER.replace("size 3\n", ""), 4, "'size' is missing"),
        (HOLDER.replace("size 3", "size 5000"), 1, "cannot be 5000 x 5000"),
        (UCI.replace("2\t0", "3\t0"), 2, "the wumpus at 3 0 is off the board. Use x from 0 to 2"),
        (UCI + "1 1\n", 4, "the number of pits is 2, but 3"),
        ("3 3\n2 0\n", 2, "ends before the gold"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line(cli, write, text, line, cause):
    error = cli("run", write(text, "world.txt"), status=2).stderr
    assert f"world.txt:{line}: " in error
    assert cause in error


def test_a_beebot_level_is_not_taken_for_a_world_file(shared):
    level = (shared / "beebot/levels/draft2022_ex5_open.txt").read_text()
    assert recognise(level, "") is recognise(level.replace(",", ""), "") is None


def test_the_public_files_run(shared):
    folder = shared / "textbook/files"
    results = {path.stem: pywumpus.run(path) for path in folder.iterdir()}
    assert results["holder-figure-7-2"].outcome == results["holder-overlap"].outcome == "won"
    assert layout_of(folder / "holder-figure-7-2.txt") == layout_of("figure-7-2")
    assert layout_of(folder / "uci-7x4.txt").traps == {(3, 2), (3, 3)}


def test_no_agent_beats_the_map_in_hand_on_tournament_worlds(shared):
    with (shared / "textbook/tournament.jsonl").open() as file:
        rows = [json.loads(line) for line in islice(file, 0, None, 250)]
    for row, scenario in zip(rows, listed(rows), strict=True):
        best = scenario.game.best_score(scenario.world(), 60).score
        assert max(row["peer_score"], pywumpus.run(scenario).score) <= best
