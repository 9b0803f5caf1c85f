"""`play` and `replay`, through a real pseudo-terminal."""

import os
import select
import signal
import struct
import subprocess
import sys

import pyte
import pytest

from tests.playing.test_lines import steps_in
from tests.replay.games import trace_text

fcntl, termios = pytest.importorskip("fcntl"), pytest.importorskip("termios")

PATIENCE = 120  # In seconds. Only a failing test waits so long.
RESTORED = b"\x1b[?25h\x1b[?1049l"


class Console:
    def __init__(self, arguments, folder):
        self.master, self.slave = os.openpty()
        self.screen = pyte.Screen(80, 24)
        self.resize(80, 24)
        self.modes = termios.tcgetattr(self.slave)
        self.output = b""
        self._stream = pyte.ByteStream(self.screen)
        environment = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")}
        self.process = subprocess.Popen(
            [sys.executable, "-m", "pywumpus", *map(str, arguments)],
            **dict.fromkeys(("stdin", "stdout", "stderr"), self.slave),
            cwd=folder,
            env=environment | {"TERM": "xterm"},
            process_group=0,
        )

    @property
    def text(self):
        return "\n".join(self.screen.display)

    @property
    def is_restored(self):
        return termios.tcgetattr(self.slave) == self.modes and not self.screen.cursor.hidden

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self.slave, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def type(self, keys, *expected):
        """Press keys, and wait for a whole frame that shows every one of `expected`."""
        os.write(self.master, keys.encode())
        self.wait(lambda: all(text in self.text for text in (*expected, "Q quit")))

    def wait(self, is_done):
        while not is_done():
            assert select.select([self.master], [], [], PATIENCE)[0], self.text
            data = os.read(self.master, 65536)
            self.output += data
            self._stream.feed(data)

    def leave(self, keys=""):
        self.output = b""
        os.write(self.master, keys.encode())
        self.wait(lambda: RESTORED in self.output)
        return self.process.wait(PATIENCE)


@pytest.fixture
def console(tmp_path):
    opened = []

    def start(*arguments):
        opened.append(Console(arguments, tmp_path))
        opened[-1].type("")
        return opened[-1]

    yield start
    for each in opened:
        each.process.kill()
        each.process.wait()
        os.close(each.master)
        os.close(each.slave)


def test_a_cave_by_single_keys(console, tmp_path):
    game = console("play", "figure-7-2", "--trace", "game.jsonl")
    assert not game.is_restored
    assert "P pit" not in game.text
    game.type("W", "step 1, score -1", "breeze")
    game.type("h", "Hint: ")
    game.type("v", "P pit")
    game.type("\x1b[A", "game over: died")
    game.type("u", "Took back moveforward.")
    game.type("t", "Saved as figure-7-2-1.jsonl.")
    game.type("r", "step 0,")
    game.type("a?d\u00e9fg", "step 4,")
    assert game.leave("q") == 0
    assert game.is_restored
    actions = [step["action"] for step in steps_in(tmp_path / "game.jsonl")]
    assert actions == ["turnleft", "turnright", "shoot", "pickup"]
    assert len(steps_in(tmp_path / "figure-7-2-1.jsonl")) == 1


def test_the_maze_by_single_keys(console, tmp_path):
    game = console("play", "maze-sample", "--trace", "game.jsonl")
    game.type("debx\n", "does not say where to beam")
    game.type("b0 9\x7f0\nx", "game over: exited")
    assert game.leave("\x04") == 0
    actions = [step["action"] for step in steps_in(tmp_path / "game.jsonl")]
    assert actions == ["move 1 0", "sense", "beam 0 0", "exit"]


def test_beebot_by_single_keys_and_ctrl_c_keeps_the_trace(console, tmp_path):
    game = console("play", "bee-intro", "--trace", "game.jsonl")
    game.type("s", "the bee would leave the board")
    game.type("wsad", "step 4, cost 2.2")
    game.process.send_signal(signal.SIGINT)
    assert game.leave() == 0
    assert game.is_restored
    assert len(steps_in(tmp_path / "game.jsonl")) == 4


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP", "SIGQUIT"])
def test_a_signal_leaves_the_terminal_as_it_was(console, name):
    game, number = console("play", "maze-sample"), getattr(signal, name)
    game.process.send_signal(number)
    assert game.leave() == 128 + number
    assert game.is_restored


def test_ctrl_z_lends_the_terminal_back(console):
    game = console("play", "gun-random")
    game.process.send_signal(signal.SIGTSTP)
    os.waitpid(game.process.pid, os.WUNTRACED)
    game.wait(lambda: game.is_restored)
    game.process.send_signal(signal.SIGCONT)
    game.wait(lambda: game.screen.cursor.hidden)
    game.type("a", "step 1,")


def test_a_large_map_is_cut_to_the_terminal(console):
    game = console("play", "maze-large", "--reveal")
    assert game.text.startswith("The money maze: maze-large")
    assert "Maze (part)" in game.text
    game.resize(220, 50)
    game.wait(lambda: "Agent's map" in game.text and "(part)" not in game.text)


@pytest.mark.slow
def test_replay_steps_both_ways(console, write):
    viewer = console("replay", write(trace_text("portal")), "--step", 1)
    assert "1 of 5" in viewer.text
    viewer.type("\x1b[C\x1b[C", "3 of 5", "A portal drops the agent")
    viewer.type("a", "2 of 5", "O portal")
    viewer.type("v")
    viewer.wait(lambda: "O portal" not in viewer.text and "Q quit" in viewer.text)
    viewer.type("\x1b[H", "0 of 5")
    viewer.type(" ", "5 of 5", "outcome")
    assert viewer.leave("q") == 0
    assert viewer.is_restored
