"""A terminal that gives single keys, is put back however the program ends, and fits pictures."""

import os
import re
import shutil
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from pywumpus.core.scene import Picture

if sys.platform == "win32":
    import msvcrt

    import colorama

    colorama.just_fix_windows_console()  # Or the console would print our escapes.
else:
    import select
    import termios
    import tty

REDRAW, END_OF_INPUT = "redraw", "\x04"

_OPEN = "\x1b[?1049h\x1b[?25l"  # To the spare screen, without a cursor.
_CLOSE = "\x1b[?25h\x1b[?1049l"
_CLEAR = "\x1b[H\x1b[J"
_POLL_SECONDS = 0.05
_KEY = re.compile(rb"\x1b[\[O][0-9;]*[A-Za-z~]|[\x00-\x7f]")  # No other key has a meaning.
_ESCAPES = {
    **{"A": "up", "B": "down", "C": "right", "D": "left"},
    **{"H": "home", "1~": "home", "F": "end", "4~": "end"},
}
_WINDOWS_CODES = {"H": "up", "P": "down", "M": "right", "K": "left", "G": "home", "O": "end"}

_GAP = 6  # Between pictures, and a little more.
_LEAST_ROWS = 5


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


class Terminal:
    """The keyboard and the screen, while we have them."""

    def __init__(self) -> None:
        self.size = shutil.get_terminal_size()
        self._pending: list[str] = []
        self._undo = ExitStack()

    def clear(self) -> None:
        _write(_CLEAR)

    def key(self, seconds: float | None = None) -> str | None:
        """Return a character in lower case, or a name such as "left"; None if time runs out."""
        began = time.monotonic()
        while not self._pending:
            if seconds is not None and time.monotonic() - began >= seconds:
                return None
            self._pending += _poll()
            if self.size != (size := shutil.get_terminal_size()):
                self.size = size
                self._pending.append(REDRAW)
        return self._pending.pop(0)

    def take_over(self) -> None:
        if sys.platform != "win32":
            descriptor = sys.stdin.fileno()
            modes = termios.tcgetattr(descriptor)
            self._undo.callback(termios.tcsetattr, descriptor, termios.TCSADRAIN, modes)
            tty.setcbreak(descriptor, termios.TCSADRAIN)
        self._undo.callback(_write, _CLOSE)
        _write(_OPEN)

    def give_back(self) -> None:
        self._undo.close()

    def suspend(self, number: int, _: object) -> None:
        """Hand the terminal to the shell for as long as Ctrl-Z keeps the program stopped."""
        self.give_back()
        handler = signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
        signal.signal(number, handler)
        self.take_over()
        self._pending.append(REDRAW)


@contextmanager
def full_screen() -> Iterator[Terminal]:
    """Lend out the terminal. Ctrl-C ends the block quietly."""
    terminal = Terminal()
    # Left alone, these signals would end or stop the program with no clean-up.
    handlers = {"SIGTERM": _leave, "SIGHUP": _leave, "SIGQUIT": _leave, "SIGTSTP": terminal.suspend}
    with ExitStack() as stack:
        for name, handler in {**handlers, "SIGINT": signal.default_int_handler}.items():
            if number := getattr(signal, name, None):
                stack.callback(signal.signal, number, signal.signal(number, handler))
        stack.callback(terminal.give_back)
        try:
            terminal.take_over()
            yield terminal
        except KeyboardInterrupt:
            return


def _leave(number: int, _: object) -> None:
    raise SystemExit(128 + number)


def _write(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()


def _poll() -> list[str]:
    """Return the keys that are pressed within a moment."""
    if sys.platform == "win32":
        if not msvcrt.kbhit():
            time.sleep(_POLL_SECONDS)
            return []
        key = msvcrt.getwch()
        return [_WINDOWS_CODES.get(msvcrt.getwch(), REDRAW) if key in "\0\xe0" else key.lower()]
    if not select.select([sys.stdin], [], [], _POLL_SECONDS)[0]:
        return []
    typed = os.read(sys.stdin.fileno(), 4096) or END_OF_INPUT.encode()
    return [_name(key.decode()) for key in _KEY.findall(typed)]


def _name(key: str) -> str:
    return key.lower() if len(key) == 1 else _ESCAPES.get(key[2:], REDRAW)


def fit(pictures: Sequence[Picture], columns: int, rows: int) -> list[Picture]:
    """Return the pictures, each cut to its share of the room if that is too small for it."""
    width = (columns + _GAP) // max(1, len(pictures)) - _GAP
    return [_crop(picture, max(width, 1), max(rows, _LEAST_ROWS)) for picture in pictures]


def _crop(picture: Picture, width: int, height: int) -> Picture:
    grid = picture.grid()
    widest = max(map(len, grid))
    if widest <= width and len(grid) <= height:
        return picture
    x, y = picture.find_player() or (0, 0)
    left = max(0, min(widest - width, x - width // 2))
    top = max(0, min(len(grid) - height, y - height // 2))
    rows = [row[left : left + width] for row in grid[top : top + height]]
    return picture._replace(title=f"{picture.title} (part)", rows=rows)
