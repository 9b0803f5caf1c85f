"""What the earner cannot work out from the rules, fitted by play on generated mazes."""

from typing import NamedTuple


class Weights(NamedTuple):
    """`python -m tests.benchmarks.maze_tuning` searches for better values."""

    # The odds that the maze goes on past the last known column, or row.
    edge_odds: float = 1.2
    edge_wall: float = 0.47  # Their factor for each wall found just past it.
    edge_square: float = 0.96  # And for each square in it, since corridors run along edges.
    edge_further: float = 0.89  # The chance of each column after the next.

    # What it is worth, in dollars, to find an opening beside the agent.
    opening: float = 0.61
    opening_behind: float = 0.36  # More, for each square to be expected behind it.
    opening_outward: float = 2.96  # More, if it shows that the maze is larger than was known.
    opening_link: float = 3.59  # The share of a saved jump that it earns.
    blind_step: float = 0.45  # The gain from sensing one square further on, after a blind move.
    second_reading: float = 0.01  # For each square in sight that has shown only 0.

    # What it is worth to land somewhere new, beside the money there.
    landing: float = 0.2
    landing_behind: float = 1.84
    landing_outward: float = 2.26

    # What the end of a path is worth, as a share of a saved jump.
    open_end: float = 0.79  # If it proves to lead on.
    home_end: float = 0.6  # If it is beside the entrance.
    home_last: float = 1.26  # The wish to keep such a path for the end of the game.
