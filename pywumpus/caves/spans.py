"""A length that is known or bounded, as rules write it: `4`, `4..7`, `..7` or `4..`."""

import re

from pywumpus.core.errors import quote
from pywumpus.core.limits import MAX_SIDE
from pywumpus.core.schema import refusal

Span = tuple[int | None, int | None]  # The least and the most, where there is one.

_SPAN = re.compile(r"([0-9]{0,9})\s*(?:\.\.|-|to)\s*([0-9]{0,9})|([0-9]{1,9})")


def read_span(value: object) -> Span:
    if value is None:
        return None, None
    match = _SPAN.fullmatch(str(value).strip().lower())
    if match is None or not any(match.groups()) or match[0].startswith("-"):
        raise refusal(
            f"{quote(value)} is not a length", "Write a number of rooms, or a range such as 4..7."
        )
    least, most = (int(text) if text else None for text in (match[3] or match[n] for n in (1, 2)))
    if 0 in (least, most) or not (least or 1) <= (most or MAX_SIDE) <= MAX_SIDE:
        remedy = f"Use lengths from 1 to {MAX_SIDE}, the smaller first."
        raise refusal(f"no cave has a side of {quote(value)}", remedy)
    return least, most


def write_span(span: Span) -> int | str:
    least, most = span
    return least if least and least == most else f"{least or ''}..{most or ''}"


def is_within(length: int, span: Span) -> bool:
    least, most = span
    return (least or length) <= length <= (most or length)
