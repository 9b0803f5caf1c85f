"""Nothing that is printed or written depends on the order of a set."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from pywumpus.engine.game import OURS

STARTER = Path(__file__).parents[2] / "docs/starter_agent.py"
SCENARIOS = ["demo", "gamble", "gun-hunt", "book-gamble", "maze-sample", "bee-swap"]
COMMANDS = [
    "list",
    *(f"generate {game} --seed 3" for game in OURS),
    *(
        command
        for name in SCENARIOS
        for command in (
            f"run {name} --explain --trace {name}.jsonl --html {name}.html",
            f"reason {name}.jsonl --step 12 --json",
            f"facts {name}.jsonl",
            f"replay {name}.jsonl --svg {name}.svg",
        )
    ),
    "explain cornered 1,1",
    "explain three-rooms 2,2",
    "explain impossible",
    "best figure-7-2",
    "best maze-sample",
    "grade mine.py --scenario demo --scenario two-stenches --out report",
    "experiment e.yaml --jobs 1 --out results",
]
SCRIPT = """
import sys
from pywumpus.cli import make_app
for command in sys.argv[1:]:
    assert make_app()(command.split(), standalone_mode=False) in (None, 0, 1), command
"""
CLOCKED = {"timings.csv", "manifest.json"}


def outputs(folder, seed):
    folder.mkdir()
    (folder / "mine.py").write_bytes(STARTER.read_bytes())
    (folder / "e.yaml").write_text("game: gun-cave\nagents: [rational, cautious]\nseeds: 4\n")
    printed = subprocess.run(
        [sys.executable, "-c", SCRIPT, *COMMANDS],
        cwd=folder,
        env=os.environ | {"PYTHONHASHSEED": seed},
        stdout=subprocess.PIPE,
        check=True,
    ).stdout
    files = [path for path in folder.rglob("*.*") if path.name not in CLOCKED]
    lines = [line for line in printed.splitlines() if not line.startswith(b"seconds ")]
    return {"": lines} | {
        p.relative_to(folder): p.read_bytes() for p in files if p.suffix != ".pyc"
    }


@pytest.mark.slow
def test_output_is_the_same_under_any_hash_seed(tmp_path):
    first, second = (outputs(tmp_path / seed, seed) for seed in ("1", "2"))
    assert {Path("demo.html"), Path("results/results.csv")} < first.keys()
    assert first == second
