"""CPU against an earlier commit, in one run: python -m tests.benchmarks.against_release [COMMIT]

Every time is that of a whole process, with bytecode compiled and no answer cached. The two trees
take turns, and the least of several runs counts.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RUNS = 9

# Each tree plays its own games, and so gets the requests that its own agent leads to.
REQUESTS = """
import json, pywumpus
scenario = pywumpus.generate(width=12, height=12)
for seed in range(40):
    world = scenario.world(seed)
    print(json.dumps({"op": "start", "game": "wumpus2", "percept": world.percept}))
    for action in pywumpus.run(scenario, seed=seed).actions:
        world.step(action)
        print(json.dumps({"op": "decide"}))
        print(json.dumps({"op": "observe", "action": action, "percept": world.percept}))
"""


def python(tree, *arguments, stdin=""):
    """Return the CPU seconds of a process, and what it printed."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=tree,
        env={**os.environ, "PYTHONPATH": str(tree)},
        input=stdin,
        capture_output=True,
        text=True,
        check=True,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout


def least(jobs, runs=RUNS):
    return [
        min(times) for times in zip(*([job() for job in jobs] for _ in range(runs)), strict=True)
    ]


def command(tree, words, stdin=""):
    return lambda: python(tree, "-m", "pywumpus", *words, stdin=stdin)[0]


def report(what, old, new):
    print(f"{what}: {new:.2f} s against {old:.2f} s, a ratio of {new / old:.2f}", flush=True)


def main(commit="59e406a"):
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(
            ["git", "archive", commit], cwd=ROOT, capture_output=True, check=True
        )
        subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
        trees = [Path(folder), ROOT]
        for tree in trees:
            python(tree, "-m", "compileall", "-q", "pywumpus")

        requests = [python(tree, "-c", REQUESTS)[1] for tree in trees]
        jobs = [command(tree, ["agent"], text) for tree, text in zip(trees, requests, strict=True)]
        report("40 games of 12 x 12 through the protocol", *least(jobs))
        old, new = (text.count("observe") for text in requests)
        print(f"  with {new:,} actions against {old:,}")
        for words in (["run"], ["reason", "cornered"], ["--help"]):
            report(f"pywumpus {' '.join(words)}", *least([command(t, words) for t in trees], 25))
        imports = "import gc; gc.disable(); import typer, clingo, yaml, charset_normalizer; "
        imports += "import pydantic; pydantic.TypeAdapter(int); gc.freeze()"
        print(
            f"  the libraries alone: {least([lambda: python(ROOT, '-c', imports)[0]], 25)[0]:.2f} s"
        )

        for seed in (1, 2):
            large = Path(folder, "large.json")
            recipe = {"width": 100, "height": 100}
            large.write_text(json.dumps({"game": "wumpus2", "generate": recipe, "seed": seed}))
            for tree, name in zip(trees, (commit, "now"), strict=True):
                plain, told = (
                    ["run", large, "--json", *r] for r in ([], ["--rule", "portals=known"])
                )
                steps = json.loads(python(tree, "-m", "pywumpus", *plain)[1])["steps"]
                times = least([command(tree, plain), command(tree, told)], 1 + (tree == ROOT))
                report(f"100 x 100, seed {seed}, {steps:,} actions, {name}: a stated count", *times)


if __name__ == "__main__":
    main(*sys.argv[1:])
