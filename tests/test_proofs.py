"""Proofs: those of our own games stay as they are, and any other game gets them from its rules."""

import json
import re
from itertools import product
from random import Random

import clingo
import pytest

import pywumpus
from pywumpus.engine import game as registry
from pywumpus.plugin import Game, Section

BOOK = {"game": "custom", "rules": {"size": 4}, "start": [], "steps": [{"forward": ["breeze"]}]}


@pytest.mark.parametrize(
    ("history", "question"),
    [
        ("book-walk", (3, 1)),
        ("gun-miss", "safe(0,1)"),
        ("three-rooms", "not pit(2,2), not pit(3,1)"),
        ("maze-two-readings", "square(1,0)"),
        (BOOK, (1, 2)),
        (BOOK, "not pit(2,2), not pit(3,1)"),
    ],
    ids=["explain-cave", "ask-gun", "ask-cave", "ask-maze", "explain-custom", "ask-custom"],
)
def test_our_own_proofs(golden, history, question):
    answer = pywumpus.ask if isinstance(question, str) else pywumpus.explain
    assert json.dumps(answer(history, question), indent=1) == golden


# A grid game that gives nothing but its encoding and its facts.

BOG = """#defined stood/1. #defined damp/1. #defined dry/1.
#const side=3.
cell((1..side,1..side)).
beside((X,Y),(U,V)) :- cell((X,Y)), cell((U,V)), |X-U| + |Y-V| = 1.
{ bog(C) } :- cell(C).
1 { at(hut,C) : cell(C), not bog(C) } 1.
wet(C) :- beside(C,D), bog(D).
:- stood(C), bog(C).
:- damp(C), not wet(C).
:- dry(C), wet(C).
:- 3 { bog(C) }.
"""
CELLS = list(product((1, 2, 3), repeat=2))


class Moor(Game):
    """Only its histories are used, so it has no world."""

    name = title = "moor"
    actions = ("walk",)
    agents = {"none": None}  # noqa: RUF012
    scenario_keys = Section
    read_scenario = draw = None

    def read_percept(self, value):
        return value

    def facts(self, percept, rules, steps):
        facts = []
        for sensed in [percept, *(sensed for _, sensed in steps)]:
            cell = tuple(sensed["at"])
            facts += [("stood", cell), ("damp" if sensed["damp"] else "dry", cell)]
        return [*facts, ("here", cell)]  # The last fact is gone at the next step.


MOOR = Moor()


@pytest.fixture
def moor(tmp_path, monkeypatch):
    """Install the game, with some `#show` statements after its rules."""

    def install(shows="#show bog/1. #show at/2."):
        (tmp_path / "moor.lp").write_text(BOG + shows)
        monkeypatch.setattr(MOOR, "encoding_files", [tmp_path / "moor.lp"], raising=False)
        monkeypatch.setitem(registry.OURS, "moor", f"{__name__}:MOOR")

    return install


def walk(*visits):
    first, *rest = ({"at": list(cell), "damp": damp} for cell, damp in visits)
    return {"game": "moor", "start": first, "steps": [{"walk": sensed} for sensed in rest]}


CORNER = walk(((1, 1), False), ((1, 2), False), ((2, 1), True))


def fits(*texts):
    control = clingo.Control(["--warn=none"])
    control.add("\n".join(texts))
    control.ground()
    return control.solve().satisfiable


def lines(proof):
    return [int(rule["name"].rpartition(":")[2]) for rule in proof["rules"]]


@pytest.mark.parametrize("seed", range(4))
def test_plain_clingo_confirms_each_verdict_and_that_its_proof_is_minimal(moor, seed):
    moor()
    chance = Random(seed)
    bogs = chance.sample(CELLS, 2)
    visited = chance.sample([cell for cell in CELLS if cell not in bogs], 4)
    history = walk(
        *(((x, y), any(abs(x - u) + abs(y - v) == 1 for u, v in bogs)) for x, y in visited)
    )
    facts = pywumpus.facts(history)
    for x, y in CELLS:
        atom = f"bog(({x},{y}))"
        denials = {"known": f":- {atom}.", "impossible": f":- not {atom}."}
        verdict = next((v for v in denials if not fits(BOG, facts, denials[v])), "possible")
        answer = pywumpus.ask(history, atom)
        assert answer["verdict"] == verdict
        if verdict == "possible":
            continue
        rules = [rule["text"] for rule in answer["rules"]]
        assert rules == [BOG.splitlines()[line - 1] for line in lines(answer)]
        seen = [f"{each['text']}." for each in answer["observations"]]
        assert fits(*rules, *seen)
        assert not fits(*rules, *seen, denials[verdict])
        for each in answer["observations"]:
            assert "({},{})".format(*visited[each["step"]]) in each["text"]
        for left_out in [*seen, *(rule for rule in rules if rule.startswith(":-"))]:
            rest = [each for each in (*rules, *seen) if each != left_out]
            assert fits(*rest, denials[verdict]), (atom, left_out)


