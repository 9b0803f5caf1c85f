"""One line of JSON Lines, as traces and the protocol use them."""

import json
from typing import Any

from pywumpus.core.errors import InputError, quote


def parse_object(line: str) -> dict[str, Any]:
    try:
        value = json.loads(line, object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError):
        raise InputError(f"{quote(line.strip())} is not valid JSON") from None
    if not isinstance(value, dict):
        raise InputError(f"{quote(line.strip())} is not a JSON object")
    return value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key, value in pairs:
        if key in mapping:
            raise InputError(f"key {quote(key)} is given twice")
        mapping[key] = value
    return mapping
