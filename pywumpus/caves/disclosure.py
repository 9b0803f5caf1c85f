"""The words with which a scenario's rules tell the agent a true figure, or keep it back."""

from collections.abc import Callable

KNOWN = "known"


def read_disclosure(value: object, read_figure: Callable[[object], int | str]) -> int | str | None:
    """Return `KNOWN` for the true figure, None for none, or else the figure that is written."""
    word = str(value).strip().lower()
    if word in (KNOWN, "true", "yes"):
        return KNOWN
    return None if word in ("unknown", "false", "no") else read_figure(value)
