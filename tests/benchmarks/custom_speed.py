"""The cost of an observation in a custom cave: python -m tests.benchmarks.custom_speed [CAVE]

The baseline is multi-shot clingo: the whole board ground once, and brave and cautious answers under
the observations as assumptions. Needs Linux.
"""

import resource
import sys
import time

import clingo

import pywumpus
from pywumpus.logic.solver import format_facts
from pywumpus.outside.naming import begin

OBSERVATIONS, BASELINE_SOLVES, SEEDS = 1000, 8, 5
OPEN = """#external __seen(O) : __holds(O). [free]
:- __seen(O), not __holds(O).
:- not __seen(O), __holds(O).
"""


def cpu():
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def walks(scenario):
    """Yield the start of each of several games, and its first steps."""
    for seed in range(SEEDS):
        match = begin(scenario, seed=seed, max_steps=OBSERVATIONS)
        start = match.world.percept, match.world.rules
        yield start, [(step.action, step.percept) for step in match]


def ours(game, games):
    """Return the seconds for set-up, and for each step into a new room, from cold."""
    pywumpus.clear_caches()
    began = cpu()
    game.reasoner(*games[0][0])
    set_up, spent, rooms = cpu() - began, 0, 0
    for start, steps in games:
        reasoner, began = game.reasoner(*start), cpu()
        for step in steps:
            reasoner.observe(*step)
        spent, rooms = spent + cpu() - began, rooms + len(reasoner.history.visited)
    return set_up, spent / rooms


def multi_shot(game, start, steps):
    facts = game.facts(*start, steps)
    control = clingo.Control(["--warn=none", "0"])
    for source in game.encodings(start[1]).sources:
        control.add(source.text)
    control.add(format_facts(f for f in facts if f[0] not in ("__on", "__off")) + OPEN)
    control.ground()
    seen = [(clingo.parse_term(f"__seen({f[1]})"), f[0] == "__on") for f in facts[2:]]
    seen = [each for each in seen if each[0] in control.symbolic_atoms]
    began = cpu()
    for share in range(1, BASELINE_SOLVES + 1):
        for mode in ("brave", "cautious"):
            control.configuration.solve.enum_mode = mode
            assert control.solve(seen[: len(seen) * share // BASELINE_SOLVES]).satisfiable
    return (cpu() - began) / BASELINE_SOLVES


def main(cave="several"):
    costs = {}
    for side in (15, 30, 60):
        rules = {"cave": cave, "size": side, "arrows": 0}
        scenario = pywumpus.load_scenario({"game": "custom", "rules": rules, "generate": {}})
        games = list(walks(scenario))
        set_up, costs[side] = ours(scenario.game, games)
        print(f"{side} x {side}: set-up {set_up:.2f} s, an observation {costs[side] * 1e3:.3f} ms")
        if side == 30:
            baseline = multi_shot(scenario.game, *max(games, key=lambda game: len(game[1])))
            print(f"  multi-shot {baseline * 1e3:.0f} ms: {baseline / costs[side]:.0f} times that")
    print(f"60 x 60 over 15 x 15: {costs[60] / costs[15]:.2f}")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
