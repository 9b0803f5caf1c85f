"""The values of a cave's `rules`, as files write them.

A length is `4`, `4..7`, `..7` or `4..`, and a chance is `0.2`, `1/5` or `20%`. A scenario may also
say that a true figure is `known` to the agent, or keep it back.
"""

import re
from collections.abc import Callable
from fractions import Fraction
from typing import Annotated, TypedDict

from pydantic import BeforeValidator

from pywumpus.core.errors import quote
from pywumpus.core.io.schema import refusal
from pywumpus.core.limits import MAX_SIDE

Span = tuple[int | None, int | None]  # The least and the most, where there is one.

_SPAN = re.compile(r"([0-9]{0,9})\s*(?:\.\.|-|to)\s*([0-9]{0,9})|([0-9]{1,9})")

# A fraction may have as many digits as it takes to write back the longest percentage.
_NUMBER = re.compile(r"[0-9]{1,21}/[1-9][0-9]{0,20}|(?=\.?[0-9])[0-9]{0,3}(\.[0-9]{0,18})?%?")

KNOWN = "known"

# A chance of 0 or 1 rules worlds out, so it is told as a fact about the cave, not as a prior.
PITTED_ROOMS = "pitted_rooms"
NO_PITS, ALL_PITS = "none", "all"
CERTAIN_PITS = {NO_PITS: Fraction(0), ALL_PITS: Fraction(1)}


class CaveRules(TypedDict, total=False):
    """What an agent is told in a cave. Lengths and chances are as files write them."""

    portals: int
    coins: int
    portal_prior: str
    width: int | str
    height: int | str
    pit_prior: str
    pitted_rooms: str
    side_prior: int | str
    shot_cost: int
    max_actions: int
    tries: int
    try_number: int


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


def _read_chance(value: object) -> str:
    text = "".join(str(value).split())
    if _NUMBER.fullmatch(text):
        chance = Fraction(text.rstrip("%")) / (100 if text.endswith("%") else 1)
        if chance <= 1:
            return str(chance)
    raise refusal(f"{quote(value)} is not a probability", "Write it as 0.2, 1/5 or 20%.")


def _read_prior(value: object) -> str:
    text = _read_chance(value)
    if Fraction(text) in (0, 1):
        cause = f"a prior of {text} would rule out worlds that the rules allow"
        raise refusal(cause, "Use one between 0 and 1.")
    return text


# Kept as the text of a fraction, which is exact and passes through JSON.
Chance = Annotated[str, BeforeValidator(_read_chance)]
TrapPrior = Annotated[str, BeforeValidator(_read_prior)]


def read_disclosure(value: object, read_figure: Callable[[object], int | str]) -> int | str | None:
    """Return `KNOWN` for the true figure, None for none, or else the figure that is written."""
    word = str(value).strip().lower()
    if word in (KNOWN, "true", "yes"):
        return KNOWN
    return None if word in ("unknown", "false", "no") else read_figure(value)
