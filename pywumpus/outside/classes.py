"""Writing an agent's class to a temporary file, since one from a notebook's cell has none."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cloudpickle

from pywumpus.core.agent import Agent
from pywumpus.core.errors import InputError

_CLASS = "Pickled"


@contextmanager
def as_files(entries: Iterable[object]) -> Iterator[dict[type, str]]:
    """Yield the spec of a file for each class among `entries`, which then runs like any other."""
    with TemporaryDirectory() as folder:
        specs = {}
        for number, kind in enumerate(entry for entry in entries if isinstance(entry, type)):
            file = Path(folder, f"cell{number}.py")
            file.write_text(f"import pickle\n\n{_CLASS} = pickle.loads({_pickled(kind)!r})\n")
            specs[kind] = f"{file}:{_CLASS}"
        yield specs


def _pickled(kind: type) -> bytes:
    """Return a pickled class. Raises `InputError` if it is no agent, or cannot be pickled."""
    lacking = sorted(m for m in Agent.__abstractmethods__ if not hasattr(kind, m))
    if not lacking:
        lacking = sorted(getattr(kind, "__abstractmethods__", ()))
    if lacking:
        raise InputError(f"{kind.__name__} is not an agent", f"Give it {', '.join(lacking)}.")
    pickled = io.BytesIO()
    try:
        _Pickler(pickled).dump(kind)
    except Exception as error:  # Pickling runs the user's own code.
        cause = f"{kind.__name__} cannot be sent to a process of its own: {error}"
        raise InputError(cause, "Open files and the like in 'start', and not outside.") from None
    return pickled.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """A pickler that sends a cached function whole. cloudpickle would send only its name."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, type(cache(len))):
            function: Any = value.__wrapped__
            if function.__module__ == "__main__" or "<locals>" in function.__qualname__:
                return _cached, (function, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Callable[..., object], parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)
