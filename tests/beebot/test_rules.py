"""The rules in Python and in ASP, against the course's records and against each other."""

import json
from collections import Counter
from dataclasses import replace
from itertools import groupby, product
from operator import itemgetter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pywumpus.beebot.reasoner import RULES, follow, plan_facts, read_result
from pywumpus.beebot.rules import (
    ACTIONS,
    ARMS,
    COSTS,
    FAULTS,
    BeeState,
    HexBoard,
    Widget,
    attempt,
    decimal,
    distance,
    read_state,
    step,
    write_state,
)
from pywumpus.logic.encodings import encoding
from pywumpus.logic.solver import Program
from tests.beebot.levels import course_level, crowded_levels, level_of

TIMED = ("bee", "facing", "centre", "lies", "do")


def by_python(board, state, action):
    """Return the fault, or else the cost, the next state and whether that is solved."""
    move = attempt(board, state, action)
    return (move.cost, move.state, board.is_solved(move.state)) if move.state else move.outcome


def by_clingo(board, state, action):
    return in_brief(follow(board, state, [action]))


def in_brief(verdict):
    return verdict.fault or (verdict.cost, verdict.state, verdict.solved)


def all_by_python(board, cases):
    return [by_python(board, *case) for case in cases]


def all_by_clingo(board, cases):
    """Ground once for many cases, by letting case N run from time 2N to time 2N + 1."""
    facts = [
        (*fact[:-1], fact[-1] + 2 * n) if fact[0] in TIMED else fact
        for n, (state, action) in enumerate(cases)
        for fact in plan_facts(board, state, [action])
    ]
    answers = [set() for _ in cases]
    for *atom, time in Program([encoding(RULES)], dict.fromkeys(facts)).solve().atoms:
        answers[time // 2].add((*atom, time % 2))
    return [in_brief(read_result(atoms, cases[n][0], 1)) for n, atoms in enumerate(answers)]


both = pytest.mark.parametrize("rules", [by_python, by_clingo])


@pytest.mark.slow
@pytest.mark.parametrize("rules", [all_by_python, all_by_clingo])
def test_every_record_of_the_courses_program_holds(shared, rules):
    lines = (shared / "beebot" / "transitions.jsonl").read_text().splitlines()
    assert len(lines) == 3024
    records = sorted(map(json.loads, lines), key=itemgetter("level"))
    for name, (*group,) in groupby(records, itemgetter("level")):
        board, start, _ = level_of(course_level(shared, name))
        sizes = [widget.size for widget in start.widgets]
        cases = [(read_state(record["state"], sizes), record["action"]) for record in group]
        for record, answer in zip(group, rules(board, cases), strict=True):
            if record["valid"]:
                found = decimal(answer[0]), write_state(answer[1]), answer[2]
                assert found == (record["cost"], record["next"], record["solved"]), record
            else:
                assert answer == record["outcome"], record


@pytest.mark.slow
@settings(max_examples=150)
@given(crowded_levels(), st.lists(st.sampled_from(ACTIONS), max_size=60))
def test_python_and_clingo_agree_on_whole_plans(level, wishes):
    board, state = level
    plan, cost, refused = [], 0, []
    for action in wishes:
        move = attempt(board, state, action)
        if move.state:
            plan, cost, state = [*plan, action], cost + move.cost, move.state
        else:
            refused.append(([*plan, action], (len(plan), state, cost), move.outcome))
    assert follow(*level, plan) == (len(plan), state, cost, board.is_solved(state), None)
    for bad_plan, reached, fault in refused[-2:]:
        verdict = follow(*level, bad_plan + wishes[:5])
        assert (verdict[:3], verdict.fault) == (reached, fault)


@pytest.mark.slow
@pytest.mark.parametrize("handout", [False, True])
def test_python_and_clingo_agree_on_every_grip(handout):
    board = HexBoard(7, 8, frozenset({(1, 3)}), handout=handout)
    other, outcomes = Widget(3, (5, 3), "slant_left"), Counter()
    for size, column in ((3, 4), (4, 3), (5, 3)):
        widget = Widget(size, (3, column), next(iter(ARMS[size])))
        for front, facing, action in product(widget.cells, range(6), ACTIONS[:2]):
            state = BeeState(step(front, facing + 3), facing, (widget, other))
            if board.is_open(state.bee) and state.bee not in state.covered:
                assert by_clingo(board, state, action) == by_python(board, state, action)
                outcomes[attempt(board, state, action).outcome] += 1
    assert outcomes.keys() >= COSTS.keys() - {"spin", "walk"} | {"widget_obstacle", "widget_widget"}
    assert ("glancing_push" in outcomes, "widget_bee" in outcomes) == (handout, not handout)
    assert outcomes.keys() <= COSTS.keys() | FAULTS.keys()


@both
@pytest.mark.parametrize(("bee", "facing"), [((2, 2), 2), ((2, 4), 4)])
def test_a_glancing_push_turns_anticlockwise_unless_the_handout_rules(rules, bee, facing):
    board, state = HexBoard(7, 7), BeeState(bee, facing, (Widget(3, (3, 3), "vertical"),))
    turned = BeeState((2, 3), facing, (Widget(3, (3, 3), "slant_left"),))
    assert rules(board, state, "forward") == (18, turned, True)
    assert rules(replace(board, handout=True), state, "forward") == "glancing_push"


@both
@pytest.mark.parametrize(
    ("targets", "solved"),
    [
        pytest.param([], True, id="no targets"),
        pytest.param([(1, 3), (2, 3), (3, 3)], True, id="one widget exactly"),
        pytest.param([(2, 3)], True, id="a centre"),
        pytest.param([(1, 3)], True, id="an arm"),
        pytest.param([(1, 3), (0, 1), (2, 0)], True, id="shared between widgets"),
        pytest.param([(4, 3)], False, id="under the bee, where the widget was"),
        pytest.param([(1, 3), (2, 3), (3, 3), (6, 6)], False, id="one left over"),
        pytest.param([(2, 1)], False, id="between two arms"),
    ],
)
def test_a_state_is_solved_when_widgets_cover_every_target(rules, targets, solved):
    state = BeeState((5, 3), 0, (Widget(4, (1, 1), "up"), Widget(3, (3, 3), "vertical")))
    assert rules(HexBoard(7, 7, targets=frozenset(targets)), state, "forward")[2] is solved


def test_distance_counts_steps():
    for origin in [(0, 0), (0, 1)]:
        reached = {origin}
        for steps in range(1, 5):
            ring = {step(cell, d) for cell in reached for d in range(6)} - reached
            assert {distance(origin, cell) for cell in ring} == {steps}
            reached |= ring
