"""The manual's examples work as written."""

import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    pages = [page for page in PAGES if blocks(page, language)]
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pages_with("python")
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for code in blocks(page, "python"):
        exec(code, {})


def test_the_readmes_commands_succeed(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"^pywumpus (.*)", "".join(blocks(PAGES[0], "sh")), re.M)
    assert commands
    for command in commands:
        cli(*shlex.split(command, comments=True))


def test_the_readme_shows_what_the_demonstration_prints(cli):
    assert blocks(PAGES[0], "text")[0] == cli("run").stdout


def test_the_protocol_example_is_a_real_exchange(cli):
    _, *lines = blocks(ROOT / "docs/protocol.md", "console")[0].splitlines()
    assert cli("agent", stdin="\n".join(lines[::2])).stdout.splitlines() == lines[1::2]


def test_the_explanations_shown_are_real(cli):
    for example in blocks(ROOT / "docs/explanations.md", "console"):
        command, _, output = example.partition("\n")
        assert cli(*command.split()[2:]).stdout == output
