"""The tutorial does what it says."""

import re
import shlex
from pathlib import Path

import pytest

from pywumpus.custom import exam

PAGE = (Path(__file__).parents[3] / "docs/custom-tutorial.md").read_text()


@pytest.mark.slow
def test_the_tutorial(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(exam, "BOARDS", [grid for grid in exam.BOARDS if max(grid.size) <= 3])
    files = re.findall(r"```(?:prolog|yaml)\n(.*?)```", PAGE, re.DOTALL)
    for name, text in zip(("bats.lp", "bats.yaml", "mine.lp"), files, strict=True):
        Path(name).write_text(text)
    assert cli("check", "bats.lp", "bats.yaml", "mine.lp").stderr == ""
    printed = [cli(*shlex.split(line)).stdout for line in re.findall(r"(?m)^pywumpus (.*)", PAGE)]
    assert re.search(r"outcome +won", printed[0])
    assert "bat(3,1) is known" in printed[3]
    report = cli("grade", "mine.lp", "--cave", "bats.lp", status=1).stdout
    assert re.search(r"2x2, starting in \(1,1\)\n +bat at \(1,2\), \(2,1\) and \(2,2\)", report)
