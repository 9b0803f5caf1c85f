"""Grounding rules that nobody has vouched for, in a process of its own and within limits.

Nothing can interrupt clingo's grounder, but a process can be ended.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from pywumpus.core.errors import InputError
from pywumpus.core.facts import Atom, format_facts
from pywumpus.core.limits import MIB
from pywumpus.core.solver import Rule, Source, clingo_error, is_undefined, numbered

SECONDS = 20  # Of CPU.
MOST_BYTES = 32 * MIB  # Of ground program, which is about a million rules.
MOST_MEMORY = 1024 * MIB

_GROUNDER = """
import sys
if sys.platform != "win32":
    import resource, signal
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # Python ignores it, and clingo would go on.
    for kind, most in zip(("CORE", "CPU", "FSIZE", "DATA"), [0, *map(int, sys.argv[1:])]):
        limit = getattr(resource, "RLIMIT_" + kind)
        if not 0 <= resource.getrlimit(limit)[1] < most:
            resource.setrlimit(limit, (most, most))
import clingo
sys.exit(clingo.clingo_main(clingo.Application(), ["--mode=gringo", "--fast-exit"]))
"""
_PATIENCE = 10  # How many times longer it may take by the clock.


class Runaway(InputError):
    """A grounding has passed a limit."""


class Ground(NamedTuple):
    """A ground program. Atoms are numbered from 1, and a negative literal is `not` that atom."""

    rules: list[Rule]
    shown: dict[str, int]  # For each term that may be shown, as clingo prints it, an atom.
    atoms: int  # How many numbers there are. The last is in no rule, and so is false.


def ground_apart(sources: Sequence[Source], facts: Iterable[Atom]) -> Ground:
    """Ground some rules, or raise `InputError` with clingo's message or the limits."""
    text = numbered(sources) + format_facts(facts)
    limits = map(str, (SECONDS, MOST_BYTES, MOST_MEMORY))
    with tempfile.TemporaryFile() as output:
        try:
            done = subprocess.run(
                [sys.executable, "-P", "-c", _GROUNDER, *limits],
                env=os.environ | {"PYTHONUNBUFFERED": ""},  # It would slow the output down.
                input=text.encode(),
                stdout=output,
                stderr=subprocess.PIPE,
                timeout=_PATIENCE * SECONDS,
            )
            messages, has_failed = done.stderr.decode(errors="replace"), done.returncode != 0
        except subprocess.TimeoutExpired:
            messages, has_failed = "", True
        for message in messages.replace("\r", "").split("\n\n"):
            if ": error: " in message or is_undefined(message, sources):
                raise clingo_error(message, sources)
        if has_failed or output.tell() >= MOST_BYTES:
            sizes = f"{MOST_BYTES // MIB} MiB of rules or {MOST_MEMORY // MIB} MiB of memory"
            names = ", ".join(source.name for source in sources if not source.is_verified)
            remedy = "Look for a rule that never stops, or use a smaller board."
            raise Runaway(f"grounding takes over {SECONDS} s, {sizes}", remedy, source=names)
        output.seek(0)
        return _read_aspif(output)


def _read_aspif(lines: Iterable[bytes]) -> Ground:
    """Read clingo's intermediate format, as far as rules, shown terms and externals go."""
    rules: list[Rule] = []
    conditions: dict[str, list[list[int]]] = {}
    for line in lines:
        kind, _, rest = line.partition(b" ")
        if kind == b"1":
            rules += _read_rule(list(map(int, rest.split())))
        elif kind == b"4":
            length, _, rest = rest.partition(b" ")
            term, literals = rest[: int(length)].decode(), rest[int(length) :].split()[1:]
            conditions.setdefault(term, []).append(list(map(int, literals)))
        elif kind == b"5" and (value := int(rest.split()[1])) < 2:  # Free or true.
            rules.append(Rule(not value, (int(rest.split()[0]),), (), 0))
    used = [abs(n) for each in conditions.values() for literals in each for n in literals]
    used += [abs(n) for rule in rules for n in (*rule.head, *(n for n, _ in rule.body))]
    fresh, shown = count(max(used, default=0) + 1), {}
    for term, each in conditions.items():
        if len(each) == len(each[0]) == 1 and each[0][0] > 0:
            shown[term] = each[0][0]
        else:
            shown[term] = next(fresh)
            rules += [Rule.of([shown[term]], literals) for literals in each]
    return Ground(rules, shown, next(fresh) + 1)


def _read_rule(numbers: list[int]) -> Iterator[Rule]:
    is_choice, size = bool(numbers[0]), numbers[1]
    head, (is_weighted, *rest) = numbers[2 : 2 + size], numbers[2 + size :]
    body = tuple(
        zip(rest[2::2], rest[3::2], strict=True) if is_weighted else ((n, 1) for n in rest[1:])
    )
    # The atoms of one choice have nothing to do with each other.
    for atoms in ((atom,) for atom in head) if is_choice else [tuple(head)]:
        yield Rule(is_choice, atoms, body, rest[0])
