"""What the earner cannot work out from the rules, fitted by play on generated mazes."""

from typing import NamedTuple


class Weights(NamedTuple):
    """`python -m tests.benchmarks.maze_tuning` searches for better values."""

    # The odds that the maze goes on past the last known column, or row.
    edge_odds: float = 0.59
    edge_near: float = 20.13  # More while it is near the top left, since few mazes are tiny.
    edge_thin: float = 0.22  # And while the known maze is a strip, since few mazes are.
    edge_wall: float = 0.33  # Their factor for each wall found just past it.
    edge_miss: float = 0.32  # And for each found two cells past, where a corridor would run.
    edge_further: float = 0.9  # The chance of each column after the next.

    # What it is worth, in dollars, to find an opening beside the agent.
    opening: float = 0.53
    opening_behind: float = 0.28  # More, for each square to be expected behind it.
    opening_outward: float = 0.16  # More, for each cell that may lie outside on its side.
    opening_link: float = 3.67  # More, for each dollar of a jump that it would save.
    blind_step: float = 0.33  # The gain from sensing one square further on, after a blind move.

    # What it is worth to land somewhere new, beside the money there; as for an opening.
    landing_behind: float = 3.91
    landing_outward: float = 0.31

    # What the end of a path is worth, as a share of a saved jump.
    open_end: float = 0.74  # If it proves to lead on.
    home_end: float = 0.74  # If it is beside the entrance.
    home_last: float = 1.78  # The wish to keep such a path for the end of the game.
