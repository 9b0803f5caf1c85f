"""The written `Agent.pl`, on real SWI-Prolog."""

import json
import subprocess
import sys

import pytest

import pywumpus
from tests.agents.prolog import need_prolog

DRIVER = """
import json, sys
from pyswip import Prolog
from pyswip.prolog import PrologError

def answers(query):
    try:
        return list(Prolog.query(query))
    except PrologError as error:
        return str(error)

Prolog.consult("Agent.pl")
print(json.dumps([answers(query) for query in json.load(sys.stdin)]))
"""
ONCE, NEVER = [{}], []
BUMPS = ["move(moveforward,[off,off,off,off,on,off])", "move(turnleft,[off,off,off,off,off,off])"]


@pytest.fixture
def drive(require, cli, tmp_path, monkeypatch):
    """Write the bridge, and return a PySWIP driver's answers to some queries."""
    need_prolog(require)
    monkeypatch.chdir(tmp_path)

    def ask(queries, *options):
        cli("bridge", *options)
        command, text = [sys.executable, "-c", DRIVER], json.dumps(queries)
        result = subprocess.run(command, input=text, capture_output=True, text=True)
        assert (result.returncode, result.stderr) == (0, "")
        return json.loads(result.stdout)

    return ask


def test_every_term_in_every_way_of_asking(drive):
    exchange = [
        ("current(X,Y,D)", [{"X": 0, "Y": 0, "D": "rnorth"}]),
        ("reborn", ONCE),
        ("reborn.", ONCE),
        ("reborn()", ONCE),
        ("reposition(['on', 'off', 'off', 'off', 'off', 'off']).", ONCE),
        ("move(moveforward,[off,on,on,on,off,off])", ONCE),
        ("hasarrow()", ONCE),
        ("visited(X,Y)", [{"X": 0, "Y": 0}, {"X": 0, "Y": 1}]),
        ("wumpus(-1,1), confundus(0,2), stench(0,1), tingle(0,1), glitter(0,1)", ONCE),
        ("wall(X,Y)", NEVER),
        ("safe(X,0), \\+visited(X,0)", [{"X": -1}, {"X": 1}]),
        ("explore(L), explore(L), L = [A|_], atom(A), L \\= [_]", None),
        ("explore([moveforward])", NEVER),
        ("explore([turnleft,turnleft,moveforward,moveforward])", ONCE),
        ("explore(['halt.\\n'])", NEVER),
        ("move('shoot',[off,off,on,on,off,on])", ONCE),
        ("hasarrow", NEVER),
        ("move(moveforward,[]), move(none,[off,off,off,off,off,off]), current(0,1,_)", ONCE),
        ("consult('Agent.pl'), hasarrow, \\+visited(0,1)", ONCE),
    ]
    answers = drive([query for query, _ in exchange])
    for (query, expected), answer in zip(exchange, answers, strict=True):
        assert answer == expected if expected is not None else answer[0]["A"] == "pickup", query


@pytest.mark.parametrize(("options", "end"), [([], [{"L": []}]), (["--fail-when-done"], NEVER)])
def test_the_end_is_an_empty_plan_or_a_failure(drive, options, end):
    queries = ["reposition([on,off,off,off,off,off])", *BUMPS * 4, "explore(L)"]
    assert drive(queries, *options)[-1] == end


def test_it_can_be_told_never_to_shoot(drive):
    queries = [
        "reposition([on,off,off,off,off,off])",
        "move(turnleft,[off,off,off,off,off,off])",
        *BUMPS * 3,
    ]
    queries += [
        "move(moveforward,[off,on,off,off,off,off])",
        "explore(L)",
        "explore(L), explore(L)",
    ]
    assert "shoot" in drive(queries)[-2][0]["L"]
    *_, (plan,), accepted = drive(queries, "--no-shoot")
    assert (plan["L"][2:], accepted) == (["moveforward"], [plan])  # It turns round and goes home.


def test_a_malformed_call_is_an_error_and_changes_nothing(drive):
    wrong, short, pose = drive(
        ["move(fly,[on,on,on,on,on,on])", "reposition([on])", "current(0,0,_)"]
    )
    assert "unknown action 'fly'" in wrong
    assert "6 values" in short
    assert pose == ONCE


@pytest.mark.slow
def test_the_bridge_gets_full_marks(drive):
    drive([])
    report = pywumpus.grade("Agent.pl", worlds=2, time_limit=60)
    assert (report["score"], report["advice"], report["notes"]) == (72, [], [])


def test_it_replaces_an_older_bridge_but_not_someones_agent(cli, write):
    path = write("reborn.", "Agent.pl")
    assert "--force" in cli("bridge", path, status=2).stderr
    assert path.read_text() == "reborn."
    cli("bridge", path, "--force")
    cli("bridge", path)
