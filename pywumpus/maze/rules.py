"""The public rules of the money maze: what every agent may rely on."""

from pywumpus.core.schema import Section

NAME = "money-maze"

SENSE, MOVE, BEAM, EXIT = "sense", "move", "beam", "exit"
COSTS = {SENSE: 1, MOVE: 2, BEAM: 4, EXIT: 0}

ENTRANCE, BEEN_THERE = "entrance", "been_there"  # What the sensor shows in place of money.
EXITED, UNFINISHED = "exited", "unfinished"

AMOUNTS = range(5, 10)
MONEY_CHANCE = 2 / 3  # That a square is dealt one of the amounts.
MISS_CHANCE = 1 / 2  # That a sensing shows a square's money as 0.

MAX_NUMBER = 999_999_999  # In an action or a percept; clingo's integers have 32 bits.


class Told(Section):
    """The `rules`: what the agent is told."""

    beam_takes_money: bool = True


def dollars(amount: float) -> str:
    """Write an amount as it reads in a sentence, with cents only if it has any."""
    return f"{'-' if amount < 0 else ''}${abs(amount):.2f}".removesuffix(".00")
