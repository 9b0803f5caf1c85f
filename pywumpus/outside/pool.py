"""Local worker processes, which leave Ctrl-C to their owner and end when it does."""

import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing import resource_tracker

import loky
from loky.backend import resource_tracker as loky_tracker

from pywumpus.core.errors import InputWarning

_WATCH_SECONDS = 0.2


def new_pool(jobs: int) -> loky.ProcessPoolExecutor:
    """Return a pool. Its first `submit` starts the workers, and belongs in `interrupt_held`."""
    _start_trackers_quietly()
    return loky.ProcessPoolExecutor(jobs, initializer=_serve, initargs=(os.getpid(),))


def _start_trackers_quietly() -> None:
    """They clear up after an owner that is killed, and would then warn of what they cleared."""
    if os.name == "posix":
        sys.warnoptions.append("ignore:resource_tracker")  # A new Python is given these.
        try:
            resource_tracker.ensure_running()  # Starting it later would let Ctrl-C through.
            loky_tracker.ensure_running()
        finally:
            sys.warnoptions.pop()


@contextmanager
def interrupt_held() -> Iterator[None]:
    """Put off Ctrl-C. A new worker inherits that, and so is spared it while Python loads."""
    if os.name != "posix":
        yield
        return
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _serve(owner: int) -> None:
    """Make a worker leave Ctrl-C to its owner, and end when that is killed."""

    def watch() -> None:
        while os.getppid() == owner:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore", InputWarning)  # The owner reads the same files, and warns.
    if os.name == "posix":  # Elsewhere, a launcher may stand between the two.
        threading.Thread(target=watch, daemon=True).start()
