"""The ways to find a plan. That of clingo is `asp/beebot_planner.lp`, under a growing horizon."""

from contextlib import suppress

from pywumpus.beebot.level import Board, State
from pywumpus.beebot.reasoner import RULES, plan_facts
from pywumpus.beebot.rules import WALK, spins
from pywumpus.beebot.solving.budget import Budget
from pywumpus.beebot.solving.covers import find_covers
from pywumpus.beebot.solving.heuristic import Heuristic
from pywumpus.beebot.solving.patterns import BYTES_PER_ENTRY
from pywumpus.beebot.solving.search import Search, Unfinished
from pywumpus.beebot.solving.space import Space
from pywumpus.core.encodings import encoding
from pywumpus.core.solver import Answer, Program

PLANNER = "beebot_planner.lp"

_PATTERN_SIZES = (1, 2)
_ENTRIES_PER_NODE = 100  # Before tables are built, the search gets a node for so many entries.


def plan_by_clingo(board: Board, start: State, budget: Budget) -> list[str] | None:
    """Return a least-cost plan, or None if no arrangement within reach covers the targets.

    No horizon can show that a level is unsolvable for a subtler reason, so then time runs out.
    """
    if not find_covers(Space(board, start, budget), budget):
        return None
    horizon = 0
    while (best := _solve(board, start, horizon, budget)).atoms is None:
        budget.bound = WALK * (horizon + 1)
        horizon += 1 + horizon // 4
    # A longer plan may yet be cheaper, up to as many moves as this one's cost would pay for.
    enough = (sum(best.cost) - 1) // WALK
    if enough > horizon:
        budget.bound = WALK * (horizon + 1)
        best = _solve(board, start, enough, budget)
    steps = sorted((atom for atom in best.atoms or () if atom[0] == "step"), key=lambda a: a[-1])
    return [action for _, n, move, _ in steps if move != "stay" for action in (*spins(n), move)]


def _solve(board: Board, start: State, horizon: int, budget: Budget) -> Answer:
    program = Program(
        [encoding(RULES), encoding(PLANNER)], [*plan_facts(board, start), ("horizon", horizon)]
    )
    budget.check()
    answer = program.solve(seconds=budget.seconds_left)
    if not answer.proved:
        raise budget.out_of_time()
    return answer


def uniform_cost(board: Board, start: State, budget: Budget) -> list[str] | None:
    space = Space(board, start, budget)
    return Search(space, budget).run() if find_covers(space, budget) else None


def a_star(board: Board, start: State, budget: Budget) -> list[str] | None:
    """Search under ever better heuristics, so that an easy level pays for no large table."""
    space = Space(board, start, budget)
    covers = find_covers(space, budget)
    if not covers:
        return None
    heuristic = Heuristic(space, covers, size=0)
    for size in _PATTERN_SIZES:
        better = Heuristic(space, covers, size)
        # The tables may take half of the memory, and leave the rest to the search.
        if better.entries and budget.affords(2 * BYTES_PER_ENTRY * better.entries):
            with suppress(Unfinished):
                allowance = better.entries // _ENTRIES_PER_NODE
                return Search(space, budget, heuristic.lookups).run(allowance)
            better.build(budget)
            heuristic = better
    return Search(space, budget, heuristic.lookups).run()
