"""What is believed before the first step: how common traps are, and how long a side is."""

from collections.abc import Iterator, Set
from fractions import Fraction
from typing import NamedTuple

from pywumpus.caves.reasoner import KnowledgeBase
from pywumpus.caves.spans import Span, is_within, read_span
from pywumpus.caves.vocabulary import Cave
from pywumpus.core.agent import Rules

LONGEST_LIKELY_SIDE = 30
UNLIKELY = 50  # How many times less likely each other length is.
FAVOURED = 5  # How many times more likely the standard size is, where a game has one.
FURTHER = 7  # How far those lengths go past the likely ones, or past what is already known.

_LIKELY_SIDES = "4..7"


class Prior(NamedTuple):
    """The chance of a trap in a cell, and the range of likely sides."""

    trap: Fraction
    shortest: int  # Of the likely sides.
    longest: int

    @classmethod
    def stated(cls, cave: Cave, rules: Rules) -> "Prior":
        shortest, longest = read_span(rules.get("side_prior", _LIKELY_SIDES))
        trap = Fraction(rules.get(f"{cave.trap}_prior", cave.trap_prior))
        return cls(trap, shortest or 1, longest or LONGEST_LIKELY_SIDE)


class Extent(NamedTuple):
    """Some ways for the cave to lie along one axis, which the trail cannot tell apart."""

    length: int
    firsts: range  # Where its first room may be.
    open_ends: tuple[bool, bool]  # Whether it goes on before the trail's box, and after it.
    weight: Fraction


def extents(base: KnowledgeBase, prior: Prior) -> tuple[list[Extent], list[Extent]]:
    """Return how the cave may lie from west to east, and from south to north."""
    box, known, told = base.trail.box, base.knowledge, base.trail.premises
    axes = (
        (box.west, box.east, known.outer_columns, (told.min_width, told.max_width)),
        (box.south, box.north, known.outer_rows, (told.min_height, told.max_height)),
    )
    across, up = (list(_along(*axis, prior, base.cave.starts_in_corner)) for axis in axes)
    return across, up


def _along(
    low: int,
    high: int,
    outer: Set[int],
    told: Span,
    prior: Prior,
    is_anchored: bool,
) -> Iterator[Extent]:
    seen = high - low + 1
    least = max(seen, told[0] or 1)
    for length in range(least, max(least, prior.longest) + FURTHER + 1):
        if not is_within(length, told):
            continue
        rarity = 1 if prior.shortest <= length <= prior.longest else UNLIKELY
        spare = length - seen
        placings = {
            (False, spare > 0): range(low, low + 1),
            (spare > 0, False): range(low - spare, low - spare + 1),
            (True, True): range(low - spare + 1, low),
        }
        for (before, after), firsts in placings.items():
            if firsts and not (before and low - 1 in outer) and not (after and high + 1 in outer):
                # Unless it is the corner, the start is as likely to be in one room as another.
                weight = Fraction(len(firsts), rarity * (1 if is_anchored else length))
                yield Extent(length, firsts, (before, after), weight)
