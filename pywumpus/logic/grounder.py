"""Grounding users' rules in a worker process, within limits of time, size and memory.

One worker serves many groundings, because a game under added rules needs one at every step. It
enforces the limits itself, from a second thread, so they work alike on every operating system.
"""

import atexit
import os
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pywumpus.core.errors import InputError, PywumpusError
from pywumpus.core.limits import MIB
from pywumpus.core.processes import Worker, WorkerDied

SECONDS = 20  # Of CPU.
MOST_BYTES = 32 * MIB  # Of ground program, which is about a million rules.
MOST_MEMORY = 1024 * MIB
ALL_MESSAGES = 2**31 - 1  # Unless it is given such a limit, clingo reports only the first 20.

_FACTS_PER_ALLOWANCE = 10_000  # Each further 10,000 facts add the limits once more.
_POLL_SECONDS = 0.05
_RESTART_SECONDS = 1  # clingo never frees its symbols, so a longer job ends its worker.

# The exit statuses by which the process says which limit was passed.
_TOO_SLOW, _TOO_LARGE, _TOO_MUCH_MEMORY = 71, 72, 73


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
    """Ground some texts, and yield the outcome. A `Runaway` names the `blamed` files.

    The limits grow with `facts`, the number of facts in the texts.
    """
    allowances = 1 + facts // _FACTS_PER_ALLOWANCE
    with tempfile.TemporaryDirectory() as folder:
        aspif = Path(folder) / "ground.aspif"
        limits = (allowances * limit for limit in (SECONDS, MOST_BYTES, MOST_MEMORY))
        errors, remarks = _GROUNDER.run(_Job(texts, aspif, *limits), blamed)
        yield Grounded(aspif, errors, remarks)


class _Grounder:
    """The parent's side. It starts the worker when that is first needed."""

    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        """Let go of the worker, without ending it."""
        self._worker: Worker | None = None
        self._lock = threading.Lock()

    def run(self, job: _Job, blamed: str) -> tuple[list[str], list[str]]:
        """Return clingo's errors and remarks."""
        with self._lock:
            worker = self._start()
            began = time.monotonic()
            try:
                messages = worker.run(partial(_ground_within_limits, job))
            except WorkerDied as death:
                raise _failure(death, job, blamed) from None
            except BaseException:  # Such as Ctrl-C.
                self.stop()
                raise
            if time.monotonic() - began > _RESTART_SECONDS:
                self.stop()
            return messages

    def stop(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None

    def _start(self) -> Worker:
        if self._worker is None or not self._worker.is_alive:
            self.stop()
            try:
                self._worker = Worker(keeps_stderr=True)
            except OSError as error:
                raise GrounderFailed(f"clingo's process could not start: {error}") from None
        return self._worker


_GROUNDER = _Grounder()
atexit.register(_GROUNDER.stop)
if sys.platform != "win32":
    os.register_at_fork(after_in_child=_GROUNDER.forget)  # A fork must not share the pipes.


def _failure(death: WorkerDied, job: _Job, blamed: str) -> PywumpusError:
    """Return the error that says why the worker died. Only a passed limit is the rules' fault."""
    limits = {
        _TOO_SLOW: f"{job.seconds} s",
        _TOO_LARGE: f"{job.most_bytes // MIB} MiB of rules",
        _TOO_MUCH_MEMORY: f"{job.most_memory // MIB} MiB of memory",
    }
    if death.status in limits:
        remedy = "Look for a rule that never stops, or use a smaller board."
        return Runaway(f"grounding takes over {limits[death.status]}", remedy, source=blamed)
    why = death.printed.strip().rpartition("\n")[2] or f"it ended with status {death.status}"
    return GrounderFailed(f"clingo's process stopped while it grounded {blamed}: {why}")


# The worker's side.


def _ground_within_limits(job: _Job, _on_progress: object) -> tuple[list[str], list[str]]:
    """Return clingo's errors and remarks, or exit with the status of a limit that is passed."""
    is_done = threading.Event()
    threading.Thread(target=_enforce_limits, args=(job, is_done), daemon=True).start()
    try:
        messages = _ground(job)
    except Exception as error:  # `_failure` reports this line.
        sys.exit(f"{type(error).__name__}: {error}")
    is_done.set()
    if job.aspif.stat().st_size > job.most_bytes:
        os._exit(_TOO_LARGE)
    return messages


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
