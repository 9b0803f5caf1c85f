"""How experiments scale: python -m tests.benchmarks.experiment_scaling [workers] [memory]

Workers are compared by the clock on the wall, so run this on an idle machine.
"""

import sys
import tempfile
from time import perf_counter

import psutil

import pywumpus


def run(keys, **options):
    with tempfile.TemporaryDirectory() as out:
        began = perf_counter()
        pywumpus.experiment({"game": "wumpus2", **keys}, out, **options)
        return perf_counter() - began


def workers():
    keys = {"generate": {"width": 12, "height": 12}, "seeds": 2000}
    one, two = run(keys, jobs=1), run(keys, jobs=2)
    print(f"{keys['seeds']} games of 12 x 12: {one:.1f} s on one worker, {two:.1f} s on two")
    print(f"  {one / two:.2f} times the rate")


def memory():
    marks = [10_000, 25_000, 50_000, 100_000]

    def measure(done, total):
        if marks and done >= marks[0]:
            own = psutil.Process()
            worker = max(child.memory_info().rss for child in own.children())
            sizes = f"{own.memory_info().rss / 1e6:.1f} MB, largest worker {worker / 1e6:.1f} MB"
            print(f"  after {marks.pop(0):>7,} games: {sizes}")

    print("Memory over standard games on two workers")
    print(f"  {run({'seeds': marks[-1]}, jobs=2, progress=measure):.0f} s in all")


if __name__ == "__main__":
    for part in (workers, memory):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            part()
