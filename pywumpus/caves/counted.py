"""Parts that a stated count ties together.

clingo says what each part allows with at most so many traps. All that is left is to add them up.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pywumpus.caves.counting import Number, Odds, Part
from pywumpus.caves.grid import Cell

_Weights = NDArray[Any]  # By the number of traps.


def weigh_together(ladders: Sequence[Sequence[Part]], most: int, prior: Number) -> dict[Cell, Odds]:
    """Weigh parts that hold `most` traps at most. A ladder is one part under counts from 0 up."""
    weighings = [[part.weigh(prior, lambda _: True) for part in ladder] for ladder in ladders]
    # Scaled to add up to one, so that a product of many does not underflow.
    shares = [[each.likelihood / own[-1].likelihood for each in own] for own in weighings]
    exactly = [np.diff([0, *own]) for own in shares]

    def add(weights: _Weights, part: _Weights) -> _Weights:
        return np.convolve(weights, part)[: most + 1]

    # For the parts before each one, the weight of just n traps; for those after, of at most n.
    none = np.array([1, *[0] * most], exactly[0].dtype)
    before = accumulate(exactly, add, initial=none)
    after = [*accumulate(reversed(exactly), add, initial=none.cumsum())][::-1]
    total, odds = after[0][most], {}
    for own, share, earlier, later in zip(weighings, shares, before, after[1:], strict=False):
        others = [earlier[: most - n + 1].dot(later[most - n :: -1]) for n in range(len(own))]
        # Each rung counts for the worlds in which the others leave room for it, and for no more.
        rungs = [(a - b) / total for a, b in pairwise([*others, 0])]
        for cell in own[-1].cells:
            terms = [
                [rung * part * chance for chance in each.cells[cell]]
                for rung, part, each in zip(rungs, share, own, strict=True)
                if part
            ]
            odds[cell] = Odds(*map(sum, zip(*terms, strict=True)))
    return odds