def test_a_cell_is_explained_by_all_that_is_shown_of_it(moor):
    moor()
    proof = pywumpus.explain(CORNER, (3, 1))
    assert proof["summary"] == "at(hut,(3,1)) cannot hold. bog((3,1)) must hold."
    seen = [(each["step"], each["text"]) for each in proof["observations"]]
    assert seen == [(1, "dry((1,2))"), (2, "damp((2,1))")]
    assert (proof["verdict"], lines(proof)) == ("known", [2, 3, 4, 5, 6, 7, 9, 10])

    proof = pywumpus.explain(CORNER, (1, 1))
    assert proof["summary"].endswith("cannot hold. Nobody can tell whether at(hut,(1,1)) holds.")
    assert (proof["verdict"], lines(proof)) == ("unknown", [2, 3, 5, 8])
    assert [["hut", (1, 1)] in world["at"] for world in proof["worlds"]] == [True, False]


@pytest.mark.parametrize(
    ("shows", "atom"),
    [
        ("", "bog((3,1))"),
        ("#show. #show bog(X,Y) : bog((X,Y)).", "bog(3,1)"),
        ("#show bog/1. #show bog(X,Y) : bog((X,Y)).", "bog(3,1)"),
        ("-firm(C) :- bog(C). #show -firm/1.", "-firm((3,1))"),
        ('sign("keep out",C) :- bog(C). #show sign/2.', 'sign("keep out",(3,1))'),
    ],
)
def test_beliefs_may_be_shown_in_any_way(moor, shows, atom):
    moor(shows)
    answer = pywumpus.ask(CORNER, atom)
    assert answer["verdict"] == "known"
    assert [each["text"] for each in answer["observations"]] == ["dry((1,2))", "damp((2,1))"]
    assert f"{atom} must hold." in pywumpus.explain(CORNER, (3, 1))["summary"]


def test_variables_assumptions_and_added_rules(moor):
    moor("lost :- bog((3,3)). #show bog/1. #show lost/0.")
    assert pywumpus.ask(CORNER, "bog((X,1))")["known"] == [{"X": 3}]
    assert pywumpus.ask(CORNER, "lost", assume="bog((2,3))")["verdict"] == "impossible"
    answer = pywumpus.ask(CORNER, "lost", added_rules=":- bog((_,3)).")
    assert (answer["verdict"], answer["observations"]) == ("impossible", [])
    assert answer["rules"][-1]["text"] == ":- bog((_,3))."
    assert len(pywumpus.ask(CORNER, worlds=9)["worlds"]) == 4


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("bgo((1,1))", "Did you mean 'bog'"),
        ("bog(1,1)", "Write bog((X,Y))"),
        ("at(hut)", "Write at(X,Y)"),
        ("bog((1,_))", "is not a literal"),
        ("bog((X+1,1))", "is not a query"),
        ("bog((X-1,1))", "is not a literal"),
        ("not bog(C)", "C stands only under 'not'"),
        ("bog((1,1)). #show.", "is not a query"),
        ("bog((1,1);(2,2))", "is not a query"),
        ("bog((4294967297,1))", "is not a query"),
        ("bog((1,1)", "is not a query"),
        ("bog(" + "f(" * 1500 + "1" + ")" * 1501, "is not a literal"),
        ("", "is not a query"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_query_is_refused(moor, query, words):
    moor()
    with pytest.raises(pywumpus.InputError, match=re.escape(words)):
        pywumpus.ask(CORNER, query)
