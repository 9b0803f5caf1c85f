"""Saying what is wrong with a history that no world fits."""

from collections.abc import Sequence

from pywumpus.caves.explaining.proofs import OutOfTime, find_clash
from pywumpus.caves.explaining.sentences import cite, in_brief
from pywumpus.caves.reasoning.frame import Frame
from pywumpus.caves.reasoning.observation import ON, Observation
from pywumpus.caves.vocabulary import BUMP, CONFOUNDED, FORWARD
from pywumpus.core.cells import name
from pywumpus.core.errors import Contradiction


class Clash(Contradiction):
    """A contradiction, with the fewest `observations` and `rules` that make it one."""

    citations: dict[str, object]


def check_form(step: int, action: str | None, on: frozenset[str]) -> None:
    """Refuse an indicator that this action (None is an arrival) cannot set off in any world."""
    if BUMP in on and (action != FORWARD or CONFOUNDED in on):
        indicator, law = BUMP, "Only walking into a wall gives a bump."
    elif CONFOUNDED in on and action not in (None, FORWARD):
        indicator, law = CONFOUNDED, "Only walking into a portal confounds the agent."
    else:
        return
    is_arrival = action is None or (action == FORWARD and CONFOUNDED in on)
    text = f"{indicator} on arrival" if is_arrival else f"{indicator} after {action}"
    clash = Clash(step, f"no world has {text}")
    seen = {"step": step, "kind": ON, "cell": None, "indicator": indicator, "text": text}
    clash.citations = {
        "observations": [seen],
        "given": [],
        "rules": [{"name": indicator, "text": law}],
    }
    raise clash


def contradiction(frame: Frame, news: Sequence[Observation]) -> Contradiction:
    """Return the error for `news` that no world fits."""
    step = news[0].step
    try:
        proof = find_clash(frame, news)
    except OutOfTime:
        return Contradiction(step, f"no world fits what happened at {name(news[0].cell)}")
    assert proof is not None
    clash = Clash(step, f"no world fits all of: {in_brief(frame, proof, news)}")
    clash.citations = cite(frame, proof, news)
    return clash
