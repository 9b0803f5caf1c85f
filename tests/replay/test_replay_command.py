import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.replay.games import GAMES, F, L, record, trace_text

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def trace(write):
    return write(trace_text("portal"), "game.jsonl")


def test_off_a_terminal_it_prints_what_run_did(cli, trace):
    title, _, *rest = cli("run", "portal", "--steps").stdout.splitlines()
    assert title.startswith("Wumpus World II: portal")
    assert cli("replay", trace).stdout.splitlines()[1:] == rest


@pytest.mark.parametrize("name", GAMES)
def test_every_game_has_a_step_and_a_picture(cli, write, tmp_path, name):
    trace = write(trace_text(name), "game.jsonl")
    assert cli("replay", trace, "--step", 2).stdout.split()[:3] == ["step", "2", "of"]
    cli("replay", trace, "--svg", tmp_path / "step.svg", "--step", 2)
    elements = list(ElementTree.parse(tmp_path / "step.svg").iter())
    used = {element.get("href")[1:] for element in elements if element.get("href")}
    assert used <= {element.get("id") for element in elements}
    assert any((element.text or "").startswith("Step 2,") for element in elements)


def test_run_and_replay_write_the_same_page(cli, tmp_path):
    trace, first, second = (tmp_path / name for name in ("game.jsonl", "1.html", "2.html"))
    cli("run", "portal", "--json", "--trace", trace, "--html", first)
    cli("replay", trace, "--html", second)
    assert first.read_bytes() == second.read_bytes()


def test_the_recorded_outcome_stands(cli, tmp_path):
    cli("run", "--max-steps", 2, "--trace", tmp_path / "game.jsonl")
    assert "step-limit" in cli("replay", tmp_path / "game.jsonl").stdout


def test_the_readmes_picture_is_current(cli, tmp_path):
    cli("run", "demo", "--trace", tmp_path / "demo.jsonl")
    cli("replay", tmp_path / "demo.jsonl", "--step", 60, "--svg", tmp_path / "demo.svg")
    committed = (ROOT / "docs/demo.svg").read_text("utf-8")
    assert (tmp_path / "demo.svg").read_text("utf-8") == committed, "See docs/replay.md#a-picture"


@pytest.mark.slow
def test_the_page_of_ten_thousand_steps_is_small(cli, write, tmp_path):
    maze = {"game": "money-maze", "seed": 1, "generate": {"width": 60, "height": 60}}
    beams = [f"beam {n % 60} {n // 60 % 60}" for n in range(5000)]
    trace = write(record(maze, [action for beam in beams for action in (beam, "sense")]))
    progress = cli("replay", trace, "--html", tmp_path / "page.html").stderr
    assert "10,000 of 10,000 steps" in progress
    assert (tmp_path / "page.html").stat().st_size < 5_000_000


@pytest.mark.parametrize(
    ("line", "change", "cause"),
    [
        (0, {"scenario": None}, ":1: 'scenario' cannot be None"),
        (0, {"scenario": {"game": "beebot"}}, ":1: 'scenario' is of another game"),
        (0, {"percept": {}}, ":1: the trace does not fit its own world: at step 0"),
        (2, {"percept": {"scream": True}}, ":3: the trace does not fit its own world: at step 2"),
    ],
)
def test_a_damaged_trace_is_refused(cli, write, tmp_path, line, change, cause):
    records = list(map(json.loads, trace_text("portal").splitlines()))
    records[line] |= change
    trace = write("\n".join(map(json.dumps, records)))
    assert cause in cli("replay", trace, "--html", tmp_path / "page.html", status=2).stderr
    assert list(tmp_path.iterdir()) == [trace]


def test_steps_after_a_death_are_refused(cli, write):
    *lines, result = record("figure-7-2", [F, F]).splitlines()
    extra = json.dumps(json.loads(lines[-1]) | {"step": 3, "action": L})
    trace = write("\n".join([*lines, extra, result.replace('"steps":2', '"steps":3')]))
    assert "the game ends at step 2" in cli("replay", trace, status=2).stderr


def test_bad_usage_is_named(cli, trace, write, tmp_path):
    page = tmp_path / "page.html"
    for arguments, cause in [
        (["replay", write("game: wumpus2")], "is not a trace"),
        (["replay", tmp_path / "absent"], "cannot be read"),
        (["replay", trace, "--step", 6], "there is no step 6"),
        (["replay", trace, "--step", 1, "--html", page], "does not apply to a page"),
        (["replay", trace, "--html", trace], "is an input too"),
        (["replay", trace, "--html", page, "--svg", page], "two outputs"),
        (["run", "--html", page, "--trace", page], "two outputs"),
        (["run", "--html", tmp_path / "absent" / "page.html"], "cannot be written"),
    ]:
        assert cause in cli(*arguments, status=2).stderr
    assert trace.read_text() == trace_text("portal")
    assert not page.exists()


@pytest.mark.parametrize("command", ["check", "replay"])
@pytest.mark.parametrize("line", [1, -1])
def test_an_edited_score_is_refused(cli, write, command, line):
    lines = record("figure-7-2", [F]).splitlines()
    lines[line] = lines[line].replace('"score":-1', '"score":9')
    assert "the score is -1, not 9" in cli(command, write("\n".join(lines)), status=2).stderr
