"""Histories, and traces read as histories."""

import json

import pytest

import pywumpus


@pytest.mark.parametrize(
    "percept",
    [
        "[stench, glitter]",
        "[Glitter, STENCH]",
        "stench, glitter",
        "[stench glitter]",
        "[off, on, off, on, off, off]",
        "['off', 'on', 'off', 'on', 'off', 'off']",
        "C-Stench-T-Glitter-B-S",
        "{stench: true, glitter: yes, bump: no}",
    ],
)
def test_every_spelling_of_a_percept_reads_alike(write, percept):
    text = f"game: wumpus2\nstart: [confounded]\nsteps:\n- turnright\n- MoveForward: {percept}\n"
    beliefs = pywumpus.reason(write(text))
    assert beliefs["stench"] == beliefs["glitter"] == [[1, 0]]
    assert beliefs["tingle"] == []


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("moveforward: [stink]", "unknown indicator 'stink'"),
        ("moveforward: [on, off]", "6 values of on or off, not 2"),
        ("moveforward: C-S-T-G-B", "not a percept line"),
        ("moveforward: C-Scream-T-G-B-S", "not a percept line"),
        ("moveforward:[stench]", "needs a space"),
        ("walk: []", "unknown action 'walk'"),
        ("{turnleft: [], turnright: []}", "one action and its percept"),
        ("turnleft: [tingle]", "contradicts itself at step 2"),
    ],
)
def test_a_wrong_step_is_placed_and_explained(cli, write, step, message):
    path = write(f"game: wumpus2\nstart: []\nsteps:\n  - turnleft: []\n  - {step}\n")
    error = cli("reason", path, status=2).stderr
    assert error.startswith(f"error: {path}:5: ")
    assert message in error


@pytest.fixture
def trace(cli, tmp_path):
    cli("run", "eaten", "--trace", tmp_path / "game.jsonl")
    return tmp_path / "game.jsonl"


def test_a_trace_is_a_history_up_to_the_fatal_step(trace):
    assert pywumpus.reason(trace, step=0)["wumpus"] == []
    assert pywumpus.reason(trace)["wumpus"] == [[-1, 1], [0, 2], [1, 1]]
    with pytest.raises(pywumpus.InputError, match="died at step 2"):
        pywumpus.reason(trace, step=2)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: lines[:-1], ":3: the trace is cut off"),
        (lambda lines: [*lines[:2], lines[2][:30]], ":3: the trace is cut off"),
        (lambda lines: [lines[0], *lines[2:]], ":2: step 1 should come here"),
        (lambda lines: ["# my game", *lines], ":1: the trace is cut off or damaged"),
        (lambda lines: lines * 2, ":5: the trace goes on after its result"),
        (lambda lines: [json.dumps(json.loads(lines[0]) | {"version": 2})], ":1: format version 2"),
    ],
)
def test_a_damaged_trace_is_refused(trace, damage, message):
    trace.write_text("\n".join(damage(trace.read_text().splitlines())))
    with pytest.raises(pywumpus.InputError, match=message):
        pywumpus.reason(trace)


@pytest.mark.parametrize("percept", ["[None, Breeze, None, None, None]", "[0, 1, 0, 0, 0]"])
def test_the_textbooks_way_to_write_a_percept(write, percept):
    beliefs = pywumpus.reason(write(f"game: textbook\nstart: none\nsteps: [forward: {percept}]"))
    assert (beliefs["pit"], beliefs["wumpus"]) == ([[2, 2], [3, 1]], [])
