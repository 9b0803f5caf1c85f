"""Each deduction that the rules list, on the smallest history that shows it."""

import pytest

import pywumpus

TURN_BACK = ["turnleft", "turnleft", "moveforward"]


def believe(start, *steps):
    """Steps are "action" or "action: indicators"; a bare turn senses what came before it."""
    on, history = start, []
    for step in steps:
        action, colon, listed = step.partition(":")
        lasting = [word for word in on.split() if word in ("stench", "tingle", "glitter")]
        on = listed if colon else " ".join(lasting) if action.startswith("turn") else ""
        history.append({action: on.split()})
    beliefs = pywumpus.reason({"game": "wumpus2", "start": start.split(), "steps": history})
    return {
        term: set(map(tuple, value)) if isinstance(value, list) and term != "position" else value
        for term, value in beliefs.items()
    }


def test_no_evidence_means_no_suspects():
    beliefs = believe("confounded")
    assert beliefs["wumpus"] == beliefs["confundus"] == set()
    assert beliefs["safe"] == {(0, 0), (0, 1), (1, 0), (0, -1), (-1, 0)}


def test_two_stenches_narrow_the_wumpus_down():
    beliefs = believe("", "moveforward: stench", *TURN_BACK, "turnleft", "moveforward: stench")
    assert beliefs["wumpus"] == beliefs["certain_wumpus"] == {(1, 1)}
    assert {(0, 2), (-1, 1), (2, 0), (1, -1)} <= beliefs["safe"]
    assert beliefs["stench"] == {(0, 1), (1, 0), (2, 1), (1, 2)}


def test_a_missed_shot_clears_its_line():
    assert believe("stench", "shoot: stench")["wumpus"] == {(1, 0), (0, -1), (-1, 0)}


def test_a_miss_still_counts_when_the_stench_comes_later():
    assert believe("", "shoot", "moveforward: stench")["wumpus"] == {(-1, 1), (1, 1)}


def test_a_scream_puts_the_wumpus_on_the_line_and_its_cell_holds_no_portal():
    beliefs = believe("stench tingle", "shoot: tingle scream")
    assert beliefs["safe"] == {(0, 0), (0, 1)}
    assert beliefs["confundus"] == {(1, 0), (0, -1), (-1, 0)}
    assert beliefs["stench"] == beliefs["wumpus"] == set()


def test_a_scream_with_no_stench_before_it_says_nothing_of_near_cells():
    assert (0, 2) in believe("", "shoot: scream", "moveforward: tingle")["confundus"]


def test_the_dead_wumpus_locates_a_portal():
    assert pywumpus.reason("hidden-portal")["certain_confundus"] == [[2, 1]]


def test_a_bump_rules_out_both_hazards_and_nothing_beyond():
    beliefs = believe("stench tingle", "moveforward: stench tingle bump")
    assert beliefs["wall"] == {(0, 1)}
    assert beliefs["wumpus"] == beliefs["confundus"] == {(1, 0), (0, -1), (-1, 0)}
    assert beliefs["safe"] == {(0, 0)}


def test_a_tingle_follows_beside_every_place_that_the_portal_may_be():
    beliefs = believe("tingle", *["moveforward: tingle bump", "turnleft"] * 2)
    assert beliefs["confundus"] == {(1, 0), (0, -1)}
    assert beliefs["tingle"] == {(0, 0), (1, -1)}


def test_a_portal_wipes_all_but_three_things():
    beliefs = believe("stench tingle glitter", "shoot: tingle glitter scream", "turnleft",
                      "moveforward: confounded")  # fmt: skip
    assert (beliefs["position"], beliefs["facing"]) == ([0, 0], "rnorth")
    assert beliefs["visited"] == {(0, 0)}
    assert beliefs["glitter"] == beliefs["tingle"] == set()
    kept = beliefs["coins_remain"], beliefs["wumpus_alive"], beliefs["has_arrow"]
    assert kept == (True, False, False)


def test_a_coin_taken_after_a_portal_may_have_been_the_one_left():
    beliefs = believe("tingle glitter", "moveforward: confounded glitter", "pickup")
    assert beliefs["coins_remain"] is False


@pytest.mark.parametrize(
    ("start", "steps"),
    [
        ("bump", []),
        ("scream", []),
        ("", ["turnleft: stench"]),
        ("", ["turnleft: bump"]),
        ("", ["turnleft: confounded"]),
        ("", ["moveforward: confounded"]),
        ("", ["shoot", "shoot: scream"]),
        ("stench", ["shoot: stench scream"]),
        ("stench", ["shoot: scream", "moveforward: glitter"]),
        ("glitter", ["pickup: glitter"]),
        ("", ["moveforward: bump", "moveforward"]),
        ("", ["moveforward", "turnleft", "turnleft", "moveforward: bump"]),
        ("", ["moveforward: stench", "moveforward", "moveforward", "moveforward: stench"]),
        ("tingle", ["shoot: tingle scream", "moveforward: confounded stench"]),
    ],
)
def test_a_contradiction_names_its_step(start, steps):
    with pytest.raises(pywumpus.Contradiction, match=f"step {len(steps)}") as refusal:
        believe(start, *steps)
    assert refusal.value.step == len(steps)


def test_a_tingle_that_came_with_a_stench_still_counts_after_the_kill():
    agent = pywumpus.LabAgent()
    agent.reposition(["stench", "tingle"])
    agent.move("moveforward", [])
    agent.move("turnleft", [])
    agent.move("turnleft", [])
    agent.move("shoot", ["scream"])
    for action in ("turnleft", "moveforward"):
        agent.move(action, [])
    assert agent.beliefs()["certain_confundus"] == [[-1, 0]]
