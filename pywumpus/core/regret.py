"""Regret: the expected points that decisions gave away, in a game whose best play is known."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from pywumpus.core.io.text import counted

REGRET = "regret"
COSTLY = 3  # In points. A step in the wrong direction costs up to two.


class Mistake(NamedTuple):
    """One decision that was not best. An early end counts as the step after the last."""

    step: int
    cost: float
    explain: Callable[[], str]  # Names the better choice, which takes a search.


class Review(NamedTuple):
    """The mistakes of one game."""

    mistakes: Sequence[Mistake]
    caveat: str = ""
    assumption: str = ""  # A sentence that names the prior.

    @property
    def regret(self) -> float:
        return sum(mistake.cost for mistake in self.mistakes)

    def summary(self) -> str:
        if not self.mistakes:
            return f"Regret: none. Every decision was best. {self.assumption}".strip()
        said = f"Regret: {points(self.regret)}"
        if slips := [mistake.cost for mistake in self.mistakes if mistake.cost < COSTLY]:
            share = "" if len(slips) == len(self.mistakes) else f" {points(sum(slips))} of it"
            said += f",{share} in {counted(len(slips), 'small slip')}"
        return " ".join(filter(None, [f"{said}.", self.assumption, self.caveat]))

    def costly(self) -> dict[int, str]:
        """Return, by step, a line for each costly decision."""
        costly = (mistake for mistake in self.mistakes if mistake.cost >= COSTLY)
        return {each.step: f"step {each.step}: {each.explain()}" for each in costly}

    def at(self, step: int, last: int) -> str:
        """Say what a step gave away, if anything. The `last` answers for an early end too."""
        said = (each.explain() for each in self.mistakes if min(each.step, last) == step)
        return " ".join(text[0].upper() + text[1:] for text in said)


Critic = Callable[[Sequence[str]], Review]  # Judges the actions of a game in one world.


def points(value: float) -> str:
    """Keep two digits of a small value."""
    number = f"{value:.0f}" if abs(value) >= 10 else f"{value:.2g}"
    return f"{number} point" + "s" * (number.lstrip("-") != "1")
