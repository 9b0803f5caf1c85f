"""However it is installed, the command finds its encodings and scenarios from any folder."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from pywumpus.core.text import source_digest

ROOT = Path(__file__).resolve().parent.parent
OFFLINE = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation"]


def call(*command, cwd=None):
    result = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.slow
@pytest.mark.parametrize("way", ["wheel", "git", "editable"])
def test_run_works_from_another_folder(tmp_path, require, way):
    clone, home, elsewhere = tmp_path / "clone", tmp_path / "venv", tmp_path / "elsewhere"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests"))
    elsewhere.mkdir()

    # A fresh environment that borrows this one's libraries, so that nothing is downloaded.
    venv.create(home, symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", vars={"base": home, "platbase": home})
    Path(paths["purelib"], "zz-borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = Path(paths["scripts"], "python")

    if way == "wheel":
        call(python, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", tmp_path, clone)
        target = list(tmp_path.glob("*.whl"))
    elif way == "git":
        require(shutil.which("git"), "needs git")
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for words in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "copy"]):
            call("git", *words, cwd=clone)
        target = [f"git+{clone.as_uri()}"]
    else:
        target = ["--editable", clone]
    call(python, "-m", "pip", "install", *OFFLINE, "--ignore-installed", *target)
    if way != "editable":
        shutil.rmtree(clone, ignore_errors=True)

    where = call(python, "-c", "from pywumpus.core.text import ASP; print(ASP)", cwd=elsewhere)
    assert Path(where.strip()).is_relative_to(clone if way == "editable" else home)
    report = call(Path(paths["scripts"], "pywumpus"), "run", "--json", cwd=elsewhere)
    assert json.loads(report)["score"] == 2

    # Otherwise a cluster whose workers were installed in another way would be refused.
    code = "from pywumpus.core.text import source_digest; print(source_digest())"
    assert call(python, "-c", code, cwd=elsewhere).strip() == source_digest()
