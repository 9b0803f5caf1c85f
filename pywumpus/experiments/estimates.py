"""Means with confidence intervals, gathered a value at a time."""

from math import pi, sqrt, tan
from statistics import NormalDist
from typing import Any

_QUANTILE = 0.975  # For a two-sided 95% interval.


class Estimate:
    def __init__(self) -> None:
        self.count = 0
        self.total = 0.0
        self._mean = 0.0
        self._squares = 0.0  # Welford's running sum of squared deviations.

    def add(self, value: float) -> None:
        self.count += 1
        self.total += value
        deviation = value - self._mean
        self._mean += deviation / self.count
        self._squares += deviation * (value - self._mean)

    def report(self) -> dict[str, Any]:
        """`margin` is half the width of the 95% interval; one value has none."""
        error = margin = None
        if self.count > 1:
            error = sqrt(self._squares / (self.count - 1) / self.count)
            margin = error * student_t(self.count - 1)
        return {
            "count": self.count,
            "total": self.total,
            "mean": self.total / self.count if self.count else None,
            "standard_error": error,
            "margin": margin,
        }


def student_t(freedom: int) -> float:
    """Return Student's quantile: exact for 1 and 2 degrees of freedom, then within 0.2%."""
    if freedom == 1:
        return tan(pi * (_QUANTILE - 0.5))
    if freedom == 2:
        return (2 * _QUANTILE - 1) / sqrt(2 * _QUANTILE * (1 - _QUANTILE))
    z = NormalDist().inv_cdf(_QUANTILE)
    cornish_fisher = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return float(sum(term / freedom**power for power, term in enumerate(cornish_fisher)))
