"""The `expect` key, which makes a test of a scenario or a history.

`differences` compares it with what was found. `with_values` and `with_expect` rewrite it in the
file's text, for `check --update`.
"""

import json
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import yaml

from pywumpus.core.documents import Document, Place, read_key
from pywumpus.core.errors import InputError, unknown
from pywumpus.engine.scenario import EXPECT

_IN_ORDER = ("actions", "try_scores")
_ROUND_CELL = re.compile(r"(?:^|\[|, )\(-?\d+, ?-?\d+\)")
_COMMENT = re.compile(r"(?:^|\s)#")
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Mismatch(NamedTuple):
    """A value that is not as expected."""

    place: Place  # From `expect` down.
    expected: Any
    found: Any

    def __str__(self) -> str:
        place, expected, found = self
        key = ".".join(map(str, place[1:]))
        if _is_collection(key, found) and isinstance(expected, list):
            missing, extra = _unpaired(expected, found)
            parts = []
            if missing:
                parts.append(f"expected only: {_written(missing)}")
            if extra:
                parts.append(f"found only: {_written(extra)}")
            return f"{key}: {'; '.join(parts)}"
        return f"{key}: expected {_written(expected)}, found {_written(found)}"


def differences(document: Document, found: Mapping[str, Any]) -> list[Mismatch]:
    """Compare the `expect` of a document with what `--json` gives. It may name only some keys."""

    def within(place: Place, expected: Any, value: Any) -> Iterator[Mismatch]:
        if isinstance(value, list) and _ROUND_CELL.search(_written(expected)):
            raise document.error(place, "a cell has round brackets", "Write it as [1, 2].")
        if not (expected and isinstance(expected, dict) and isinstance(value, dict)):
            if not _agree(expected, value, is_ordered=place[-1] in _IN_ORDER):
                yield Mismatch(place, expected, value)
            return
        for key in expected:
            match = _matching_key(key, value)
            if match is None:
                error = unknown("key", key, list(value))
                raise document.error((*place, key), error.cause, error.remedy)
            yield from within((*place, key), expected[key], value[match])

    expected = document.data.get(EXPECT)
    return list(within((EXPECT,), expected, json.loads(json.dumps(found)))) if expected else []


def _matching_key(key: str, found: Mapping[str, Any]) -> str | None:
    """Return the key of `found` that `key` means, ignoring letter case unless that is ambiguous."""
    if key in found:
        return key
    matches = [each for each in found if each.lower() == key.lower()]
    return matches[0] if len(matches) == 1 else None


def _agree(expected: Any, found: Any, is_ordered: bool = False) -> bool:
    """Tell whether two values agree. Expected text is read as the type of the value found."""
    if isinstance(found, dict):
        if not isinstance(expected, dict):
            return False
        pairs = ((inner, _matching_key(key, found)) for key, inner in expected.items())
        return all(match is not None and _agree(inner, found[match]) for inner, match in pairs)
    if isinstance(found, list):
        if not isinstance(expected, list) or len(expected) != len(found):
            return False
        if is_ordered or not _is_collection("", found):
            return all(map(_agree, expected, found))
        return _unpaired(expected, found) == ([], [])
    if found is None or not isinstance(expected, str):
        return expected is found
    if isinstance(found, bool):
        return _TRUTHS.get(expected.lower()) is found
    if isinstance(found, str):
        return expected.lower().split() == found.lower().split()
    with suppress(ValueError):
        return math.isclose(float(expected), found, rel_tol=1e-9)
    return False


def _is_collection(key: str, found: Any) -> bool:
    """Tell whether a value is a list whose order does not matter: cells, but not one cell."""
    is_list = isinstance(found, list) and key not in _IN_ORDER
    return is_list and not any(isinstance(item, int | float) for item in found)


def _unpaired(expected: Sequence[Any], found: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    """Return the items that are only expected, and those that are only found."""
    missing = []
    left = list(found)
    for item in expected:
        match = next((n for n, other in enumerate(left) if _agree(item, other)), None)
        if match is None:
            missing.append(item)
        else:
            del left[match]
    return missing, left


def _written(value: Any) -> str:
    """Return a value as a message shows it, without quotes around text."""
    if isinstance(value, list):
        return f"[{', '.join(map(_written, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_written(item)}" for key, item in value.items()) + "}"
    return value if isinstance(value, str) and value else json.dumps(value)


# Rewriting a file.


def with_values(text: str, changes: Sequence[Mismatch], source: str) -> str:
    """Return a file's text with the values that were found. All else stays, comments included."""
    root: Any = yaml.compose(text, yaml.BaseLoader)
    spans = []
    for change in changes:
        key = node = root
        for depth, word in enumerate(change.place):
            outer = change.place[:depth]
            key, node = next(p for p in node.value if read_key(p[0].value.strip(), outer) == word)
            if node.start_mark.index < key.end_mark.index:
                raise InputError("'expect' uses an alias", "Write its values out.", source=source)
        spans.append((key.end_mark.index, _end(node, text), _flow(change.found, root)))
    for start, end, value in sorted(spans, reverse=True):
        rest = text[end:].partition("\n")[0]
        stop = end + len(rest)
        old = text[start:end].split("\n")
        kept = []
        if len(old) > 1:  # An old line that has a comment is kept, and is commented out.
            if rest.lstrip().startswith("#"):
                old[-1] += rest
                rest = ""
            kept = [_as_comment(line) for line in old if _COMMENT.search(line)]
        text = "\n".join([f"{text[:start]}: {value}{rest}", *kept]) + text[stop:]
    return text


def _as_comment(line: str) -> str:
    return re.sub(r"^:?( *)(?:# ?)?", r"\1# ", line)


def with_expect(text: str, values: Mapping[str, Any], source: str) -> str:
    """Return the text of a file that expects nothing, with an `expect` of these values."""
    root: Any = yaml.compose(text, yaml.BaseLoader)
    if any(key.value.strip().lower() == EXPECT for key, _ in root.value):
        return with_values(text, [Mismatch((EXPECT,), None, values)], source)
    if root.flow_style:
        end = _end(root.value[-1][1], text)
        return f'{text[:end]}, "{EXPECT}": {_flow(values, root)}{text[end:]}'
    lines = [f"{EXPECT}:", *(f"  {key}: {_flow(value, root)}" for key, value in values.items())]
    indent = " " * root.start_mark.column
    end = root.end_mark.index
    before = text[:end].removesuffix("\n")
    return "".join([f"{before}\n", *(f"{indent}{line}\n" for line in lines), text[end:]])


def _end(node: Any, text: str) -> int:
    """Return where a node's text ends. PyYAML's mark for a block includes the comments after it."""
    if isinstance(node, yaml.ScalarNode) or node.flow_style:
        return len(text[: node.end_mark.index].rstrip("\n"))
    last = node.value[-1]
    return _end(last[1] if isinstance(node, yaml.MappingNode) else last, text)


def _flow(value: Any, root: Any) -> str:
    """Return a value as one line, in the style of the file whose `root` node is given."""
    value = json.loads(json.dumps(value))
    if root.flow_style:  # The file may be JSON.
        return json.dumps(value)
    return yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=math.inf)[1:-2]
