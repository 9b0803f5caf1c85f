"""The money to expect in a square, by Bayes' rule over its readings."""

from pywumpus.maze.reasoning.verdicts import Verdict
from pywumpus.maze.rules import AMOUNTS, MISS_CHANCE, MONEY_CHANCE

_MEAN_AMOUNT = sum(AMOUNTS) / len(AMOUNTS)

UNREAD = MONEY_CHANCE * _MEAN_AMOUNT  # In a square that the sensor has never shown.


def expected_money(verdict: Verdict, zero_readings: int) -> float:
    """Return $4.67 before any reading, then $3.50, $2.33, $1.40... as readings of 0 add up."""
    if verdict.worth is not None:
        return verdict.worth
    if not verdict.may_hold_money:
        return 0
    always_missed = MONEY_CHANCE * MISS_CHANCE**zero_readings
    return _MEAN_AMOUNT * always_missed / (always_missed + 1 - MONEY_CHANCE)
