"""Data from a user's file, able to say on which line each part of it stood."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Any

from pywumpus.core.errors import InputError, PywumpusError, quote

Place = tuple[str | int, ...]  # The keys and indexes that lead to a value.


@dataclass(frozen=True)
class Document:
    """A mapping, with the file and lines that it came from."""

    data: dict[str, Any]
    source: str = ""
    lines: Mapping[Place, int] = field(default_factory=dict)

    def line(self, place: Place) -> int | None:
        """Return the line of `place`, or of the nearest thing around it that has one."""
        while place and place not in self.lines:
            place = place[:-1]
        return self.lines.get(place)

    def error(self, place: Place, cause: str, remedy: str = "") -> InputError:
        return InputError(cause, remedy, source=self.source, line=self.line(place))

    @contextmanager
    def blaming(self, *place: str | int) -> Iterator[None]:
        """Give any error raised in the block the file and line of `place`."""
        try:
            yield
        except PywumpusError as error:
            error.locate(self.source, self.line(place))
            raise

    def misspelling(self, key: str) -> str | None:
        """Return the key that was probably meant for `key`, which is absent."""
        written = [name for name in self.data if isinstance(name, str) and name != key]
        return next(iter(get_close_matches(key, written, n=1, cutoff=0.66)), None)

    def missing(self, key: str, remedy: str) -> InputError:
        """Return the error for a key that is needed, and blame its misspelling if there is one."""
        if written := self.misspelling(key):
            return self.error((written,), f"unknown key {quote(written)}", f"Did you mean {key!r}?")
        return self.error((), f"'{key}' is missing", remedy)

    def section(self, key: str) -> "Document":
        """Return the mapping under `key`, which may be absent, as a document of its own."""
        lines = {place[1:]: line for place, line in self.lines.items() if place[:1] == (key,)}
        return Document(self.data.get(key) or {}, self.source, lines)

    def only(self, keys: Iterable[str]) -> "Document":
        wanted = set(keys)
        return replace(self, data={k: v for k, v in self.data.items() if k in wanted})

    def without(self, keys: Iterable[str]) -> "Document":
        return self.only(self.data.keys() - set(keys))
