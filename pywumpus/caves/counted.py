"""Probabilities when a stated number of traps makes the parts depend on each other.

clingo says what each part allows with at most n traps, for each n. This module combines those
weights by convolution.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pywumpus.caves.counting import Number, Odds, Part
from pywumpus.caves.grid import Cell

_Weights = NDArray[Any]  # By the number of traps.


def weigh_together(
    by_count: Sequence[Sequence[Part]], most: int, prior: Number
) -> dict[Cell, Odds]:
    """Return each cell's odds, given that all the parts hold at most `most` traps.

    `by_count` lists, for each part, its versions with at most 0, 1, 2... doubtful traps.
    """
    weighings = [[part.weigh(prior, lambda _: True) for part in versions] for versions in by_count]
    # Scaled to add up to one, so that a product of many does not underflow.
    shares = [[each.likelihood / own[-1].likelihood for each in own] for own in weighings]
    exactly = [np.diff([0, *own]) for own in shares]

    def add(weights: _Weights, part: _Weights) -> _Weights:
        return np.convolve(weights, part)[: most + 1]

    # For the parts before each one, the weight of exactly n traps; for those after, of at most n.
    none = np.array([1, *[0] * most], exactly[0].dtype)
    before = accumulate(exactly, add, initial=none)
    after = [*accumulate(reversed(exactly), add, initial=none.cumsum())][::-1]
    total = after[0][most]
    odds = {}
    for own, share, earlier, later in zip(weighings, shares, before, after[1:], strict=False):
        others = [earlier[: most - n + 1].dot(later[most - n :: -1]) for n in range(len(own))]
        # Version n counts for the worlds in which the other parts leave room for just n traps.
        count_weights = [(a - b) / total for a, b in pairwise([*others, 0])]
        for cell in own[-1].cells:
            terms = [
                [weight * part * chance for chance in each.cells[cell]]
                for weight, part, each in zip(count_weights, share, own, strict=True)
                if part
            ]
            odds[cell] = Odds(*map(sum, zip(*terms, strict=True)))
    return odds
