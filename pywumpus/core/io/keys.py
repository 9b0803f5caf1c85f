"""The letter case of keys, in YAML and JSON alike.

Our own keys may be written in any case, and are read in lower case. But where the keys are names
from a user's cave file, such as `nearPit`, they stay as they are written.
"""

from typing import Any

from pywumpus.core.errors import InputError, quote
from pywumpus.core.io.document import Place

_BY_KIND = ("at", "counts", "possible", "certain")


def read_key(written: str, place: Place) -> str:
    """Return a key of the mapping at `place`."""
    return written if _holds_names(place) else written.lower()


def _holds_names(place: Place) -> bool:
    match place:
        case ("percept",) | ("start",) | ("steps", int(), str()):  # A percept, by indicator.
            return True
    keys = [part for part in place if isinstance(part, str)]  # A sweep lists several `counts`.
    return bool(keys) and keys[-1] in _BY_KIND


def read_keys(value: Any, place: Place = ()) -> Any:
    """Return parsed JSON with each of its keys read by `read_key`."""
    if isinstance(value, list):
        return [read_keys(item, (*place, index)) for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    mapping = {}
    for written, item in value.items():
        key = read_key(written, place)
        if key in mapping:
            raise repeated_key(key)
        mapping[key] = read_keys(item, (*place, key))
    return mapping


def in_lower_case(value: Any) -> Any:
    """Return a value with all its keys in lower case, a user's names included."""
    if isinstance(value, dict):
        return {str(key).lower(): in_lower_case(item) for key, item in value.items()}
    return list(map(in_lower_case, value)) if isinstance(value, list) else value


def repeated_key(key: str) -> InputError:
    return InputError(f"key {quote(key)} is given twice", "Keep one of the two.")
