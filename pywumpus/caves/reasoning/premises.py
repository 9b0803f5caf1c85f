"""What an agent knows before the first step of a frame."""

from typing import NamedTuple

from pywumpus.core.facts import Atom


class Premises(NamedTuple):
    slain: int | None = None  # The step of a kill that the observations leave out.
    trap_count: int | None = None  # How many there are, if the agent is told.
    coin_count: int | None = None  # How many are left, likewise.

    def facts(self) -> list[Atom]:
        return [(name, value) for name, value in self._asdict().items() if value is not None]
