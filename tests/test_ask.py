"""A user's own questions."""

import json

import pytest

import pywumpus

BOOK = {"game": "custom", "rules": {"size": 4}, "start": [], "steps": [{"forward": ["breeze"]}]}


@pytest.mark.parametrize(
    ("history", "query", "verdict"),
    [
        ("three-rooms", "pit(2,2), not pit(3,1)", "possible"),
        ("three-rooms", "not pit(2,2), not pit(3,1)", "impossible"),
        ("three-rooms", "safe(1,1), breeze((2,1))", "known"),
        ("three-rooms", "pit(4,4)", "possible"),
        ("three-rooms", "stench(9,9)", "possible"),
        ("three-rooms", "glitter(3,3)", "possible"),
        ("three-rooms", "glitter(3,3), glitter(4,4)", "impossible"),
        ("three-rooms", "pit(-5,9)", "impossible"),
        ("cornered", "wumpus(1,1)", "known"),
        ("cornered", "wumpus(7,7)", "impossible"),
        ("cornered", "confundus(9,9), glitter(9,9)", "impossible"),
        ("cornered", "wall(5,5)", "possible"),
        ("cornered", "wall(0,0)", "impossible"),
        ("gun-miss", "see_gun(0,0), not visited(0,0)", "impossible"),
        ("maze-two-readings", "square(1,0)", "known"),
        ("maze-two-readings", "square(7,7), money(7,7)", "possible"),
        ("maze-two-readings", "square(-1,7)", "impossible"),
        (BOOK, "not pit(2,2), not pit(3,1)", "impossible"),
        (BOOK, "safe(1,2), not gold(2,1)", "known"),
        (BOOK, "stench(3,3)", "possible"),
    ],
)
def test_the_verdict(history, query, verdict):
    answer = pywumpus.ask(history, query)
    assert (answer["verdict"], len(answer["worlds"])) == (verdict, 2 * (verdict == "possible"))


def test_each_side_has_a_world():
    holds, fails = pywumpus.ask("three-rooms", "pit(4,4)")["worlds"]
    assert (holds["things"]["pit"], fails["things"]["pit"]) == ([[2, 2], [4, 4]], [[2, 2]])


@pytest.mark.parametrize("history", ["three-rooms", BOOK])
def test_an_assumption_leads_to_a_proof_or_is_impossible(history):
    answer = pywumpus.ask(history, "pit(3,1)", assume="not pit(2,2)")
    assert answer["verdict"] == "known"
    assert "breeze at (2,1)" in [seen["text"] for seen in answer["observations"]]
    assert (
        pywumpus.ask(history, "pit(3,1)", assume="pit(2,1)")["verdict"] == "impossible-assumption"
    )


@pytest.mark.parametrize("name", ["cornered", "book-walk", "hidden-portal", "gun-miss"])
def test_bindings_agree_with_the_beliefs(name):
    answer, beliefs = pywumpus.ask(name, "wumpus(X,Y)"), pywumpus.reason(name)
    assert [[*binding.values()] for binding in answer["possible"]] == beliefs["wumpus"]
    assert [[*binding.values()] for binding in answer["known"]] == beliefs["certain_wumpus"]


def test_the_pits_of_three_rooms_lie_in_five_ways(cli):
    answer = json.loads(cli("ask", "three-rooms", "pit(X,Y)", "--worlds", 9, "--json").stdout)
    a, b, c = [1, 3], [2, 2], [3, 1]
    assert [w["things"]["pit"] for w in answer["worlds"]] == [
        [b],
        [a, b],
        [a, c],
        [b, c],
        [a, b, c],
    ]
    assert "More than 4 layouts" in cli("ask", "three-rooms", "--worlds", 4).stdout


def test_added_rules_count(cli, write):
    rules = write(":- 2 { pit(C) }.", "one.lp")
    assert "pit(2,2) is known" in cli("ask", "three-rooms", "pit(2,2)", "--with", rules).stdout


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("pti(1,1)", "Did you mean 'pit'"),
        ("pit(1)", "is not a literal"),
        ("pit(1,1). #show.", "is not a query"),
        ("pit(1,1) pit(2,2)", "is not a query"),
        ("pit(1,99999)", "beyond any map"),
        ("", "is not a query"),
    ],
)
def test_a_bad_query_is_refused(cli, query, words):
    assert words in cli("ask", "three-rooms", query, status=2).stderr


def test_the_api_gives_the_facts_of_the_command(cli):
    facts = pywumpus.facts("cornered", step=1)
    assert "stood((0,0),0).\n" in facts
    assert cli("facts", "cornered", "--step", 1).stdout.endswith(facts)
