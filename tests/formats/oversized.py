"""An input just past each limit: the command, what makes its file, and the message."""

import json

from pywumpus.core import limits
from tests.formats.samples import LEVEL, text_of

CAVE = "game: wumpus2\n"
HISTORY = CAVE + "start: []\nsteps:\n"
HEADER, STEP = text_of("wumpus2-trace.jsonl").splitlines(keepends=True)[:2]
PLAN = ("check", LEVEL, "--plan")


def doubling_aliases(first):
    lines = [f"k{n}: &a{n} [*a{n - 1}, *a{n - 1}]" for n in range(1, 19)]
    return "\n".join([f"{CAVE}k0: &a0 {first}", *lines])


def stacked_aliases():
    lines = [f"k{n}: &a{n} [[[[*a{n - 1}]]]]" for n in range(1, 400)]
    return "\n".join([f"{CAVE}k0: &a0 x", *lines])


def square_map(game, side):
    return f"game: {game}\nmap: |\n" + f"  {'#' * side}\n" * side


def generated(game, side):
    return lambda: f"game: {game}\ngenerate: {{width: {side}}}\n"


def told(game, rules):
    return lambda: f"game: {game}\nrules: {json.dumps(rules)}\nstart: {START[game]}\n"


START = {"textbook": "[]", "gun-cave": "[]", "beebot": "{bee: [0, 0, up]}"}
OVERSIZED = {
    "file": ("check", lambda: "x" * (limits.MAX_FILE_BYTES + 1), "larger than 64 MiB"),
    "YAML file": (
        "reason",
        lambda: HISTORY + "#" * limits.MAX_TEXT_CHARACTERS,
        "larger than 8 MiB",
    ),
    "world file": ("run", lambda: "size 4\n" + "pit 2 2\n" * 500_000, "over 500,000 lines"),
    "plan file": (PLAN, lambda: "\n" * 500_001, "over 500,000 lines"),
    "YAML nesting": ("check", lambda: CAVE + "rules: " + "[" * 10**6, "nested more than 20"),
    "nesting by aliases": ("check", stacked_aliases, "nested more than 20"),
    "JSON nesting": (
        "check",
        lambda: f'{HEADER}{{"a":{"[" * 21}{"]" * 21}}}',
        "nested more than 20",
    ),
    "YAML values": ("check", lambda: CAVE + f"walls: [{'1,' * 10**6}]", "over 500,000 values"),
    "aliases": ("check", lambda: doubling_aliases("x"), "aliases expand"),
    "aliases of long text": ("check", lambda: doubling_aliases("x" * 10**6), "aliases expand"),
    "history": ("reason", lambda: HISTORY + "- turnleft\n" * 100_001, "over 100,000 steps"),
    "trace": ("reason", lambda: HEADER + STEP * 200_002, "over 200,000 steps"),
    "trace line": ("replay", lambda: HEADER + f"[{'[],' * 2**21}]", "longer than 4 MiB"),
    "plan": (PLAN, lambda: "forward*20001", "over 20,000 actions"),
    "walk in a cave": (
        "reason",
        lambda: HISTORY + "- moveforward\n" * 1000,
        "more than 1,000 cells",
    ),
    "square of a maze": (
        "reason",
        lambda: "game: money-maze\nstart: {square: [1000, 0], money: 0}",
        "less than 1000",
    ),
    "cave map": ("check", lambda: square_map("textbook", 1001), "over 1,000 cells on a side"),
    "maze map": ("check", lambda: square_map("money-maze", 1001), "over 1,000 cells on a side"),
    "maze facts": ("check", lambda: "square(1000,0,entrance).", "from 0 to 999"),
    "BeeBot map": ("check", lambda: "game: beebot\nmap: |\n" + "  /  \\\n" * 41, "over 40 cells"),
    "Holder world": ("check", lambda: "size 999\nwumpus 2 2\ngold 2 2", "from 1 to 998"),
    "UC Irvine world": ("check", lambda: "999 4\n1 1\n1 1\n0", "from 1 to 998"),
    "generated wumpus2": ("check", generated("wumpus2", 1001), "equal to 1000"),
    "generated gun-cave": ("check", generated("gun-cave", 999), "equal to 998"),
    "generated textbook": ("check", generated("textbook", 999), "equal to 998"),
    "generated money-maze": ("check", generated("money-maze", 1001), "equal to 1000"),
    "generated beebot": ("check", generated("beebot", 41), "equal to 40"),
    "stated size": ("reason", told("textbook", {"size": 1001}), "from 1 to 1000"),
    "stated least size": ("reason", told("gun-cave", {"width": "1001.."}), "from 1 to 1000"),
    "stated board": ("reason", told("beebot", {"rows": 41, "cols": 4}), "equal to 40"),
    "sweep": (
        "check",
        lambda: f"{CAVE}seeds: 1\ngenerate: {{width: {[7] * 150}, height: {[7] * 150}}}",
        "over 20,000 settings",
    ),
    "seeds": ("check", lambda: CAVE + "seeds: 1000000001", "equal to 1000000000"),
    "agents": ("check", lambda: CAVE + f"agents: {['bold'] * 101}", "over 100 agents"),
}


def command_line(case, path):
    command = OVERSIZED[case][0]
    return [*([command] if isinstance(command, str) else map(str, command)), str(path)]
