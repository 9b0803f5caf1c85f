"""What users see. After a deliberate change: pytest --snapshot-update, then read the diff."""

import re

import pytest

from pywumpus.files.scenarios import bundled_histories, bundled_scenarios


@pytest.mark.parametrize("name", bundled_scenarios())
def test_run(cli, golden, name):
    assert re.sub(r"(?m)^(seconds +)[\d.]+$", r"\1(varies)", cli("run", name).stdout) == golden


@pytest.mark.parametrize("name", sorted(bundled_histories().keys() - {"impossible"}))
def test_reason(cli, golden, name):
    assert cli("reason", name).stdout == golden


@pytest.mark.parametrize("name", ["through-walls", "portal", "eaten"])
def test_printout(cli, golden, name):
    assert cli("run", name, "--printout").stdout == golden


@pytest.mark.parametrize(
    "words", ["cornered -1,1", "cornered 1,1 --step 1", "hidden-portal 2,1", "impossible"]
)
def test_explain(cli, golden, words):
    assert cli("explain", *words.split()).stdout == golden


def test_reasons(cli, golden):
    assert cli("run", "no-sharing", "--explain").stdout == golden


def test_steps(cli, golden):
    assert cli("run", "missed-shot", "--steps", "--max-steps", 4).stdout == golden


def test_facts(cli, golden):
    assert cli("facts", "hidden-portal").stdout == golden


def test_trace(cli, golden, tmp_path):
    cli("run", "portal", "--trace", tmp_path / "game.jsonl")
    assert (tmp_path / "game.jsonl").read_text() == golden


def test_generate(cli, golden):
    assert cli("generate", "--seed", 5, "--width", 9, "--height", 7, "--reachable").stdout == golden
