"""The course's level files: four lines of numbers, and a map."""

import re
from typing import Any

from pywumpus.core.document import Document, Place
from pywumpus.core.errors import InputError, quote
from pywumpus.core.yaml_io import Block

# Each line of the header: what it gives, an example, and the scenario's keys for its numbers.
_HEADER = (
    ("the rows and columns", "5, 6", ("rows", "cols")),
    ("the target cost", "18.0", ("target_cost",)),
    ("the target seconds for uniform-cost search and A*", "0.5, 0.2", ("target_seconds",) * 2),
    ("the target nodes for uniform-cost search and A*", "2000, 1500", ("target_nodes",) * 2),
)
_NUMBER = re.compile(r"\+?(\d++\.?\d*+|\.\d+)([eE][-+]?\d+)?")
_MAP_LINE = re.compile(r"^[ \t]*/..\\_", re.MULTILINE)
_YAML_MAP = re.compile(r"^map *:", re.MULTILINE | re.IGNORECASE)


def read_course_level(text: str, source: str) -> Document | None:
    """Return a level file as a scenario, or None if `text` is not one."""
    lines = text.split("\n")
    filled = [(n, line.strip()) for n, line in enumerate(lines, 1) if line.strip()]
    header = [(n, line) for n, line in filled if not line.startswith("#")][: len(_HEADER)]
    has_header = [len(_numbers(line)) for _, line in header] == [len(k) for *_, k in _HEADER]
    if not has_header and (not _MAP_LINE.search(text) or _YAML_MAP.search(text)):
        return None
    data: dict[str, Any] = {"game": "beebot"}
    places: dict[Place, int] = {}
    for (number, line), (meaning, example, keys) in zip(header, _HEADER, strict=False):
        values = _numbers(line)
        if len(values) != len(keys):
            cause = f"this line should give {meaning}, not {quote(line)}"
            raise InputError(cause, f"Write it as in '{example}'.", source=source, line=number)
        is_pair = len(set(keys)) < len(keys)
        data |= {keys[0]: values} if is_pair else dict(zip(keys, values, strict=True))
        places |= {(key,): number for key in keys}
    last = header[-1][0] if header else 0
    return Document(
        data | {"map": Block("\n".join(lines[last:]))}, source, places | {("map",): last}
    )


def _numbers(line: str) -> list[str]:
    words = [word.strip() for word in line.split(",")]
    return words if all(map(_NUMBER.fullmatch, words)) else []
