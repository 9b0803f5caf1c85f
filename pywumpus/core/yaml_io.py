"""YAML, read without its traps.

Every scalar stays text until a schema says what it is, so `on` is not a boolean and `010` is not
eight. Keys ignore letter case, and a repeated key is an error.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from pywumpus.core.document import Document, Place
from pywumpus.core.errors import InputError, quote

MAX_DEPTH = 20
MAX_ALIASED_VALUES = 1_000_000

_NULLS = {"", "~", "null", "Null", "NULL"}
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Block(str):
    """Text written as a `|` block: its rows are the lines that follow its key."""


def parse_yaml(text: str, source: str = "") -> Document:
    """Return the one mapping that `text` holds."""
    try:
        return _Builder(text, source).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text, source) from None
    except yaml.reader.ReaderError:
        line = next((n for n, row in enumerate(text.split("\n"), 1) if _has_control(row)), None)
        raise InputError(
            "holds a control character", "Remove it.", source=source, line=line
        ) from None


def format_yaml(data: Mapping[str, Any]) -> str:
    """Return `data` as a person would write it: maps as blocks, coordinates on one line."""
    return yaml.dump(
        dict(data), Dumper=_Dumper, sort_keys=False, default_flow_style=False, allow_unicode=True
    )


class _Builder:
    """Turns parser events into values, and notes the line of each."""

    def __init__(self, text: str, source: str) -> None:
        self._events: Iterator[yaml.Event] = yaml.parse(text, Loader=_Loader)
        self._rows = text.split("\n")
        self._source = source
        self._lines: dict[Place, int] = {}
        self._anchors: dict[str, tuple[Any, int]] = {}  # A value and its size, expanded.
        self._values = 0
        self._aliased_values = 0

    def document(self) -> Document:
        data = None
        for event in self._events:
            if not isinstance(event, yaml.NodeEvent):
                continue
            if data is None:
                self._lines[()] = _line(event)
                data = self._value(event, ())
            elif not _is_null(event):
                raise self._error(event, "a second YAML document starts here", "Keep one a file.")
        if not isinstance(data, dict):
            cause = "is empty" if data is None else "is not a set of 'key: value' lines"
            remedy = "Start it with a line such as 'game: wumpus2'."
            raise InputError(cause, remedy, source=self._source, line=self._lines.get(()))
        return Document(data, self._source, self._lines)

    def _value(self, event: yaml.NodeEvent, place: Place) -> Any:
        if len(place) > MAX_DEPTH:
            raise self._error(event, f"values are nested more than {MAX_DEPTH} deep")
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        values_before = self._values
        self._values += 1
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = self._block(event) if event.style == "|" else event.value
            value = None if _is_null(event) else value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._sequence(place)
        else:
            value = self._mapping(place)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - values_before
        return value

    def _block(self, event: yaml.ScalarEvent) -> Block:
        """Refuse a map whose next row, being indented too little, would pass for a comment."""
        mark = event.end_mark
        if mark is None or self._rows[mark.line][: mark.column].strip():  # It ran to the end.
            return Block(event.value)
        end = mark.line
        last = "".join(event.value.strip().rpartition("\n")[2].split())
        following = "".join(self._rows[end].split())
        if len(following) == len(last) and all(r[:1] == r[-1:] == "#" for r in (last, following)):
            cause = "this row is indented less than the one above, which makes it a comment"
            raise InputError(cause, "Indent all rows alike.", source=self._source, line=end + 1)
        return Block(event.value)

    def _alias(self, event: yaml.AliasEvent) -> Any:
        if event.anchor not in self._anchors:
            raise self._error(event, f"alias {quote(event.anchor)} has no anchor before it")
        value, size = self._anchors[event.anchor]
        self._values += size
        self._aliased_values += size
        if self._aliased_values > MAX_ALIASED_VALUES:
            raise self._error(event, f"aliases expand to more than {MAX_ALIASED_VALUES:,} values")
        return value

    def _sequence(self, place: Place) -> list[Any]:
        items: list[Any] = []
        for event in self._members():
            inner = (*place, len(items))
            self._lines[inner] = _line(event)
            items.append(self._value(event, inner))
        return items

    def _mapping(self, place: Place) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        members = self._members()
        for event in members:
            if not isinstance(event, yaml.ScalarEvent):
                raise self._error(event, "a key must be a plain name")
            key = event.value.strip().lower()
            inner = (*place, key)
            if key in mapping:
                cause = f"key {quote(key)} is already given on line {self._lines[inner]}"
                raise self._error(event, cause, "Keep one of the two.")
            self._lines[inner] = _line(event)
            mapping[key] = self._value(next(members), inner)
        return mapping

    def _members(self) -> Iterator[yaml.NodeEvent]:
        while isinstance(event := next(self._events), yaml.NodeEvent):
            yield event

    def _error(self, event: yaml.Event, cause: str, remedy: str = "") -> InputError:
        return InputError(cause, remedy, source=self._source, line=_line(event))


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1


def _is_null(event: yaml.Event) -> bool:
    return isinstance(event, yaml.ScalarEvent) and not event.style and event.value in _NULLS


def _has_control(text: str) -> bool:
    return yaml.reader.Reader.NON_PRINTABLE.search(text) is not None


def _syntax_error(error: yaml.MarkedYAMLError, text: str, source: str) -> InputError:
    rows = text.rstrip("\n").split("\n")
    line = min(error.problem_mark.line + 1 if error.problem_mark else 1, len(rows))
    if "\t" in rows[line - 1]:
        cause, remedy = "YAML does not allow a tab here", "Use spaces."
    elif rows[line - 1].lstrip().startswith("```"):
        cause, remedy = "this line is a Markdown fence", "Remove the lines with ```."
    else:
        cause = f"not valid YAML: {error.problem}"
        remedy = (
            "Check the indentation, colons, quotes and brackets on this line and the one before."
        )
    return InputError(cause, remedy, source=source, line=line)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _represent_text(dumper: yaml.SafeDumper, text: str) -> yaml.Node:
    style = "|" if "\n" in text else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", str(text), style=style)


def _represent_list(dumper: yaml.SafeDumper, items: Any) -> yaml.Node:
    on_one_line = not any(isinstance(item, dict) for item in items)
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=on_one_line)


_Dumper.add_multi_representer(str, _represent_text)
_Dumper.add_representer(str, _represent_text)
_Dumper.add_representer(list, _represent_list)
_Dumper.add_representer(tuple, _represent_list)
