"""JSON objects, and JSON Lines as traces and the protocols use them."""

import json
from collections.abc import Iterator
from typing import IO, Any

from pywumpus.core.errors import InputError, quote
from pywumpus.core.io.keys import read_keys, repeated_key
from pywumpus.core.limits import MAX_DEPTH

_TOO_DEEP = f"values are nested more than {MAX_DEPTH} deep"


def parse_object(text: str, keeps_case: bool = False) -> dict[str, Any]:
    """Return the object in `text`, with our own keys in lower case unless it `keeps_case`."""
    keys: set[str] = set()

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key, item in pairs:
            if key in mapping:
                raise repeated_key(key)
            mapping[key] = item
        keys.update(mapping)
        return mapping

    try:
        value = json.loads(text, object_pairs_hook=without_repeats)
    except RecursionError:
        raise InputError(_TOO_DEEP) from None
    except ValueError as error:
        line = getattr(error, "lineno", 1)
        shown = text.split("\n", line)[line - 1].strip()
        raise InputError(f"{quote(shown)} is not valid JSON", line=line) from None
    if not isinstance(value, dict):
        raise InputError(f"{quote(text.strip())} is not a JSON object")
    if text.count("[") + text.count("{") > MAX_DEPTH and _is_too_deep(value):
        raise InputError(_TOO_DEEP)
    all_keys = "".join(keys)
    if keeps_case or all_keys == all_keys.lower():  # The usual case needs no second pass.
        return value
    return dict(read_keys(value))


def request_lines(stream: IO[bytes], longest: int) -> Iterator[str | None]:
    """Yield each line that is not blank, or None for one of over `longest` bytes."""
    while data := stream.readline(longest + 1):
        if len(data.removesuffix(b"\n")) > longest:
            while data and not data.endswith(b"\n"):
                data = stream.readline(longest)
            yield None
        elif (line := data.decode(errors="replace").removeprefix("\ufeff")).strip():
            yield line


def _is_too_deep(value: object) -> bool:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        inner = (
            each.values() if isinstance(each, dict) else each
            for each in level
            if isinstance(each, dict | list)
        )
        level = [item for items in inner for item in items]
    return bool(level)
