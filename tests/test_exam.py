"""What every game's exam shares, tried on an exam whose trials are numbers."""

import pytest

from pywumpus.core.limits import CRASH, LOAD, MEMORY, TIMEOUT
from pywumpus.engine.marks import Area, Terms
from pywumpus.exam import AgentExam, Check, Fault, Finding, GiveUp, Outcome, areas_lost

AREA = Area("sums", "Sums", 10)


class NumberExam(AgentExam):
    """The agent is a function that says how it breaks down on a number, if it does."""

    shrink_effort = 1000

    def __init__(self, trials, give_up=None):
        super().__init__([AREA], Terms())
        self.trials = trials
        self.give_up = give_up or GiveUp()
        self.judged = []

    def grade_with(self, breakdown):
        self.breakdown = breakdown
        return self.grade(object)

    def judge(self, runner, trial, afresh):
        self.judged.append(trial)
        kind = self.breakdown(trial, afresh)
        runner.count_effort(0, kind)
        findings = [Finding(trial, Fault(Check(kind, AREA, ""), str(trial), ""))] if kind else []
        return Outcome(trial, findings, areas_lost(findings), kind)

    def size(self, finding):
        return (finding.trial,)

    def printout(self, name, agent):
        return iter(())


class ShrinkingExam(NumberExam):
    def simpler(self, finding):
        return iter(range(finding.trial - 1, 0, -1))


@pytest.mark.parametrize(
    ("rule", "breakdowns", "run", "score"),
    [
        (GiveUp(), [TIMEOUT, "", TIMEOUT, "", ""], 3, 2),
        (GiveUp(in_a_row=True), [TIMEOUT, "", TIMEOUT, "", ""], 5, 6),
        (GiveUp(in_a_row=True), ["", TIMEOUT, TIMEOUT, "", ""], 3, 2),
        (GiveUp(), [MEMORY, CRASH, LOAD, MEMORY, ""], 5, 2),
        (GiveUp(hangs=(TIMEOUT, MEMORY)), [MEMORY, TIMEOUT, "", "", ""], 2, 0),
        (GiveUp(on_load_error=True), ["", LOAD, "", "", ""], 2, 2),
    ],
)
def test_trials_after_giving_up_are_lost_without_being_run(rule, breakdowns, run, score):
    exam = NumberExam(range(5), rule._replace(note="Gave up."))
    found = exam.grade_with(lambda trial, afresh: breakdowns[trial])
    assert exam.judged == list(range(run))
    assert (found["areas"][0]["score"], found["areas"][0]["trials"]) == (score, 5)
    has_hung = run < 5 and LOAD not in breakdowns
    assert found["notes"] == (["Gave up."] if has_hung else [])


def test_one_lost_trial_in_hundreds_is_not_full_marks():
    found = NumberExam(range(500)).grade_with(lambda trial, afresh: CRASH if trial == 7 else "")
    assert (found["areas"][0]["score"], found["areas"][0]["lost"]) == (9.9, {"sums:crash": 1})


def test_alike_findings_share_one_example_that_is_shrunk():
    found = ShrinkingExam([9, 12]).grade_with(lambda trial, afresh: CRASH if trial > 3 else "")
    assert [(each["said"], each["trials"]) for each in found["failures"]] == [("4", 2)]


def test_a_shrunk_example_is_dropped_if_a_restarted_agent_passes_it():
    found = ShrinkingExam([9]).grade_with(lambda trial, afresh: "" if afresh else CRASH)
    assert [each["said"] for each in found["failures"]] == ["9"]
