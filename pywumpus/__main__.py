"""The `pywumpus` process, which ends without a traceback whatever becomes of its terminal."""

import gc
import io
import os
import sys

_INTERRUPTED = 130
_ALLOCATIONS_A_COLLECTION = 100_000  # At the usual 700, collecting is a tenth of start-up.


def main() -> None:
    gc.set_threshold(_ALLOCATIONS_A_COLLECTION)
    try:
        _prepare_streams()
        from pywumpus.cli import make_app  # Here, since Ctrl-C may come while it loads.

        make_app("".join(sys.argv[1:2]))(prog_name="pywumpus")
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except OSError as error:  # Such as a full disk under standard output.
        place = f"{error.filename}: " if error.filename else ""
        print(f"error: {place}{error.strerror or error}", file=sys.stderr)
        # What is still buffered would fail again, and noisily, as Python exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(2)
    finally:
        gc.freeze()  # Python would otherwise search every object for cycles as it exits.


def _prepare_streams() -> None:
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:  # Closed by whoever started us, as a service may.
            stream = open(os.devnull, mode, encoding="utf-8")  # noqa: PTH123, SIM115
            os.set_inheritable(stream.fileno(), True)
            setattr(sys, name, stream)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For a terminal without UTF-8.


if __name__ == "__main__":
    main()
