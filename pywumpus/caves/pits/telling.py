"""The `rules` of a cave with pits: what the agent is told of its size, and its prior."""

import re
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from pywumpus.caves.chances import TrapPrior
from pywumpus.caves.disclosure import KNOWN, read_disclosure
from pywumpus.caves.odds.prior import LONGEST_LIKELY_SIDE
from pywumpus.caves.spans import is_within, read_span, write_span
from pywumpus.core.agent import Rules
from pywumpus.core.document import Document
from pywumpus.core.errors import quote
from pywumpus.core.schema import Section, refusal

_AXES = ("width", "height")


def _read_length(value: object) -> int | str | None:
    return read_disclosure(value, lambda length: write_span(read_span(length)))


def _read_size(value: object) -> list[int | str | None]:
    sides = value if isinstance(value, list | tuple) else re.split(r"[xX\u00d7]", str(value))
    if len(sides) not in (1, 2):
        raise refusal(f"{quote(value)} is not a size", f"Write 4, 4x7, 4..7 or '{KNOWN}'.")
    return [_read_length(sides[0]), _read_length(sides[-1])]


def _read_likely_sides(value: object) -> int | str:
    span = read_span(value)
    if None in span:
        raise refusal(f"the range {quote(value)} has an open end", "Give both ends, as in 4..7.")
    if (span[1] or 0) > LONGEST_LIKELY_SIDE:
        cause = f"a prior over sides of {quote(value)} is too wide to sum"
        raise refusal(cause, f"End it by {LONGEST_LIKELY_SIDE}; longer sides stay possible.")
    return write_span(span)


Length = Annotated[int | str | None, BeforeValidator(_read_length)]


class Telling(Section):
    """In a scenario, `known` stands for the true length."""

    size: Annotated[tuple[Any, Any], BeforeValidator(_read_size)] | None = None
    width: Length = None
    height: Length = None
    pit_prior: TrapPrior | None = None
    side_prior: Annotated[int | str, BeforeValidator(_read_likely_sides)] | None = None

    @model_validator(mode="after")
    def _check_once(self) -> Self:
        if self.size and any(self.size) and (self.width or self.height):
            remedy = "Give 'size', or else 'width' and 'height'."
            raise refusal("the size is given twice", remedy, "size")
        return self

    def told(self, document: Document, truth: tuple[int, int] | None = None) -> Rules:
        """Return the rules in the protocol's form. `document` is the `rules` section."""
        rules = self.model_dump(exclude_none=True, exclude={"size"})
        rules |= {axis: side for axis, side in zip(_AXES, self.size or (), strict=False) if side}
        for index, axis in enumerate(_AXES):
            place = (axis if axis in document.data else "size",)
            if rules.get(axis) == KNOWN:
                if truth is None:
                    cause = f"there is no map here from which the {axis} could be known"
                    raise document.error(place, cause, "Give the number of rooms.")
                rules[axis] = truth[index]
            elif truth and not is_within(truth[index], read_span(rules.get(axis))):
                cause = f"the agent would be told that the {axis} is {rules[axis]}"
                remedy = f"Write {truth[index]}, which counts no walls, or '{KNOWN}'."
                raise document.error(place, f"{cause}, but it is {truth[index]}", remedy)
        if all(read_span(rules.get(axis))[1] == 1 for axis in _AXES):
            raise document.error(place, "one room leaves no place for the wumpus", "Enlarge it.")
        return rules
