"""The process that grounds users' rules, within limits of time, size and memory.

Nothing can interrupt clingo while it grounds, but a process can be ended. One process serves many
groundings, because a game under added rules needs one at every step. It enforces the limits itself,
from a second thread, so they work in the same way on every operating system.
"""

import atexit
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO, NamedTuple, cast

from pywumpus.core.errors import InputError, PywumpusError
from pywumpus.core.limits import MIB

SECONDS = 20  # Of CPU.
MOST_BYTES = 32 * MIB  # Of ground program, which is about a million rules.
MOST_MEMORY = 1024 * MIB
ALL_MESSAGES = 2**31 - 1  # Unless it is given such a limit, clingo reports only the first 20.

_FACTS_PER_ALLOWANCE = 10_000  # A long history gets the limits once more for so many facts.
_POLL_SECONDS = 0.05
_RESTART_SECONDS = 1  # clingo never frees its symbols, so a longer job is its process's last.

# The exit statuses by which the process says which limit was passed.
_TOO_SLOW, _TOO_LARGE, _TOO_MUCH_MEMORY = 71, 72, 73

_CHILD = """
import signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C, the parent ends this process.
sys.path[:] = sys.argv[1:]
from pywumpus.logic.grounder import serve
serve()
"""


class Runaway(InputError):
    """A grounding has passed a limit."""


class GrounderFailed(PywumpusError):
    """The grounding process stopped for another reason than a limit."""


class Grounded(NamedTuple):
    """The outcome of a grounding."""

    aspif: Path  # The ground program, in clingo's intermediate format.
    errors: list[str]  # clingo's messages. If there is an error, there is no program.
    remarks: list[str]  # Its warnings and infos, once for each place in the rules.


class _Job(NamedTuple):
    """Some texts to ground, the file to write, and the limits."""

    texts: Sequence[str]
    aspif: Path
    seconds: int
    most_bytes: int
    most_memory: int


@contextmanager
def grounded(texts: Sequence[str], facts: int, blamed: str) -> Iterator[Grounded]:
    """Ground some texts that hold so many facts. A `Runaway` names the `blamed` files."""
    allowances = 1 + facts // _FACTS_PER_ALLOWANCE
    with tempfile.TemporaryDirectory() as folder:
        aspif = Path(folder) / "ground.aspif"
        limits = (allowances * limit for limit in (SECONDS, MOST_BYTES, MOST_MEMORY))
        errors, remarks = _GROUNDER.run(_Job(texts, aspif, *limits), blamed)
        yield Grounded(aspif, errors, remarks)


class _Grounder:
    """The parent's side. It starts the process when that is first needed."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def run(self, job: _Job, blamed: str) -> tuple[list[str], list[str]]:
        """Return clingo's errors and remarks."""
        with self._lock:
            process, began = self._start(), time.monotonic()
            try:
                requests = cast(IO[bytes], process.stdin)
                pickle.dump(job, requests)
                requests.flush()
                errors, remarks = pickle.load(cast(IO[bytes], process.stdout))
            except (EOFError, OSError):
                raise _failure(process, job, blamed) from None
            except BaseException:  # Such as Ctrl-C.
                self.stop()
                raise
            if time.monotonic() - began > _RESTART_SECONDS:
                self.stop()
            return errors, remarks

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()

    def _start(self) -> "subprocess.Popen[bytes]":
        if self._process is None or self._process.poll() is not None:
            self.stop()
            command = [sys.executable, "-P", "-c", _CHILD, *map(str, sys.path)]
            pipe = subprocess.PIPE
            try:
                self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe)
            except OSError as error:
                raise GrounderFailed(f"clingo's process could not start: {error}") from None
        return self._process


_GROUNDER = _Grounder()
atexit.register(_GROUNDER.stop)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_GROUNDER.forget)  # A fork must not share the pipes.


def _failure(process: "subprocess.Popen[bytes]", job: _Job, blamed: str) -> PywumpusError:
    """Say why the process has ended. Only a passed limit is the fault of the rules."""
    printed = cast(IO[bytes], process.stderr).read().decode(errors="replace").strip()
    status = process.wait()
    passed = {
        _TOO_SLOW: f"{job.seconds} s",
        _TOO_LARGE: f"{job.most_bytes // MIB} MiB of rules",
        _TOO_MUCH_MEMORY: f"{job.most_memory // MIB} MiB of memory",
    }
    if status in passed:
        remedy = "Look for a rule that never stops, or use a smaller board."
        return Runaway(f"grounding takes over {passed[status]}", remedy, source=blamed)
    why = printed.rpartition("\n")[2] or f"it ended with status {status}"
    return GrounderFailed(f"clingo's process stopped while it grounded {blamed}: {why}")


def serve() -> None:
    """Be the child: ground one job after another, until the parent is gone."""
    jobs: SimpleQueue[_Job] = SimpleQueue()

    def read_jobs() -> None:
        # It reads a copy of the pipe, since Python cannot exit while a thread holds sys.stdin.
        with suppress(EOFError, pickle.UnpicklingError), os.fdopen(os.dup(0), "rb") as requests:
            while True:
                jobs.put(pickle.load(requests))
        os._exit(0)

    threading.Thread(target=read_jobs, daemon=True).start()
    while True:
        job, is_done = jobs.get(), threading.Event()
        threading.Thread(target=_enforce_limits, args=(job, is_done), daemon=True).start()
        messages = _ground(job)
        is_done.set()
        if job.aspif.stat().st_size > job.most_bytes:
            os._exit(_TOO_LARGE)
        pickle.dump(messages, sys.stdout.buffer)
        sys.stdout.buffer.flush()


def _ground(job: _Job) -> tuple[list[str], list[str]]:
    import clingo

    errors: list[str] = []
    remarks: dict[str, str] = {}

    def log(code: clingo.MessageCode, message: str) -> None:
        if code == clingo.MessageCode.RuntimeError:
            errors.append(message)
        else:  # The first line gives the place and the kind of remark.
            remarks.setdefault(message.partition("\n")[0], message)

    control = clingo.Control(logger=log, message_limit=ALL_MESSAGES)
    control.register_backend(clingo.BackendType.Aspif, str(job.aspif), replace=True)
    try:
        for text in job.texts:
            control.add(text)
        control.ground()
        control.solve()  # Nothing is solved, but this completes the file.
    except MemoryError:
        os._exit(_TOO_MUCH_MEMORY)
    except RuntimeError as error:
        errors.append(str(error))
    if not errors and not job.aspif.read_bytes().rstrip().endswith(b"\n0"):
        raise OSError(f"could not write all of {job.aspif}; the disk may be full")
    return errors, list(remarks.values())


def _enforce_limits(job: _Job, is_done: threading.Event) -> None:
    began = time.process_time()
    while not is_done.wait(_POLL_SECONDS):
        import psutil  # Slow to import, and most jobs are done by now.

        if time.process_time() - began > job.seconds:
            os._exit(_TOO_SLOW)
        if psutil.Process().memory_info().rss > job.most_memory:
            os._exit(_TOO_MUCH_MEMORY)
        with suppress(FileNotFoundError):
            if job.aspif.stat().st_size > job.most_bytes:
                os._exit(_TOO_LARGE)
