"""Fit the earner's constants: python -m tests.benchmarks.maze_tuning [SECONDS]

Only generated mazes are played, from seeds that no reported figure uses. The search is an
evolution strategy: it tries opposite changes of the weights on the same mazes, and leans towards
the better of each pair.
"""

import math
import sys
import time
from collections import Counter
from itertools import count
from random import Random
from statistics import mean

import pywumpus
from pywumpus.maze.earner import Earner, Surroundings, Weights
from pywumpus.outside.naming import begin

FIRST_SEED = 1_000_000
SHARES = {"edge_wall", "edge_miss", "edge_further", "open_end", "home_end"}  # From 0 to 1.
SPREAD, RATE, MAZES_A_PAIR = 0.4, 0.015, 3


def training_maze(seed):
    """Return a scenario of some size and style: from a bare tree to many loops and rooms."""
    random = Random(seed)
    width, height = random.randint(5, 24), random.randint(5, 14)
    if random.random() < 0.5:
        width, height = height, width
    loops = int(width * height * random.uniform(0, 0.07))
    rooms = int(width * height * random.choice([0, 0, 0.01, 0.02]))
    while True:
        scenario = pywumpus.generate(
            "money-maze", seed=seed, width=width, height=height, loops=loops, rooms=rooms
        )
        try:
            scenario.world()
        except pywumpus.InputError:
            loops -= 1
        else:
            return scenario


def usual_rates(mazes=300):
    """Return how often an unknown cell in each setting is a square, as the earner plays."""
    cells, squares = Counter(), Counter()
    for seed in range(FIRST_SEED, FIRST_SEED + mazes):
        match = begin(training_maze(seed))
        layout = match.world.layout
        grid = [(x, y) for x in range(layout.width) for y in range(layout.height)]
        for step in match:
            if step.number % 10 == 0:
                for cell, setting in match.agent.guesses.surroundings_of(grid).items():
                    cells[setting] += 1
                    squares[setting] += cell in layout.squares
    return {setting.name: round(squares[setting] / cells[setting], 2) for setting in Surroundings}


def shifted(weights, shifts, scale):
    """Return weights moved on a scale that keeps each in its range."""
    values = {}
    for (name, value), shift in zip(weights._asdict().items(), shifts, strict=True):
        grown = value * math.exp(shift * scale)
        values[name] = grown / (grown + 1 - value) if name in SHARES else grown
    return Weights(**values)


def score(weights, mazes):
    return mean(pywumpus.run(maze, agent=Earner(weights)).score for maze in mazes)


def search(weights, seconds):
    random, seeds, deadline = Random(0), count(FIRST_SEED), time.process_time() + seconds
    while time.process_time() < deadline:
        mazes = [training_maze(next(seeds)) for _ in range(MAZES_A_PAIR)]
        shifts = [random.gauss(0, 1) for _ in weights]
        up, down = (score(shifted(weights, shifts, s), mazes) for s in (SPREAD, -SPREAD))
        weights = shifted(weights, shifts, RATE * math.asinh((up - down) / 8))
    return weights


if __name__ == "__main__":
    print("How often a cell is a square:", usual_rates())
    fitted = search(Weights(), float(sys.argv[1]) if sys.argv[1:] else 300)
    unseen = [training_maze(FIRST_SEED - seed) for seed in range(1, 301)]
    print({name: round(value, 2) for name, value in fitted._asdict().items()})
    print(f"On other mazes: {score(fitted, unseen):.1f}, against {score(Weights(), unseen):.1f}")
