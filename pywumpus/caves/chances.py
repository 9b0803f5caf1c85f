"""A probability, as files write it: `0.2`, `1/5` or `20%`."""

import re
from fractions import Fraction
from typing import Annotated

from pydantic import BeforeValidator

from pywumpus.core.errors import quote
from pywumpus.core.schema import refusal

_NUMBER = re.compile(r"[0-9]{1,9}/[1-9][0-9]{0,8}|(?=\.?[0-9])[0-9]{0,3}(\.[0-9]{0,18})?%?")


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
