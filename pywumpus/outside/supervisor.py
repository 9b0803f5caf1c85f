"""Runs a command under a memory limit, and ends all its processes when its owner ends.

    python supervisor.py OWNER_PID BYTES COMMAND...

An owner that is killed cannot clean up, so this process watches for that. It imports nothing of
the package, to start quickly.
"""

import os
import resource
import signal
import sys
from contextlib import suppress

_WATCH_SECONDS = 0.2
_CANNOT_RUN = 127
_SIGNALLED = 128  # Plus the signal's number, as a shell reports it.


def main(owner: int, memory: int, command: list[str]) -> int:
    """Run the command in a process group of its own, and return its exit status."""
    # This limits data and not address space, of which Java reserves far more than it uses.
    for limit, most in ((resource.RLIMIT_DATA, memory), (resource.RLIMIT_CORE, 0)):
        with suppress(ValueError, OSError):  # A lower limit is in force already.
            resource.setrlimit(limit, (most, most))
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])  # Until there is a child to end.
    try:
        child = os.posix_spawnp(
            command[0], command, os.environ, setpgroup=0, setsigmask=(), setsigdef=[signal.SIGPIPE]
        )
    except OSError as error:
        print(f"{command[0]} cannot be run: {error.strerror}", file=sys.stderr)
        return _CANNOT_RUN

    def end_group(*_: object) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child, signal.SIGKILL)

    def watch(*_: object) -> None:
        if os.getppid() != owner:
            end_group()

    signal.signal(signal.SIGTERM, end_group)
    signal.signal(signal.SIGALRM, watch)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    signal.setitimer(signal.ITIMER_REAL, _WATCH_SECONDS, _WATCH_SECONDS)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    signal.setitimer(signal.ITIMER_REAL, 0)
    end_group()
    return status if status >= 0 else _SIGNALLED - status


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]))
