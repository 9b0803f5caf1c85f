"""Running a search in a process of its own.

clingo heeds neither the clock nor Ctrl-C while it grounds or prepares, but a process can be ended.
`multiprocessing` would run the user's script again, and refuses to start under a Dask worker.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any, TypeVar, cast

from pywumpus.core.errors import CheckFailed

T = TypeVar("T")

_POLL_SECONDS = 0.05
_NEWS, _DONE, _FAILED = range(3)

_CHILD = """
import signal, sys
signal.signal(signal.SIGINT, signal.SIG_IGN)  # What Ctrl-C does is for the owner to say.
sys.path[:] = sys.argv[1:]
from pywumpus.core.processes import serve
serve()
"""


def run_apart(
    job: Callable[[Callable[[T], None]], None],
    hear: Callable[[T], None],
    goes_on: Callable[[], bool],
) -> None:
    """Do `job(hear)`, but stop it as soon as `goes_on()` is false, or anything is raised.

    The job and what it tells must pickle. Starting it takes a tenth of a second or so.
    """
    request = pickle.dumps(job)
    messages: SimpleQueue[tuple[int, Any]] = SimpleQueue()
    child = subprocess.Popen(
        [sys.executable, "-P", "-c", _CHILD, *map(str, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    try:
        threading.Thread(target=_relay, args=(child, request, messages), daemon=True).start()
        while goes_on():
            try:
                kind, value = messages.get(timeout=_POLL_SECONDS)
            except Empty:
                continue
            if kind == _DONE:
                return
            if kind == _FAILED:
                raise value
            hear(value)
    finally:
        child.kill()
        child.wait()


def _relay(
    child: "subprocess.Popen[bytes]", request: bytes, messages: SimpleQueue[tuple[int, Any]]
) -> None:
    """Pipes block, so a thread sees to them until the child has ended."""
    inward, outward = cast(IO[bytes], child.stdin), cast(IO[bytes], child.stdout)
    with suppress(EOFError, OSError, pickle.UnpicklingError), inward, outward:
        inward.write(request)
        inward.flush()
        while True:
            messages.put(pickle.load(outward))
    cause = f"the process of the search ended with status {child.wait()}"
    messages.put((_FAILED, CheckFailed(cause, "It may have run out of memory.")))


def serve() -> None:
    """Be the child: read a job, and do it."""

    def send(kind: int, value: object = None) -> None:
        sys.stdout.buffer.write(pickle.dumps((kind, value)))
        sys.stdout.buffer.flush()

    def end_with_owner() -> None:  # An owner that is killed cannot end us, but its pipe closes.
        os.read(sys.stdin.fileno(), 1)
        os._exit(1)

    job = pickle.load(sys.stdin.buffer)
    threading.Thread(target=end_with_owner, daemon=True).start()
    try:
        job(lambda news: send(_NEWS, news))
    except MemoryError:
        raise
    except Exception as error:
        send(_FAILED, error)
    else:
        send(_DONE)
