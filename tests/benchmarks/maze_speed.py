"""The earner's CPU time as mazes grow: python -m tests.benchmarks.maze_speed"""

import time

import pywumpus
from pywumpus.core.caches import clear_caches
from pywumpus.outside.naming import begin


def measure(scenario, games, agent="earner", cold=False):
    """Return CPU seconds a game and squares visited. A cold game finds no answer cached."""
    seconds = squares = 0
    for seed in range(games):
        match = begin(scenario, agent=agent, seed=seed)
        if cold:
            clear_caches()
        started = time.process_time()
        match.result()
        seconds += time.process_time() - started
        squares += len(match.world.been_there)
    return seconds / games, squares / games


if __name__ == "__main__":
    sample = pywumpus.load_scenario("maze-sample")
    cold, _ = measure(sample, 30, cold=True)
    measure(sample, 100)  # Fills the cache.
    baseline, _ = measure(sample, 300, "greedy")
    seconds, squares = measure(sample, 300)
    print(
        f"The sample, {squares:.0f} squares visited: {seconds:.3f} s a game, {cold:.3f} s when cold"
    )
    print(f"  {seconds / baseline:.1f} times the greedy agent's time")
    for width, height, games in ((46, 22, 30), (145, 70, 3)):
        scenario = pywumpus.generate("money-maze", width=width, height=height)
        large_seconds, large_squares = measure(scenario, games)
        ratio = (large_seconds / large_squares) / (seconds / squares)
        print(
            f"{width} x {height}, {large_squares:.0f} visited: {ratio:.2f} times its CPU a square"
        )
