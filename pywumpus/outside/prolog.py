"""What pywumpus knows of Prolog programs without running them, and how it answers their calls."""

import re
import signal
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import ClassVar, NamedTuple

from pywumpus.core.agent import Percept
from pywumpus.core.documents import request_lines
from pywumpus.core.errors import InputError, PywumpusError, quote
from pywumpus.core.limits import MAX_REQUEST_BYTES, MIB
from pywumpus.core.text import prolog_atom, read_text
from pywumpus.engine.game import AnyGame

# What a Prolog file is about, as far as that shows without running it.

SUFFIXES = (".pl", ".pro", ".prolog")

_NO_CODE = re.compile(r"""%.*|/\*(?s:.*?)(?:\*/|\Z)|\b0'.|(['"])(?:\\.|(?!\1)[^\\\n])*+\1""")
_NAME = re.compile(r"\b[a-z]\w*")
_HEAD = re.compile(r"(?:\A|\.\s)\s*+([a-z]\w*)")


class Source(NamedTuple):
    """The names in a file, outside its comments and quotes."""

    defines: set[str]  # Those with which a clause begins.
    mentions: set[str]


def read_source(file: Path) -> Source:
    """A file that is not Prolog, or cannot be read, has no names."""
    code = ""
    if file.suffix.lower() in SUFFIXES:
        with suppress(InputError):
            code = _NO_CODE.sub(" ", read_text(file))
    return Source(set(_HEAD.findall(code)), set(_NAME.findall(code)))


# The Python end of `link.pl`. Users keep written copies of that, so no reply may change form.

LINK = Path(__file__).with_name("link.pl")


def read_request(line: str | None, calls: Mapping[str, int]) -> tuple[str, list[str]]:
    """Return one of `calls`, and at least as many arguments as that gives for it."""
    if line is None:
        raise InputError(f"the request is longer than {MAX_REQUEST_BYTES // MIB} MiB")
    call, *words = [word.strip("\"'") for word in line.split("\t")[:-1]] or [""]
    if call not in calls or len(words) < calls[call]:
        raise InputError(f"{quote(line.strip())} is not a request", "Run 'pywumpus bridge' again.")
    return call, words


def known(facts: Iterable[str], lines: Iterable[str] = ()) -> str:
    """Return the reply that replaces Prolog's facts, and has it print some lines."""
    reply, text = f"known([{','.join(facts)}])", "".join(f"{line.rstrip()}\n" for line in lines)
    return f"shown({prolog_atom(text)}, {reply})" if text else reply


def refused(error: PywumpusError) -> str:
    """Return the reply that raises an error in Prolog."""
    return f"refused({prolog_atom(str(error))})"


def serve(reply: Callable[[str | None], str]) -> None:
    """Answer each line of standard input; None stands for one that was too long."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is Prolog's; we end with our input.
    for line in request_lines(sys.stdin.buffer, MAX_REQUEST_BYTES):
        print(f"{reply(line)}.", flush=True)


# A controller: the library by which some courses' programs sense and act.
#
# Its Prolog half makes three requests over `link.pl`. The referee answers them in `program.py`, and
# a simulator of the student's own in `bridge/simulator.py`.

OPEN, ACT, SHOW = "open", "act", "show"
CALLS = {OPEN: 2, ACT: 1, SHOW: 0}  # With a scenario and a seed; with an action; alone.


class Controller(ABC):
    """The Python half, for one game. It has the percepts, and never the world."""

    game: ClassVar[AnyGame]
    source: ClassVar[Path]  # The Prolog half, which includes `controller.pl`.
    module: ClassVar[str]  # The name of that, in Prolog.
    file_name: ClassVar[str]  # What the course calls its own.
    entries: ClassVar[str]  # What a program must define, in words.
    example: ClassVar[str]  # Some goals to try by hand.
    shows_each_action: ClassVar[bool] = False  # In a game by hand.

    def __init__(self, percept: Percept) -> None:
        self.percept = percept
        self.is_over = False  # Whether the program has ended the game by an action.

    @abstractmethod
    def observe(self, action: str, percept: Percept) -> None:
        """Learn that `action` led to `percept`."""

    @abstractmethod
    def facts(self) -> list[str]:
        """Return all that the Prolog half needs to know now, as terms."""

    def caption(self) -> list[str]:
        """Return the lines that go under a picture. The referee shows only these."""
        return []

    def died(self, score: float) -> None:  # noqa: B027
        """Learn how a game by hand has ended. The referee tells no agent of its death."""
