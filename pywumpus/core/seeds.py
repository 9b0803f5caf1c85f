"""Independent random streams from one seed."""

from random import Random


def stream(seed: int | None, purpose: str) -> Random:
    """Return the generator for one purpose. No seed is seed 0, so every game is repeatable."""
    return Random(f"{purpose}:{seed or 0}")


def agent_seed(seed: int | None) -> int:
    """Return the seed for an agent's own choices, which shares no stream with the world."""
    return stream(seed, "agent").getrandbits(31)
