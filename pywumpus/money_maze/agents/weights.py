"""What the earner cannot work out from the rules, fitted by play on generated mazes."""

from typing import NamedTuple


class Weights(NamedTuple):
    """`python -m tests.benchmarks.maze_tuning` searches for better values."""

    # The odds that the maze goes on past the last known column, or row.
    edge_odds: float = 0.8
    edge_near: float = 20.0  # More while it is near the top left, since few mazes are tiny.
    edge_wall: float = 0.47  # Their factor for each wall found just past it.
    edge_miss: float = 0.3  # And for each found two cells past, where a corridor would run.
    edge_further: float = 0.89  # The chance of each column after the next.

    # What it is worth, in dollars, to find an opening beside the agent.
    opening: float = 0.61
    opening_behind: float = 0.36  # More, for each square to be expected behind it.
    opening_outward: float = 0.3  # More, for each cell of a known edge that it lies past.
    opening_link: float = 3.59  # More, for each dollar of a jump that it would save.
    blind_step: float = 0.45  # The gain from sensing one square further on, after a blind move.

    # What it is worth to land somewhere new, beside the money there; as for an opening.
    landing_behind: float = 1.84
    landing_outward: float = 0.4

    # What the end of a path is worth, as a share of a saved jump.
    open_end: float = 0.79  # If it proves to lead on.
    home_end: float = 0.6  # If it is beside the entrance.
    home_last: float = 1.26  # The wish to keep such a path for the end of the game.
