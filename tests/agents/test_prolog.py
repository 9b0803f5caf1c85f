"""Prolog agents on real SWI-Prolog."""

import pytest

import pywumpus
from pywumpus.core.limits import AgentFailure, Limits
from pywumpus.engine.game import find_game
from pywumpus.outside.naming import begin, open_agent
from tests.agents.prolog import need_prolog, plain_agent

LAB = find_game("wumpus2")
WALK = "moveforward pickup turnright moveforward moveforward turnleft moveforward turnleft"
WORLD = {"game": "wumpus2", "map": ["#####", "#.O.#", "#G.##", "#^..#", "#####"]}
IGNORES_PORTALS = "move(_, [on|_]) :- !."


@pytest.fixture(autouse=True)
def _prolog(require):
    need_prolog(require)


def beliefs_along_a_walk(path):
    with open_agent(str(path), LAB) as agent:
        match = begin(pywumpus.load_scenario(WORLD), agent=agent, actions=WALK)
        seen = [agent.beliefs() for _ in match]
        assert match.world.teleports == 1
        return seen, " ".join(agent.remarks)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("changes", "remark"),
    [
        ([("act(A, L), !, sense(L)", "act(A, L), sense(L)")], "only the first solution"),
        ([("act(A, L), !, sense(L).", "once(act(A, L)), ( true ; sense(L) ).")], ""),
        ([("reborn :- forget, retractall(hasarrow),", "hasarrow.\nreborn :- forget,"),
          ("Scream]) :-\n    retractall", "Scream]) :- retract")],
         "begins without reborn"),
        ([(IGNORES_PORTALS, "move(_, [on|_]) :- !, throw(confused).")], "reposition alone"),
        ([(IGNORES_PORTALS, "move(_, [on|L]) :- !, forget, sense([on|L])."),
          ("reposition(L) :- forget,", "reposition(L) :- (visited(_, _) -> throw(x) ; true),")],
         "move alone"),
        ([("move(A, L) :- act", "move(pickup, [_,_,_,G,_,_]) :- !, current(X, Y, _),"
           " ( G == on -> retractall(glitter(X, Y)) ; true ).\nmove(A, L) :- act")],
         "Glitter is still on"),
        ([("safe(X, Y) :- frontier(X, Y),", "safe(X, Y) :- X + Y < 99, frontier(X, Y),")], ""),
    ],
)  # fmt: skip
def test_an_agent_is_called_in_the_way_it_was_written_for(write, changes, remark):
    usual, no_remarks = beliefs_along_a_walk(write(plain_agent(), "usual.pl"))
    seen, remarks = beliefs_along_a_walk(write(plain_agent(*changes), "other.pl"))
    assert (seen, no_remarks) == (usual, "")
    assert remark in remarks if remark else not remarks


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "kind", "words"),
    [
        (("act(pickup, _).", "act(pickup, _"), "load-error", r"Agent.pl:\d+:\d+: Syntax error"),
        (("wumpus(X, Y) :- ", "wumpus(X, 9) :- between(1, inf, X), "
          "X > 0.\nwumpus(X, Y) :- "), "endless", r"wumpus\(X,Y\) goes on"),
        (("explore(L) :-\n", "explore(L) :- explore(L), "), "memory", "stack overflow"),
        (("explore(L) :-\n", "explore(L) :- helper, "), "crash", "Unknown procedure: helper/0"),
        (("explore(L) :-\n", "explore(L) :- halt, "), "crash", "ended"),
        (("explore(L) :-\n", "explore([fly]).\nexplore(L) :- "), "illegal-action", "'fly'"),
        (("explore(L) :-\n", "explore(turnleft).\nexplore(L) :- "), "illegal-action", "not_a_list"),
    ],
)  # fmt: skip
def test_each_fault_has_its_kind(write, change, kind, words):
    path = str(write(plain_agent(change), "Agent.pl"))
    limits = Limits(seconds=120)
    with (
        open_agent(path, LAB, limits) as agent,
        pytest.raises(AgentFailure, match=words) as failure,
    ):
        pywumpus.run(agent=agent) and agent.beliefs()
    assert failure.value.kind == kind


def test_a_files_name_stays_text_and_its_prints_do_no_harm(write):
    talks = ("move(A, L) :- act", "move(A, L) :- write(moving), nl, act")
    path = write(plain_agent(talks), "é'), halt, ('\\.pl")
    assert pywumpus.run("empty-cave", agent=str(path)).figures["coins_left"] == 0


def test_an_empty_file_lacks_the_labs_terms(write):
    with pytest.raises(AgentFailure, match="does not define reborn"):
        pywumpus.run(agent=str(write("", "Agent.pl")))


def test_missing_prolog_is_explained(cli, write, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = cli("run", "--agent", write(plain_agent(), "Agent.pl"), status=2)
    assert "apt-get install swi-prolog-nox" in result.stderr


def test_prolog_plays_only_the_games_of_prolog_courses(write):
    with pytest.raises(pywumpus.InputError, match="plays only wumpus2, gun-cave, money-maze"):
        pywumpus.run(pywumpus.generate("textbook"), agent=str(write("", "Agent.pl")))
