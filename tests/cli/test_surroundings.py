"""The real process, in rough surroundings: it ends without a traceback, and loses nothing."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

COMMAND = [sys.executable, "-m", "pywumpus"]
EXPERIMENT = "game: textbook\nagents: [cautious]\nseeds: {}\n"
START = json.dumps({"op": "start", "game": "wumpus2", "percept": {}}) + "\n"

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and devices")
# One command for each way of printing: Click's help, Rich, plain lines, the protocol.
printers = pytest.mark.parametrize("words", ["--help", "run", "facts cornered", "agent"])


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def call(words, **options):
    options = {"input": START, "stdout": subprocess.PIPE} | options
    return subprocess.run([*COMMAND, *words.split()], stderr=subprocess.PIPE, text=True, **options)


def launch(*command):
    return subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def interrupt(process):
    os.killpg(process.pid, signal.SIGINT)  # A terminal signals the whole group.
    errors = process.communicate()[1]
    return process.returncode, errors


@pytest.mark.slow
@posix
@printers
def test_a_closed_pipe_is_passed_over_in_silence(words):
    reading, writing = os.pipe()
    os.close(reading)
    result = call(words, stdout=writing)
    os.close(writing)
    assert (result.returncode, result.stderr) == (1, "")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@printers
def test_a_full_disk_is_named(words):
    with Path("/dev/full").open("w") as full:
        result = call(words, stdout=full)
    assert (result.returncode, result.stderr) == (2, "error: No space left on device\n")


@pytest.mark.slow
@posix
@pytest.mark.parametrize(
    ("words", "made"),
    [("play --trace t.jsonl", "t.jsonl"), ("experiment e.yaml --jobs 1", "results/e/results.csv")],
)
def test_the_job_is_done_with_every_stream_closed(write, words, made):
    write(EXPERIMENT.format(2), "e.yaml")
    assert call(words, preexec_fn=lambda: os.closerange(0, 3)).returncode == 0
    assert Path(made).read_text()


def test_a_terminal_without_utf_8_gets_escapes(write):
    write("game: wumpus2\ndescription: Höhle 洞\ngenerate: {}\n", "cave.yaml")
    result = call("run cave.yaml", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (result.returncode, result.stderr) == (0, "")
    assert r"H\xf6hle \u6d1e" in result.stdout


@posix
def test_ctrl_c_while_the_program_loads():
    code = """if True:
        import runpy, sys, time
        def stall(event, arguments):
            if event == "import" and arguments[0] == "typer":
                print(flush=True)
                time.sleep(600)
        sys.addaudithook(stall)
        runpy.run_module("pywumpus", run_name="__main__")
    """
    process = launch(sys.executable, "-c", code)
    process.stdout.readline()
    assert interrupt(process) == (130, "")


@posix
def test_ctrl_c_in_a_game_leaves_an_older_file_as_it_was(write, tmp_path):
    older = write("older", "game.jsonl")
    process = launch(*COMMAND, "run", "large", "--steps", "--trace", older)
    process.stdout.readline()  # It has far more to print than a pipe holds, so it is still playing.
    assert interrupt(process) == (130, "")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]


@posix
def test_ctrl_c_while_workers_load(write):
    process = launch(*COMMAND, "experiment", write(EXPERIMENT.format(10**5)), "--jobs", "2")
    owner = psutil.Process(process.pid)
    # Past 20 MB a worker has begun to import, which takes it far longer than this loop.
    while not any(
        "LokyProcess" in " ".join(child.cmdline()) and child.memory_info().rss > 20e6
        for child in owner.children()
    ):
        assert process.poll() is None
        time.sleep(0.01)
    assert interrupt(process) == (130, "Stopped. The same command resumes the experiment.\n")


@pytest.mark.parametrize(
    "words",
    [
        "run boxed-in --trace",
        "run boxed-in --html",
        "play --trace",
        "generate --out",
        "replay game.jsonl --html",
        "replay game.jsonl --svg",
        "bridge",
        "grade cautious --scenario boxed-in --out",
        "grade cautious --scenario boxed-in --gradescope",
        "experiment gun-scores --out",
    ],
)
def test_an_unwritable_path_is_named(cli, words):
    cli("run", "boxed-in", "--trace", "game.jsonl")
    below_a_file = Path("game.jsonl", "output")  # Which even root cannot write.
    errors = cli(*words.split(), below_a_file, status=2).stderr
    assert errors.startswith(f"error: {below_a_file}: cannot be written: ")


@pytest.mark.parametrize(
    "words",
    [
        "run cave.yaml --trace cave.yaml",
        "run cave.yaml --html cave.yaml",
        "run --agent mine.py --trace mine.py",
        "run --agent mine.py --html mine.py",
        "run --agent mine:Starter --trace mine.py",
        "run --agent heir.py --trace mine.py",
        "run --agent 'cmd:python3 serve.py' --trace serve.py",
        "grade heir.py --gradescope mine.py",
        "grade . --csv mine.py",
        "play cave.yaml --trace cave.yaml",
        "replay game.jsonl --html game.jsonl",
        "replay game.jsonl --svg game.jsonl",
        "grade mine.py --gradescope mine.py",
        "grade cautious --scenario cave.yaml --gradescope cave.yaml",
    ],
)
def test_an_input_is_never_written_over(cli, write, tmp_path, words):
    write((Path(__file__).parents[2] / "docs/starter_agent.py").read_bytes(), "mine.py")
    write("from mine import Starter\nclass Heir(Starter): pass\n", "heir.py")
    write("import sys\nfor _ in sys.stdin: print({}, flush=True)\n", "serve.py")
    cli("generate", "--out", "cave.yaml")
    cli("run", "cave.yaml", "--trace", "game.jsonl")
    before = {path: path.read_bytes() for path in tmp_path.glob("*.*")}
    assert "is an input too" in cli(*shlex.split(words), status=2).stderr
    assert {path: path.read_bytes() for path in tmp_path.glob("*.*")} == before
