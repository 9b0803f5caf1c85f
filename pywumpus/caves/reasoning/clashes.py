"""Saying what is wrong with a history that no world fits."""

from collections.abc import Sequence

from pywumpus.caves.reasoning.frame import Frame
from pywumpus.caves.reasoning.observation import Observation
from pywumpus.caves.vocabulary import BUMP, CONFOUNDED, FORWARD
from pywumpus.caves.wording import name
from pywumpus.core.errors import Contradiction


def check_form(step: int, action: str | None, on: frozenset[str]) -> None:
    """Refuse an indicator that this action (None is an arrival) cannot set off in any world."""
    if BUMP in on and (action != FORWARD or CONFOUNDED in on):
        raise Contradiction(step, "bump is on, but the agent did not walk into a wall")
    if CONFOUNDED in on and action not in (None, FORWARD):
        raise Contradiction(step, f"confounded is on, but {action} cannot lead into a portal")


def contradiction(frame: Frame, news: Sequence[Observation]) -> Contradiction:
    seen = news[0]
    return Contradiction(seen.step, f"no world fits what happened at {name(seen.cell)}")
