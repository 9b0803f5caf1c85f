"""What an agent knows before the first step of a frame."""

from typing import NamedTuple

from pywumpus.core.facts import Atom


class Premises(NamedTuple):
    slain: int | None = None  # The step of a kill that the observations leave out.
    trap_count: int | None = None  # How many there are, if the agent is told.
    coin_count: int | None = None  # How many are left, likewise.
    min_width: int | None = None  # In rooms, likewise.
    max_width: int | None = None
    min_height: int | None = None
    max_height: int | None = None

    def facts(self) -> list[Atom]:
        return [(name, value) for name, value in self._asdict().items() if value is not None]
