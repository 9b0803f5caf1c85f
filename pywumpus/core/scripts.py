"""Lists of actions as text, in which `forward*3` is a run of three."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice

from pywumpus.core.errors import InputError, quote
from pywumpus.core.game import Game
from pywumpus.core.limits import MAX_TRACE_STEPS

Script = Sequence[Sequence[str]]  # Sequences of actions, played one after another.

_RUN = re.compile(r"(.+)\*(\d{1,5})")
_ACTION = re.compile(
    r"""
    [a-z_][^\s,(*]*+
    (?: \s*+\( [^()]{0,40} \)                   # turn( left ), move(3, 4)
      | \s++ (?:left|right)\b                   # spin left
      | \s++ -?\d++ (?: [\s,]++ -?\d++ )?       # move 3 4
    )?
    [^\s,]*+                                    # *3
    | [^\s,]++
    """,
    re.VERBOSE | re.IGNORECASE,
)


def read_script(game: Game, actions: object) -> Script:
    """Read a list of actions, or text with commas between actions and `;` between sequences."""
    if isinstance(actions, str):
        parts = [_ACTION.findall(part.strip().strip("[]")) for part in re.split(r"[;\n]", actions)]
    elif isinstance(actions, Sequence):
        parts = [list(actions)]
    else:
        raise InputError(f"{quote(actions)} is not a list of actions", "Write them as [a, b, c].")
    script, room = [], MAX_TRACE_STEPS
    for words in filter(None, parts):
        unrolled = (each for word in words for each in unroll(word))
        script.append(list(map(game.read_action, islice(unrolled, room + 1))))
        if (room := room - len(script[-1])) < 0:
            raise InputError(f"there are over {MAX_TRACE_STEPS:,} actions", "Shorten the list.")
    return [sequence for sequence in script if sequence]


def unroll(word: object) -> list[object]:
    run = _RUN.fullmatch(word) if isinstance(word, str) else None
    return [run[1]] * int(run[2]) if run else [word]


def runs(actions: Iterable[str]) -> Iterator[tuple[str, int]]:
    """Yield each run of one action as text, with its length."""
    for action, run in groupby(actions):
        length = sum(1 for _ in run)
        yield action + f"*{length}" * (length > 1), length
