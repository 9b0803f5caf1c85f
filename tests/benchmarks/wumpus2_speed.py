"""Speed and memory in Wumpus World II: python -m tests.benchmarks.wumpus2_speed [PART...]

Each part runs in a process of its own, so it starts with empty caches. Times are CPU times.
"""

import os
import resource
import statistics
import subprocess
import sys
from time import process_time
from unittest.mock import patch

import pywumpus
from pywumpus.caves.planner import route
from pywumpus.caves.reasoner import CaveReasoner
from pywumpus.caves.wumpus2 import agents
from pywumpus.caves.wumpus2.world import CAVE
from pywumpus.core.agent import Plan
from pywumpus.core.caches import clear_caches
from pywumpus.outside.naming import begin


def peak_megabytes():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def open_games(side, count):
    """Yield matches in the first worlds that are not boxed in early, with caches left cold."""
    scenario, seed = pywumpus.generate(width=side, height=side), 0
    for _ in range(count):
        while len(pywumpus.run(scenario, seed=seed, max_steps=900).actions) < 900:
            seed += 1
        clear_caches()
        yield begin(scenario, seed=seed)
        seed += 1


def whole_history():
    (match,) = open_games(30, 1)
    first, steps = match.world.percept, list(match)
    clear_caches()
    seconds = {}
    for label in ("cold", "warm", "whole"):
        began = process_time()
        reasoner = CaveReasoner.start(CAVE, first, {}, slices=label != "whole")
        for step in steps:
            reasoner.observe(step.action, step.percept)
        seconds[label] = process_time() - began
    print(f"Reasoning over a 30 x 30 game of {len(steps)} actions: {seconds['whole']:.1f} s whole")
    for label in ("cold", "warm"):
        ratio = seconds["whole"] / seconds[label]
        print(f"  in slices, caches {label}: {seconds[label]:.3f} s, {ratio:.0f} times as fast")


def scaling():
    def microseconds_an_action(side, count, warm):
        seconds = actions = 0
        for match in list(open_games(side, count)) if warm else open_games(side, count):
            began = process_time()
            actions += len(match.result().actions)
            seconds += process_time() - began
        return 1e6 * seconds / actions, actions // count

    cold, warm = microseconds_an_action(30, 10, False), microseconds_an_action(30, 100, True)
    large = microseconds_an_action(300, 1, False)
    print(f"CPU an action at 300 x 300: {large[0]:.0f} us over {large[1]} actions")
    for label, small in (("each game cold", cold), ("100 games in a row", warm)):
        print(f"  at 30 x 30, {label}: {small[0]:.0f} us; ratio {large[0] / small[0]:.2f}")
    print(f"  peak memory {peak_megabytes():.0f} MB")


def memory():
    scenario = pywumpus.generate()
    print("Peak memory over standard games in one process")
    for seed in range(1, 10_001):
        pywumpus.run(scenario, seed=seed)
        if seed in (1000, 2500, 5000, 7500, 10_000):
            print(f"  after {seed:>6}: {peak_megabytes():.1f} MB")


def routes():
    def nearest(reasoner):
        cells = reasoner.knowledge.unexplored
        return Plan(route(reasoner.pose, reasoner.trail.visited, cells)[1], "")

    def play():
        return [len(pywumpus.run(scenario, seed=seed).actions) for seed in range(300)]

    scenario = pywumpus.generate(width=12, height=12)
    began = process_time()
    ours = play()
    print(f"300 games of 12 x 12: {(process_time() - began) / 0.3:.1f} ms a game")
    with patch.multiple(agents, explore=nearest, kill_in_passing=lambda _: None):
        baseline = play()
    for label, average in (("median", statistics.median), ("mean", statistics.mean)):
        mine, theirs = average(ours), average(baseline)
        print(f"  {label} actions {mine:.1f}, nearest-first {theirs:.1f}: {mine / theirs - 1:+.1%}")


def start_up():
    def seconds(*arguments):
        before = sum(os.times()[2:4])
        for _ in range(20):
            subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        return (sum(os.times()[2:4]) - before) / 20

    ours, typer = seconds("-m", "pywumpus", "--help"), seconds("-c", "import typer")
    print(f"--help: {1000 * ours:.0f} ms, {ours / typer:.2f} times importing typer")


PARTS = {part.__name__: part for part in (whole_history, scaling, memory, routes, start_up)}

if __name__ == "__main__":
    names = sys.argv[1:] or list(PARTS)
    if len(names) == 1:
        PARTS[names[0]]()
    else:
        for name in names:
            subprocess.run([sys.executable, "-m", __spec__.name, name], check=True)
