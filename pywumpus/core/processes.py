"""Child processes that run our own code: a single worker that can be killed, and a pool.

clingo heeds neither the clock nor Ctrl-C while it grounds, so long jobs go to a `Worker`. It does
not use `multiprocessing`, which would run the user's script again, and which refuses to start under
a Dask worker. A `Pool` spreads games and submissions over the machine's cores.

Both kinds of process leave Ctrl-C to their parent, and end when it ends. An outside agent's code
runs in neither: `outside/agent.py` starts it.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, TYPE_CHECKING, Any, TypeVar, cast

from pywumpus.core.errors import CheckFailed, InputWarning

if TYPE_CHECKING:
    from concurrent.futures import Future

P = TypeVar("P")  # A report of progress.
R = TypeVar("R")  # A result.

_POLL_SECONDS = 0.05
_WATCH_SECONDS = 0.2
_PROGRESS, _DONE, _FAILED = range(3)  # The kinds of message that a worker sends.


def python_command(module: str, function: str, *options: str) -> list[str]:
    """Return a command that calls a function in a new Python, which has our import path.

    `options` are the interpreter's. Words added to the command become the function's arguments.
    """
    path = [str(Path(entry).absolute()) for entry in sys.path]
    code = f"import sys; sys.path[:] = {path!a}; from {module} import {function}; "
    return [sys.executable, *options, "-P", "-c", f"{code}{function}(*sys.argv[1:])"]


# A single worker.


class WorkerDied(Exception):
    """A worker ended in the middle of a job."""

    def __init__(self, status: int, printed: str) -> None:
        super().__init__(status, printed)
        self.status = status
        self.printed = printed  # On standard error, if that was kept.


class Worker:
    """A process that does one job after another. Starting it takes about a tenth of a second."""

    def __init__(self, keeps_stderr: bool = False) -> None:
        self._process = subprocess.Popen(
            python_command(__name__, "serve"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if keeps_stderr else subprocess.DEVNULL,
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(
        self,
        job: Callable[[Callable[[P], None]], R],
        on_progress: Callable[[P], None] = lambda _: None,
    ) -> R:
        """Call `job(on_progress)` in the worker, and return or raise whatever it does.

        The job, its reports of progress and its result must pickle.
        """
        request = pickle.dumps(job)
        with suppress(OSError):  # If the worker has died, reading from it will say how.
            _send(cast(IO[bytes], self._process.stdin), request)
        kind, value = self._receive()
        while kind == _PROGRESS:
            on_progress(value)
            kind, value = self._receive()
        if kind == _FAILED:
            raise value
        return cast(R, value)

    def kill(self) -> None:
        """End the process, so that a `run` in another thread raises `WorkerDied`."""
        self._process.kill()

    def close(self) -> None:
        """End the process, wait for it, and close its pipes."""
        with suppress(OSError), self._process:
            self.kill()

    def _receive(self) -> Any:
        try:
            return pickle.load(cast(IO[bytes], self._process.stdout))
        except (EOFError, OSError, pickle.UnpicklingError):
            printed = self._process.communicate()[1] or b""
            raise WorkerDied(self._process.returncode, printed.decode(errors="replace")) from None


def run_apart(
    job: Callable[[Callable[[P], None]], None],
    on_progress: Callable[[P], None],
    goes_on: Callable[[], bool],
) -> None:
    """Call `job(on_progress)` in a new worker. Kill it once `goes_on()` is false or raises."""
    worker = Worker()
    messages: SimpleQueue[tuple[int, Any]] = SimpleQueue()

    def relay() -> None:  # Waiting for the worker blocks, so a thread does it.
        try:
            worker.run(job, lambda report: messages.put((_PROGRESS, report)))
        except WorkerDied as death:
            cause = f"the process of the search ended with status {death.status}"
            messages.put((_FAILED, CheckFailed(cause, "It may have run out of memory.")))
        except Exception as error:
            messages.put((_FAILED, error))
        else:
            messages.put((_DONE, None))

    thread = threading.Thread(target=relay, daemon=True)
    thread.start()
    try:
        while goes_on():
            try:
                kind, value = messages.get(timeout=_POLL_SECONDS)
            except Empty:
                continue
            if kind == _DONE:
                return
            if kind == _FAILED:
                raise value
            on_progress(value)
    finally:
        worker.kill()
        thread.join()
        worker.close()


def serve() -> None:
    """Do the jobs that arrive on standard input. This is a `Worker`'s main function."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests: SimpleQueue[bytes] = SimpleQueue()
    replies = sys.stdout.buffer

    def read_requests() -> None:
        # This reads a copy of the pipe, since Python cannot exit while a thread holds sys.stdin.
        with suppress(EOFError, pickle.UnpicklingError), os.fdopen(os.dup(0), "rb") as pipe:
            while True:
                requests.put(pickle.load(pipe))
        os._exit(1)  # The pipe closes when the parent ends, even if the parent is killed.

    threading.Thread(target=read_requests, daemon=True).start()
    while True:
        job = pickle.loads(requests.get())
        try:
            result = job(lambda report: _send(replies, (_PROGRESS, report)))
        except MemoryError:
            raise
        except Exception as error:
            _send(replies, (_FAILED, error))
        else:
            _send(replies, (_DONE, result))


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


# A pool of workers.


class Pool:
    """Processes that work side by side: `jobs` of them, or one for each core, up to `most`."""

    def __init__(self, jobs: int | None, most: int = sys.maxsize) -> None:
        import loky  # It is slow to import, and a single worker does without it.

        self.size: int = min(jobs or loky.cpu_count(), most)
        _start_resource_trackers()
        self._executor = loky.ProcessPoolExecutor(
            self.size, initializer=_prepare_pool_process, initargs=(os.getpid(),)
        )

    def submit(self, function: Callable[..., R], *arguments: object) -> "Future[R]":
        """Queue a call. Raises `BrokenExecutor` if one of the processes has been killed."""
        with _interrupt_blocked():  # The first call starts the processes.
            return cast("Future[R]", self._executor.submit(function, *arguments))

    def close(self) -> None:
        """Kill the processes, and abandon whatever they were doing."""
        self._executor.shutdown(kill_workers=True)


def _start_resource_trackers() -> None:
    """Start the processes that clean up after a killed parent, with their warnings turned off."""
    from multiprocessing import resource_tracker

    from loky.backend import resource_tracker as loky_tracker

    if os.name == "posix":
        sys.warnoptions.append("ignore:resource_tracker")  # A new Python inherits these options.
        try:
            resource_tracker.ensure_running()  # Starting it later would unblock Ctrl-C.
            loky_tracker.ensure_running()
        finally:
            sys.warnoptions.pop()


@contextmanager
def _interrupt_blocked() -> Iterator[None]:
    """Put off Ctrl-C. A new process inherits that, so it is not interrupted while Python loads."""
    if os.name != "posix":
        yield
        return
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _prepare_pool_process(parent: int) -> None:
    """Make a process of the pool ignore Ctrl-C, and end when its parent is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore", InputWarning)  # The parent reads the same files, and warns.
    if os.name == "posix":  # Elsewhere, a launcher may stand between the two processes.
        threading.Thread(target=watch, daemon=True).start()
