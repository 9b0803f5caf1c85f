"""Solved caves, kept in the user's cache folder so that each is solved only once."""

import hashlib
import logging
import os
import pickle
from contextlib import ExitStack, suppress
from pathlib import Path

from platformdirs import user_cache_dir

from pywumpus.caves.textbook.optimal.model import Model, Problem
from pywumpus.caves.textbook.optimal.search import Search
from pywumpus.core.caches import cached
from pywumpus.core.errors import InputError
from pywumpus.core.io.text import write_bytes

CACHE_VARIABLE = "PYWUMPUS_CACHE"

_QUICK = 12  # So many rooms take a second at most.
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_PICKLE_PROTOCOL = 5  # Several versions of Python may share the folder.


@cached(4)
def solved(problem: Problem) -> Search:
    """Return a search that has been through the best play. A cache that fails costs only time."""
    from filelock import FileLock  # Slow to import.

    search, file = Search(Model(problem)), _file(problem)
    with ExitStack() as stack:
        with suppress(OSError):
            file.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(f"{file}.lock"))  # Other workers wait, and then read.
        if tables := _read_if_sound(file):
            search.table, search.bounds.table = pickle.loads(tables)
            return search
        if problem.width * problem.height > _QUICK:
            logging.getLogger(__name__).warning("solving this cave for the best play, just once")
        search.opening_value()
        tables = pickle.dumps((search.table, search.bounds.table), _PICKLE_PROTOCOL)
        with suppress(InputError):
            write_bytes(file, _checksum(file, tables) + tables)
    return search


def _read_if_sound(file: Path) -> bytes | None:
    """A damaged pickle may still load, with wrong values, so the file starts with a checksum."""
    try:
        data = file.read_bytes()
    except OSError:
        return None
    checksum, tables = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
    return tables if checksum == _checksum(file, tables) else None


def _checksum(file: Path, tables: bytes) -> bytes:
    """The name counts too, so that one cave's file cannot pass for another's."""
    return hashlib.sha256(file.name.encode() + tables).digest()


def _file(problem: Problem) -> Path:
    """The name depends on the code too, so that no other version's tables are read."""
    code = [source.read_bytes() for source in sorted(Path(__file__).parent.glob("*.py"))]
    digest = hashlib.sha256(repr((problem, code)).encode()).hexdigest()[:16]
    folder = os.environ.get(CACHE_VARIABLE) or user_cache_dir("pywumpus")
    return Path(folder, f"optimal-{problem.width}x{problem.height}-{digest}.pickle")
