"""Probabilities as `reason` gives them."""

from fractions import Fraction
from typing import Any

from pywumpus.caves.odds.circuits import Number
from pywumpus.caves.odds.posterior import posterior
from pywumpus.caves.odds.prior import Prior
from pywumpus.caves.reasoning.slicing import SlicedFrame
from pywumpus.caves.spans import write_span
from pywumpus.core.agent import Rules
from pywumpus.core.cells import listed

_LONGEST_FRACTION = 12_000  # In bits. Python refuses to print much longer numbers.


def probabilities(frame: SlicedFrame, rules: Rules) -> dict[str, Any]:
    cave, prior = frame.cave, Prior.stated(frame.cave, rules)
    found = posterior(frame, prior)
    stated: dict[str, Any] = {f"{cave.trap}_prior": str(prior.trap)}
    if cave.has_sides:
        stated["side_prior"] = write_span((prior.shortest, prior.longest))
    terms = cave.trap_term, "wumpus", "risk"
    cells = [
        {
            "cell": list(cell),
            **dict(zip(terms, map(float, odds), strict=True)),
            "exact": None if found.omitted else dict(zip(terms, map(_written, odds), strict=True)),
        }
        for cell, odds in found.cells.items()
    ]
    notes = []
    if found.uncounted:
        notes.append(f"{len(found.uncounted)} cells are linked in a part too large to count.")
    if found.omitted:
        notes.append(f"These figures are estimates: they leave out {found.omitted}.")
    uncounted = listed(found.uncounted)
    return {"prior": stated, "cells": cells, "uncounted": uncounted, "note": " ".join(notes)}


def _written(chance: Number) -> str | None:
    exact = Fraction(chance)
    return str(exact) if exact.denominator.bit_length() <= _LONGEST_FRACTION else None
