"""Putting an agent through trials, and laying each fault at the right door.

A fault after a portal, or in a second game, is blamed on that reset only if the agent does not
also show it without the reset.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from pywumpus.agents.host import TRACEBACK
from pywumpus.agents.limits import TIMEOUT, AgentFailure
from pywumpus.agents.outside import OutsideAgent
from pywumpus.agents.process import one_line
from pywumpus.caves.grading import rubric
from pywumpus.caves.grading.episode import Episode, Policy
from pywumpus.caves.grading.rubric import Finding, Trial
from pywumpus.caves.grading.sketches import scenario_of, world_of
from pywumpus.core.agent import Agent
from pywumpus.core.grading import Area

_LAUNCH_EFFORT = 400  # A new process takes about as long as so many actions.
_TIMEOUT_EFFORT = 10**6


class Outcome(NamedTuple):
    """What came of one trial."""

    findings: list[Finding]
    lost: set[Area]  # Those in which the trial earns nothing.
    has_timed_out: bool = False

    @property
    def failed_topics(self) -> set[tuple[str, str]]:
        return {finding.topic for finding in self.findings if not finding.is_advice}


class Examiner:
    """Keeps one agent for game after game, until it is seen to carry something over."""

    def __init__(self, make_agent: Callable[[], Agent], allows_gambles: bool) -> None:
        self.policy = Policy(False, allows_gambles)
        self.effort = 0  # Work so far, in actions: a clock would make reports differ.
        self.notes: dict[str, str] = {}
        self.carries_over = False
        self.takes_plans = False
        self._make_agent = make_agent
        self._agent: Agent | None = None
        self._confirmed: set[tuple[str, str]] = set()

    def meet(self, trial: Trial) -> None:
        """Start the agent, or raise `AgentFailure`, and see whether it reports beliefs."""
        scenario, agent = scenario_of(trial.keys), self._new_agent()
        world = world_of(scenario)
        agent.start(scenario.game.name, dict(world.percept), dict(world.rules), 0)
        if isinstance(agent, OutsideAgent):
            self.notes |= {remark: remark for remark in agent.remarks}
            self.takes_plans = agent.is_prolog
        try:
            reads_beliefs = world.cave.has_portals and bool(agent.beliefs())
        except AgentFailure:  # The trials will meet it again, and give an example.
            reads_beliefs = True
        self.policy = self.policy._replace(reads_beliefs=reads_beliefs)

    def examine(self, trial: Trial) -> Outcome:
        """Return what a trial finds. A new kind of failure must also show in a new agent."""
        outcome = self.attempt(trial)
        is_new = not outcome.failed_topics <= self._confirmed
        if is_new and not (self.carries_over or outcome.has_timed_out):
            used, outcome = outcome, self.attempt(trial, afresh=True)
            self.carries_over = used.failed_topics != outcome.failed_topics
            self.carries_over |= any(f.area is rubric.REBIRTH for f in outcome.findings)
        self._confirmed |= outcome.failed_topics
        return outcome

    def attempt(self, trial: Trial, afresh: bool = False) -> Outcome:
        first = self._run(trial, afresh or self.carries_over)
        episodes = [first]
        second_thoughts: list[Finding] = []
        if trial.twice and not first.breakdown:
            # A driver may well reset an agent twice: after a death, and before its next test.
            self._run(replace(trial, script=(), plays=False), afresh=False)
            episodes.append(self._run(trial, afresh=False))
            second_thoughts = _new_failures(episodes[-1], first)[:1]
        findings = self._blame_portals(first, afresh or self.carries_over)
        findings += [replace(finding, area=rubric.REBIRTH) for finding in second_thoughts]

        lost: set[Area] = set()
        for finding in findings:
            if not finding.is_advice:
                spoiled = () if finding.area in rubric.RESETS else finding.fault.check.spoils
                lost |= {finding.area, *(area for area in spoiled if area in trial.areas)}
        kinds = [episode.breakdown.kind for episode in episodes if episode.breakdown]
        return Outcome(findings, lost | set(trial.areas if kinds else ()), TIMEOUT in kinds)

    def close(self) -> None:
        if isinstance(self._agent, OutsideAgent):
            self._agent.close()

    def _blame_portals(self, episode: Episode, afresh: bool) -> list[Finding]:
        findings: list[Finding] = []
        controls: dict[int, Episode] = {}
        for finding in episode.findings.values():
            if finding.landing and not finding.is_advice:
                step, keys = finding.landing
                if step not in controls:
                    trial = replace(finding.trial, keys=keys, script=finding.trial.script[step:])
                    controls[step] = self._run(trial, afresh)
                if not any(_is_alike(finding, f) for f in controls[step].findings.values()):
                    if all(earlier.area is not rubric.PORTAL for earlier in findings):
                        findings.append(replace(finding, area=rubric.PORTAL))
                    continue
            findings.append(finding)
        return findings

    def _run(self, trial: Trial, afresh: bool) -> Episode:
        agent = self._new_agent() if afresh or self._agent is None else self._agent
        episode = Episode(agent, trial, self.policy)
        self.effort += 10 + len(episode.actions)
        if episode.breakdown:
            self.effort += _TIMEOUT_EFFORT if episode.breakdown.kind == TIMEOUT else _LAUNCH_EFFORT
        return episode

    def _new_agent(self) -> Agent:
        agent = self._agent
        if isinstance(agent, OutsideAgent):
            agent.renew()
            self.effort += 0 if agent.is_prolog else _LAUNCH_EFFORT
            return agent
        agent = self._agent = self._make_agent()
        if isinstance(agent, OutsideAgent):
            agent.listener = self._note_print
        return agent

    def _note_print(self, printed: bytes) -> None:
        if printed.strip() and not printed.startswith(TRACEBACK.encode()):
            words = one_line(printed.split()[0].decode(errors="replace"), longest=40)
            self.notes.setdefault("print", f"The agent prints, starting with {words!r}.")


def _is_alike(finding: Finding, other: Finding) -> bool:
    """Beliefs must repeat exactly. Play may rightly take another course after a portal."""
    if finding.area in rubric.BELIEFS:
        return finding.fault.check == other.fault.check
    return finding.area is other.area and not other.is_advice


def _new_failures(second: Episode, first: Episode) -> list[Finding]:
    return [
        finding
        for name, finding in second.findings.items()
        if not finding.is_advice
        and (name not in first.findings or finding.step < first.findings[name].step)
    ]
