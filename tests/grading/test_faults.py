"""Sound agents get full marks, and a planted fault is caught in its own area and no other."""

from functools import cache

import pytest

import pywumpus
from pywumpus.caves.game import CaveGame
from pywumpus.core.io.yaml import parse_yaml
from pywumpus.core.registry import OURS, find_game
from pywumpus.grading.grader import Grader
from tests.agents.prolog import need_prolog, plain_agent
from tests.grading import planted

LAB = find_game("wumpus2")
CAVES = [name for name in OURS if isinstance(find_game(name), CaveGame)]


@cache
def designed_exam():
    return Grader(worlds=0)


def caught(report):
    return {(failure["area"], failure["check"]) for failure in report["failures"]}


def assert_caught(report, area, check):
    assert (area, check) in caught(report)
    assert {failure["area"] for failure in report["failures"]} == {area}
    marks = {mark["area"]: mark for mark in report["areas"]}
    assert marks[area]["score"] < marks[area]["max_score"]
    assert not report["passed"]


def replayed(failure):
    scenario = pywumpus.load_scenario(parse_yaml(failure["scenario"]).data)
    return Grader(scenarios=[scenario])


@pytest.mark.slow
@pytest.mark.parametrize("game", CAVES)
def test_the_cautious_agent_gets_full_marks(game):
    report = pywumpus.grade("cautious", game=game, worlds=12)
    assert (report["failures"], report["advice"]) == ([], [])
    assert report["score"] == report["max_score"] == (72 if game == "wumpus2" else 21)


@pytest.mark.parametrize("game", CAVES)
def test_every_built_in_agent_passes_where_it_may_gamble(game):
    for agent in find_game(game).agents.keys() - {"cautious", "random"}:
        assert pywumpus.grade(agent, game=game, gambles=True, worlds=3)["failures"] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("agent", "area", "check"),
    [
        (planted.MirrorsEastAndWest, "mapping", "pose"),
        (planted.ForgetsWalls, "mapping", "wall"),
        (planted.VisitsWalls, "mapping", "visited"),
        (planted.CallsPortalsSafe, "inference", "hazard-called-safe"),
        (planted.NamesOneWumpusCell, "inference", "overlooked-hazard"),
        (planted.BlamesEveryNeighbour, "inference", "baseless-hazard"),
        (planted.KeepsAnArrowThatMissed, "inference", "arrow"),
        (planted.KnowsNothingSafe, "inference", "overlooked-safe"),
        (planted.RearmsInAPortal, "portal", "arrow"),
        (planted.KeepsWallsThroughAPortal, "portal", "wall"),
        (planted.Gambles, "paths", "step-into-hazard"),
        (planted.Hurries, "paths", "unfinished"),
        (planted.StaysOut, "home", "not-home"),
        (planted.SpinsAtHome, "home", "never-stops"),
        (planted.StaysUnarmed, "rebirth", "arrow"),
        (planted.MuteAndStaysOut, "home", "not-home"),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_planted_fault_is_caught_with_a_small_example_that_replays(agent, area, check):
    report = designed_exam().exam.grade("planted", agent)
    assert_caught(report, area, check)
    (failure,) = [failure for failure in report["failures"] if failure["check"] == check]
    assert len(failure["actions"]) <= 15 or check == "never-stops"
    assert (area, check) in caught(replayed(failure).exam.grade("planted", agent))
    assert replayed(failure).grade("cautious")["passed"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("area", "check", "change"),
    [
        ("mapping", "wall", ("note(on, wall(U, V))", "note(on, wall(U, V)), note(on, wall(X, Y))")),
        ("inference", "indicator", ("Scream == on ->", "Scream == never ->")),
        ("portal", "arrow", ("reposition(L) :- forget,", "reposition(L) :- reborn,")),
        ("paths", "accepts-unsafe-plan", ("once(safe(X, Y)), stays_safe", "stays_safe")),
        ("home", "not-home", ("Goals = [0-0]", "fail")),
        ("rebirth", "wall", (
            "retractall(visited(_, _)), retractall(wall(_, _)),",
            "( visited(_, _), current(_, _, _), retract(hit) -> retractall(wall(_, _)) ; true ),"
            "retractall(visited(_, _)),",
        )),
    ],
)  # fmt: skip
def test_a_fault_planted_in_prolog_is_caught(require, write, area, check, change):
    need_prolog(require)
    portal = ("move(_, [on|_]) :- !.", ":- dynamic hit/0.\nmove(_, [on|_]) :- !, assertz(hit).")
    agent = write(plain_agent(change, portal), "Agent.pl")
    assert_caught(designed_exam().grade(str(agent)), area, check)


def test_missed_deductions_are_advice_and_cost_nothing(require, write):
    need_prolog(require)
    report = designed_exam().grade(str(write(plain_agent(), "Agent.pl")))
    assert (report["passed"], report["score"]) == (True, 72)
    assert "missed-deduction" in {advice["check"] for advice in report["advice"]}


def test_an_indicator_that_was_not_deduced_is_advice():
    report = designed_exam().exam.grade("shallow", planted.Shallow)
    assert report["score"] == 72
    assert [advice["check"] for advice in report["advice"]] == ["missed-indicator"]


def test_an_agent_without_beliefs_is_graded_on_its_play():
    report = designed_exam().exam.grade("mute", planted.Mute)
    assert [mark["area"] for mark in report["areas"]] == ["portal", "paths", "home", "rebirth"]
    assert report["score"] == report["max_score"] == 36


def test_the_bold_agents_gambles_fail_unless_they_are_allowed():
    assert {area for area, _ in caught(designed_exam().grade("bold"))} == {"paths"}
    allowed = Grader(worlds=0, gambles=True).grade("bold")
    assert (allowed["score"], [a["check"] for a in allowed["advice"]]) == (72, ["gamble"])


class Headlong(pywumpus.Agent):
    def start(self, game, percept, rules, seed):
        self.is_blocked = False

    def decide(self):
        return "turnleft" if self.is_blocked else "moveforward"

    def observe(self, action, percept):
        self.is_blocked = percept["bump"]


class Idle(Headlong):
    def decide(self):
        return None


@pytest.mark.slow
@pytest.mark.parametrize("game", CAVES)
@pytest.mark.parametrize(("agent", "check"), [(Headlong, "step-into-hazard"), (Idle, "unfinished")])
def test_unsafe_and_unfinished_play_fail_in_every_cave(game, agent, check):
    report = Grader(game, worlds=0 if game == "wumpus2" else 10).exam.grade("", agent)
    (failure,) = [failure for failure in report["failures"] if failure["check"] == check]
    assert ("paths", check) in caught(replayed(failure).exam.grade("", agent))
    if agent is Headlong and game != "wumpus2":
        assert pywumpus.run(parse_yaml(failure["scenario"]).data).outcome == "died"
