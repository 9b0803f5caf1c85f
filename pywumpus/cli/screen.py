"""Putting text and pictures on standard output. Colour appears only on a terminal."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from rich.console import Console
from rich.text import Text

from pywumpus.core.picture import Picture
from pywumpus.core.text import printable

_GAP = 5
_WIDTH_OFF_TERMINAL = 100  # Fixed, so that saved output does not depend on a window.


class Screen:
    def __init__(self) -> None:
        # Only `Text` is ever printed: Rich would read "[pit]" in a plain string as markup.
        self._console = Console(soft_wrap=True)
        self._width = self._console.width if self._console.is_terminal else _WIDTH_OFF_TERMINAL

    def say(self, text: str = "", *, label: str = "", style: str = "") -> None:
        """Print a paragraph, wrapped and hanging from its label."""
        lines = Text(printable(text), style).wrap(self._console, max(20, self._width - len(label)))
        for index, line in enumerate(lines):
            self._print(Text.assemble((" " * len(label) if index else label, "bold"), line))

    def table(self, rows: Sequence[tuple[str, str]], indent: str = "") -> None:
        width = max((len(label) for label, _ in rows), default=0)
        for label, text in rows:
            self.say(text, label=f"{indent}{label:<{width}}  ")

    def columns(self, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        widths = [max(map(len, column)) + _GAP for column in zip(headings, *rows, strict=True)]
        for row in (headings, *rows):
            line = "".join(text.ljust(width) for text, width in zip(row, widths, strict=True))
            self._print(Text(line, "bold" if row is headings else ""))

    def pictures(self, pictures: Sequence[Picture]) -> None:
        """Print pictures side by side if they fit, and otherwise one above the other."""
        columns = [
            [Text(picture.title, "bold"), *(Text.assemble(*row) for row in picture.rows)]
            for picture in pictures
        ]
        widths = [max(map(len, column)) + _GAP for column in columns]
        if sum(widths) - _GAP <= self._width:
            for parts in zip_longest(*columns, fillvalue=Text()):
                padded = (
                    part + " " * (w - len(part)) for part, w in zip(parts, widths, strict=True)
                )
                self._print(Text().join(padded))
        else:
            for line in [line for column in columns for line in (Text(), *column)][1:]:
                self._print(line)
        keys = {meaning: span for picture in pictures for span, meaning in picture.legend}
        if keys:
            self.say()
            self._flow(Text.assemble(span, f" {meaning}   ") for meaning, span in keys.items())

    def _flow(self, items: Iterable[Text]) -> None:
        line = Text()
        for item in items:
            if line and len(line) + len(item) > self._width:
                self._print(line)
                line = Text()
            line += item
        self._print(line)

    def _print(self, line: Text) -> None:
        line.rstrip()
        self._console.print(line)


def plain(value: object) -> str:
    """Return a JSON value as it reads in a table."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None or value in ([], {}):
        return "none"
    if isinstance(value, dict):
        return ", ".join(f"{key} {plain(item)}" for key, item in value.items())
    if isinstance(value, list):
        if any(isinstance(item, list | dict) for item in value):
            return " ".join(map(plain, value))
        return f"({','.join(map(plain, value))})"
    return str(value)
