"""`pywumpus agent`, as an outside driver meets it."""

import json
import subprocess
import sys

import pytest

import pywumpus
from pywumpus.outside import server

START = {"op": "start", "game": "wumpus2", "percept": {"confounded": True}}
BELIEFS = {"op": "beliefs"}


@pytest.fixture
def talk(cli):
    def exchange(*requests):
        lines = [r if isinstance(r, str) else json.dumps(r) for r in requests]
        replies = cli("agent", stdin="\n".join(lines)).stdout.splitlines()
        return [json.loads(reply) for reply in replies]

    return exchange


def test_a_driver_plays_two_games_through_real_pipes():
    command = [sys.executable, "-m", "pywumpus", "agent"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as agent:

        def ask(**request):
            print(json.dumps(request), file=agent.stdin, flush=True)
            return json.loads(agent.stdout.readline())

        for name in ("demo", "missed-shot"):
            world, actions = pywumpus.load_scenario(name).world(), []
            assert ask(op="start", game="wumpus2", percept=world.percept) == {}
            while action := ask(op="decide")["action"]:
                world.step(action)
                actions.append(action)
                assert ask(op="observe", action=action, percept=world.percept) == {}
            assert actions == pywumpus.run(name).actions
    assert agent.returncode == 0


def test_beliefs_are_those_of_reason_whoever_chose_the_action(talk):
    observe = {"op": "observe", "action": "shoot", "percept": {"scream": True}}
    _, first, second, _, beliefs = talk(START, {"op": "decide"}, {"op": "decide"}, observe, BELIEFS)
    assert first == second == {"action": "moveforward"}
    history = {"game": "wumpus2", "start": [], "steps": [{"shoot": ["scream"]}]}
    assert beliefs == pywumpus.reason(history)


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ("hello", "not valid JSON"),
        ("[" * 100_000, "nested more than 20 deep"),
        ("[1]", "not a JSON object"),
        ('{"op": "decide", "op": "beliefs"}', "given twice"),
        ({}, "no 'op'"),
        ({"op": ["start"]}, "unknown op"),
        (START | {"game": "chess"}, "unknown game"),
        (START | {"seed": "7"}, "'seed' must be a whole number"),
        (START | {"rule": {}}, "Did you mean 'rules'?"),
        (START | {"rules": {"colour": 1}}, "unknown key 'colour'"),
        (START | {"percept": {"scream": True}}, "contradicts itself"),
        ({"op": "observe", "action": "moveforward"}, "no 'percept'"),
        ({"op": "observe", "action": "climb", "percept": {}}, "unknown action"),
        ({"op": "observe", "action": "shoot", "percept": {"breeze": True}}, "unknown indicator"),
        ({"op": "observe", "action": "shoot", "percept": {"stench": [1]}}, "neither on nor off"),
        ({"op": "observe", "action": "shoot", "percept": {"tingle": True}}, "at step 2"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_wrong_request_gets_an_error_and_changes_nothing(talk, request_, message):
    move = {"op": "observe", "action": "moveforward", "percept": {}}
    *_, before, reply, after = talk(START, move, BELIEFS, request_, BELIEFS)
    assert message in reply["error"]
    assert after == before


def test_a_request_before_start_is_refused(talk):
    assert "Send 'start' first" in talk({"op": "decide"})[0]["error"]


def test_an_overlong_line_gets_one_reply(talk, monkeypatch):
    monkeypatch.setattr(server, "MAX_REQUEST_BYTES", 100)
    overlong, started = talk("x" * 1000, "", START)
    assert "longer than" in overlong["error"]
    assert started == {}
