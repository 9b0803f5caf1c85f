"""The encodings stand alone: `facts` under plain clingo gives what `reason` gives."""

import json
import shlex
import subprocess
import sys

import pytest

from pywumpus.core.text import ASP

BRAVE = ["wumpus", "confundus"]
CAUTIOUS = ["safe", "stench", "tingle", "glitter", "visited", "wall"]


def solve(arguments, folder):
    command = [sys.executable, *arguments, "--outf=2"]
    output = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert output.stderr == ""
    return json.loads(output.stdout)["Call"][-1]["Witnesses"][-1]["Value"]


@pytest.mark.slow
@pytest.mark.parametrize("standalone", [False, True])
@pytest.mark.parametrize(
    ("scenario", "step"), [("demo", 60), ("no-sharing", 25), ("missed-shot", 4), ("portal", 5)]
)
def test_the_commands_in_the_header_give_the_beliefs(cli, tmp_path, scenario, step, standalone):
    trace, facts = tmp_path / "game.jsonl", tmp_path / "facts.lp"
    cli("run", scenario, "--trace", trace)
    beliefs = json.loads(cli("reason", trace, "--step", step, "--json").stdout)
    facts.write_text(cli("facts", trace, "--step", step, *["--standalone"] * standalone).stdout)
    for header, terms in zip(facts.read_text().splitlines(), (CAUTIOUS, BRAVE), strict=False):
        words = shlex.split(header.partition("python")[2])
        arguments = [str(facts) if word == "FILE" else word for word in words]
        atoms = solve(arguments, tmp_path if standalone else ASP.parent)
        for term in terms:
            expected = {f"{term}({x},{y})" for x, y in beliefs[term]}
            assert {atom for atom in atoms if atom.startswith(f"{term}(")} == expected
