"""What each decision of a game gave away: the value before it, less the value of taking it.

Luck has no part in that. In expectation the costs add up to the best score less the agent's.
"""

from collections.abc import Sequence
from functools import partial

from pywumpus.caves.textbook.optimal.agent import problem_of, why_unsolved
from pywumpus.caves.textbook.optimal.model import Knowledge, Problem
from pywumpus.caves.textbook.optimal.rooms import FIRST_POSE
from pywumpus.caves.textbook.optimal.store import solved
from pywumpus.caves.textbook.optimal.wording import STOP, Narrator
from pywumpus.caves.textbook.world import EXHAUSTED, TextbookWorld
from pywumpus.caves.world import Layout
from pywumpus.core.agent import Rules
from pywumpus.core.errors import InputError
from pywumpus.core.priors import regret_assumes
from pywumpus.core.regret import Critic, Mistake, Review

_UNTOLD = "The best play is that of an agent that is told the size, and this one was not."


def critic(world: TextbookWorld) -> Critic:
    problem = problem_of(world.layout.width - 2, world.layout.height - 2, world.rules)
    if lack := why_unsolved(problem, world.rules):
        raise InputError(f"regret {lack}", "Compare agents by their scores.")
    return partial(_review, problem, world.layout, world.rules)


def _review(problem: Problem, layout: Layout, rules: Rules, actions: Sequence[str]) -> Review:
    search, world = solved(problem), TextbookWorld(layout, rules)
    model, mistakes = search.model, []
    known, pose = model.opening(world.percept), FIRST_POSE

    def judge(step: int, known: Knowledge, pose: int, action: str) -> None:
        weight = model.weight(known)
        if not weight:  # Every room is seen, and none had gold.
            return
        if action == STOP:  # Gold counts only if it was carried out.
            value = -weight * model.rooms.way_out(known.visited, pose)
        else:
            value = search.value_of(known, pose, action)
        if cost := (search.value(known, pose) - value) / weight:
            explain = partial(Narrator(search, known, pose).mistake, action, cost)
            mistakes.append(Mistake(step, cost, explain))

    for step, action in enumerate(actions, 1):
        judge(step, known, pose, action)
        world.step(action)
        known, pose = model.follow(known, pose, action, world.percept)
    if world.outcome in (None, EXHAUSTED):
        judge(len(actions) + 1, known, pose, STOP)
    is_told = (rules.get("width"), rules.get("height")) == problem[:2]
    return Review(mistakes, "" if is_told else _UNTOLD, regret_assumes(world.prior()))
