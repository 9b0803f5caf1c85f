"""Finding each student's agent in what was handed in."""

import io
import tarfile
import zipfile

import pytest

from pywumpus.core.text import SCENARIOS
from pywumpus.engine.game import find_game
from pywumpus.outside import submissions as archives
from pywumpus.outside.submissions import Finder

PACKAGED = "from lib.core import S\nclass Mine(S): ..."
DRIVER = "from pyswip import Prolog"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def hand_in(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return folder


def chosen(folder, files, *patterns):
    """Return the text of each student's agent, or why there is none."""
    finder = Finder(find_game("wumpus2"), patterns)
    found = finder.in_class(hand_in(folder, files))
    return {each.name: each.file.read_text() if each.file else each.problem for each in found}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"lab/T-Agent.pl": "a", "lab/T-Driver.py": "", "__MACOSX/lab/._T-Agent.pl": "x"}, "a"),
        ({"Agent.pl": "a", "again/Agent.pl": "a", "T-Agent.pl": "a"}, "a"),
        ({"Agent.pl": "a", "Agent_old.pl": "b", "backup/Agent.pl": "c", "Agent (1).pl": "d"}, "a"),
        ({"Agent - Copy.pl": "a", "Agent.pl.bak": "b"}, "a"),
        ({"Bold-Agent.pl": "a", "Bold-Agent-old.pl": "b"}, "a"),
        ({"Drivers-Agent.pl": "a", "Agents-Driver.pl": "b"}, "a"),
        ({"Old-Boys-Agent.pl": "a", "Old-Boys-Agent-old.pl": "b"}, "a"),
        ({"wumpus.pl": "a", "test_agent.py": "import subprocess"}, "a"),
        ({"wumpus.pl": "a", "Agent.pl": (SCENARIOS / "starters/Agent.pl").read_bytes()}, "a"),
        ({"Agent.pl": ":- [agent_kb].", "agent_kb.pl": "b"}, ":- [agent_kb]."),
        ({"ScrewDrivers.pl": "a"}, "a"),
        (
            {
                "agent.py": PACKAGED,
                "lib/core.py": "from pywumpus import Agent\nclass S(Agent): ...",
            },
            PACKAGED,
        ),
        ({"inner.zip": zipped({"lab\\Agent.pl": "a"})}, "a"),
        ({"Agent.pl": "a", "printouts.zip": "damaged"}, "a"),
        ({"agent_test.py": DRIVER, "mine.py": "a"}, "a"),
        ({"Driver.py": "", "main.py": DRIVER}, "no agent file, only a driver: Driver.py, main.py"),
        ({"A-Agent.pl": "a", "B-Agent.pl": "b"}, "several agent files: A-Agent.pl, B-Agent.pl"),
        ({"lab.rar": ""}, "unpack lab.rar first"),
    ],
)
def test_a_folder_and_an_archive_give_the_same_agent(tmp_path, files, expected):
    files = {"z.zip": zipped(files)} | {f"f/{name}": data for name, data in files.items()}
    assert chosen(tmp_path, files) == {"f": expected, "z.zip": expected}


def test_a_pattern_settles_an_ambiguity_and_never_picks_a_driver(tmp_path):
    files = {f"{s}/{n}-Agent.pl": n for s in "st" for n in "AB"} | {
        "u/A.pl": "u",
        "u/Driver.py": "",
    }
    assert chosen(tmp_path, files, "s/b-*", "t/A*", "*.py") == {"s": "B", "t": "A", "u": "u"}


def test_canvas_and_other_flat_folders(tmp_path):
    files = {
        "one_12345_67890_Agent.pl": "first",
        "one_12345_67999_Agent-1.pl": "second",
        "one_LATE_12345_67891_Driver-1.py": "",
        "two_222_333_lab.zip": zipped({"T-Agent.pl": "zipped"}),
        "three_444_555_Report.pdf": "",
        "T-Agent.pl": "team",
        "T-Agent.pl.bak": "older",
        "T-Agent.pl~": "older",
        "T-Driver.py": "",
        "U-Driver.py": "",
    }
    assert chosen(tmp_path, files) == {
        "one_12345": "second",
        "two_222": "zipped",
        "three_444": "no agent file",
        "T-Agent.pl": "team",
        "U-Driver.py": "no agent file, only a driver: U-Driver.py",
    }


def test_an_archive_stays_in_its_folder_and_within_the_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_BYTES", 2**20)
    monkeypatch.setattr(archives, "MAX_ENTRIES", 5)
    (tmp_path / "class").mkdir()
    with tarfile.open(tmp_path / "class/link.tar.gz", "w:gz") as tar:
        link = tarfile.TarInfo("lab")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        tar.addfile(link)
        tar.addfile(tarfile.TarInfo("lab/Agent.pl"), io.BytesIO())
    half = zipped({"data": "0" * 600_000})
    files = {
        "up.zip": zipped({"../Agent.pl": ""}),
        "root.zip": zipped({f"{tmp_path}/Agent.pl": ""}),
        "large.zip": zipped({"a.zip": half, "b.zip": half}),
        "many.zip": zipped(dict.fromkeys("abcdef", "")),
    }
    found = chosen(tmp_path / "class", files)
    assert found.pop("root.zip").endswith("leads outside it")
    assert found == {
        "link.tar.gz": "",
        "up.zip": "up.zip was not unpacked: '../Agent.pl' leads outside it",
        "large.zip": "b.zip was not unpacked: it holds over 1 MiB",
        "many.zip": "many.zip was not unpacked: it holds over 5 files",
    }
    assert [path.name for path in tmp_path.iterdir()] == ["class"]


def test_a_number_that_the_student_chose_is_not_canvass(tmp_path):
    files = {
        "wu_777_1000_Agent.pl": ":- ['kb-2'].",
        "wu_777_1001_kb-2.pl": "kb",
        "ng_444_1000_lab-2.zip": zipped({"Agent.pl": "ng"}),
        "ng_444_1001_lab-1.zip": zipped({"report.txt": ""}),
        "kim_333_1000_Agent.pl": "early",
        "kim_333_2000_agent (1).pl": "late",
        "Team_2023_001_Agent.pl": "one",
        "Team_2023_002_Agent.pl": "two",
        "__Team__-Agent.pl": "three",
    }
    finder = Finder(find_game("wumpus2"))
    found = {each.name: each for each in finder.in_class(hand_in(tmp_path, files))}
    assert [each.file.read_text() for each in found.values()] == [
        "one",
        "two",
        "three",
        "late",
        "ng",
        ":- ['kb-2'].",
    ]
    assert found["wu_777"].file.with_name("kb-2.pl").read_text() == "kb"


def test_all_that_is_loaded_counts_and_a_rival_is_named(tmp_path):
    files = {"s/src/Agent.pl": ":- [\n kb\n].\n:- consult('../lib/more').", "s/other.pl": "x"}
    files |= {"s/src/kb.pl": "kb", "s/lib/more.pl": "more"}
    finder = Finder(find_game("wumpus2"))
    (found,) = finder.in_class(hand_in(tmp_path, files))
    assert {file.name for file in found.code} == {"Agent.pl", "kb.pl", "more.pl"}
    assert found.problem == "chosen over other.pl"
