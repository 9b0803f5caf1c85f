"""How time and memory grow with the job: python -m tests.benchmarks.growth [WORD...]

Each command runs on an input of the usual size, and on one ten times as large, in a fresh process.
Then each limit is passed. Words choose the rows whose names hold them. Needs Linux.
"""

import contextlib
import json
import multiprocessing
import os
import re
import sys
import tempfile
import time
from math import sqrt
from pathlib import Path

import pywumpus
from pywumpus.cli import make_app
from pywumpus.engine.game import OURS, find_game
from tests.formats.oversized import OVERSIZED, command_line

CAVE_SIDE, PIT_SIDE, MAZE_SIDE, MAP_SIDE = 22, 12, 22, 100
BEE_STEPS, PLAN_STEPS = 200, 2000


def command(*arguments):
    with (
        Path(os.devnull).open("w") as file,
        contextlib.redirect_stdout(file),
        contextlib.redirect_stderr(file),
    ):
        return make_app()(list(map(str, arguments)), standalone_mode=False) or 0


def sides(side, scale):
    side = round(side * sqrt(scale))
    return side, ["--width", side, "--height", side, "--seed", 1]


# Each maker writes an input of some scale to a path, and returns its size.


def world(game, *options):
    def make(path, scale):
        side, size = sides(MAP_SIDE, scale)
        command("generate", game, *size, *options, "--out", path)
        return side * side

    return make


def maze_facts(path, scale):
    side, _ = sides(MAP_SIDE, scale)
    facts = [f"square({x},{y},unknown).\n" for x in range(side) for y in range(1, side)]
    path.write_text("".join(["square(0,0,entrance).\n", *facts]))
    return len(facts)


def trace(game, side, agent, *options):
    def make(path, scale):
        command("generate", game, *sides(side, scale)[1], *options, "--out", path)
        command("run", path, "--agent", agent, "--json", "--trace", path.with_suffix(".new"))
        path.with_suffix(".new").replace(path)
        return len(path.read_text().splitlines()) - 2

    return make


def bee_trace(path, scale):
    spins = ",".join(["spin_left"] * BEE_STEPS * scale)
    command("run", "bee-intro", "--actions", spins, "--max-steps", 10**6, "--json", "--trace", path)
    return BEE_STEPS * scale


def rewritten(make_trace, write):
    def make(path, scale):
        size = make_trace(path, scale)
        header, *steps, _ = map(json.loads, path.read_text().splitlines())
        path.write_text("\n".join(write(header, steps)))
        return size

    return make


def as_history(header, steps):
    game = find_game(header["game"])
    yield f"game: {game.name}\nstart: [{game.describe_percept(header['percept'])}]\nsteps:"
    for step in steps:
        yield f"- {step['action']}: [{', '.join(k for k, on in step['percept'].items() if on)}]"


def as_requests(header, steps):
    yield json.dumps({"op": "start", "game": header["game"], "percept": header["percept"]})
    for step in steps:
        yield json.dumps({"op": "observe", "action": step["action"], "percept": step["percept"]})


def plan(path, scale):
    path.write_text("spin_left\n" * PLAN_STEPS * scale)
    return PLAN_STEPS * scale


def sweep(path, scale):
    widths, heights = list(range(6, 26)), list(range(6, 6 + 10 * scale))
    path.write_text(f"game: wumpus2\nseeds: 9\ngenerate: {{width: {widths}, height: {heights}}}")
    return len(widths) * len(heights)


CAVE = trace("wumpus2", CAVE_SIDE, "cautious")
PITS = trace("textbook", PIT_SIDE, "cautious", "--pit-chance", "0.02")
GUN = trace("gun-cave", CAVE_SIDE, "cautious", "--pits", 2)
MAZE = trace("money-maze", MAZE_SIDE, "greedy")
TRACES = {
    "wumpus2": CAVE,
    "gun-cave": GUN,
    "textbook": PITS,
    "money-maze": MAZE,
    "beebot": bee_trace,
}
PAGE = ["replay", "--html", os.devnull]
JOBS = {
    **{f"check, {game} map": (["check"], world(game)) for game in OURS if game != "beebot"},
    "check, Holder world": (["check"], world("textbook", "--format", "holder")),
    "check, UC Irvine world": (["check"], world("textbook", "--format", "uci")),
    "check, maze facts": (["check"], maze_facts),
    "check, plan": (["check", "bee-intro", "--plan"], plan),
    "check, sweep": (["check"], sweep),
    "reason, wumpus2 history": (["reason"], rewritten(CAVE, as_history)),
    "agent, wumpus2 requests": (["agent"], rewritten(CAVE, as_requests)),
    **{f"reason, {game} trace": (["reason"], make) for game, make in TRACES.items()},
    **{f"facts, {game} trace": (["facts"], make) for game, make in TRACES.items()},
    **{f"page, {game} trace": (PAGE, make) for game, make in TRACES.items()},
}


def peak_megabytes():
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def measure(arguments):
    """Return the exit status, CPU seconds and peak memory of a command, beyond those of loading."""
    for name in ("demo", "figure-7-2", "gun-hunt", "maze-sample", "bee-intro", "portal-sweep"):
        command("check", name)
    command("reason", "cornered")
    if arguments[0] == "agent":
        sys.stdin = Path(arguments.pop()).open()  # noqa: SIM115
    memory, started = peak_megabytes(), time.process_time()
    status = command(*arguments)
    return status, time.process_time() - started, peak_megabytes() - memory


def afresh(arguments):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(measure, [list(map(str, arguments))])


def print_growth(name, path):
    arguments, make = JOBS[name]
    rows = []
    for scale in (1, 10):
        size = make(path, scale)
        status, seconds, memory = afresh([*arguments, path])
        assert status < 2, f"{name} was refused"
        rows.append((size, seconds, max(memory, 1)))  # Less than a megabyte is noise.
    forms = ("{:,}", "{:.2f}", "{:.0f}")
    cells = [
        f"{form.format(usual)}, {form.format(large)} | {large / usual:.1f}"
        for form, usual, large in zip(forms, *rows, strict=True)
    ]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def print_refusal(name, path):
    case = name.removeprefix("limit, ")
    path.write_text(OVERSIZED[case][1]())
    status, seconds, memory = afresh(command_line(case, path))
    assert status == 2, f"{name} was not refused"
    print(f"| {name} | {seconds:.2f} | {memory:.0f} |", flush=True)


def main(words):
    tables = [
        ("Job | Size | Ratio | CPU s | Ratio | Added MB | Ratio", JOBS, print_growth),
        ("Refusal | CPU s | Added MB", [f"limit, {case}" for case in OVERSIZED], print_refusal),
    ]
    print(f"pywumpus {pywumpus.__version__}")
    with tempfile.TemporaryDirectory() as folder:
        for heading, names, print_row in tables:
            print(f"\n| {heading} |\n{'|---' * (heading.count('|') + 1)}|")
            for name in names:
                if not words or any(word in name for word in words):
                    print_row(name, Path(folder, "input"))


if __name__ == "__main__":
    main(sys.argv[1:])
