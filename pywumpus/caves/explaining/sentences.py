"""Proofs in plain words, and as JSON."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from pywumpus.caves.explaining.proofs import Proof
from pywumpus.caves.grid import COMPASS, DIRECTIONS
from pywumpus.caves.reasoning.frame import Frame
from pywumpus.caves.reasoning.observation import (
    BUMPED,
    ON,
    PICKED,
    SHOT,
    STOOD,
    TELEPORTED,
    Observation,
)
from pywumpus.caves.vocabulary import SCREAM, STENCH
from pywumpus.caves.wording import join
from pywumpus.core.cells import name


def cite(frame: Frame, proof: Proof, news: Sequence[Observation] = ()) -> dict[str, Any]:
    """Return the `observations` and `rules` of a proof, and what it takes as `given`."""
    return {
        "observations": [
            {
                "step": seen.step,
                "kind": seen.kind,
                "cell": list(seen.cell),
                "indicator": seen.indicator or None,
                "text": _describe([seen], [*frame.trail.wumpus_evidence, *news]),
            }
            for seen in proof.observations
        ],
        "given": [{"step": step, "text": text} for step, text in _deeds(frame, proof, news)],
        "rules": [
            {"name": rule, "text": frame.cave.laws[rule].format(**frame.premises._asdict())}
            for rule in proof.rules
        ],
    }


def in_brief(frame: Frame, proof: Proof, news: Sequence[Observation] = ()) -> str:
    """Return the observations of a proof as one phrase."""

    def occasion(seen: Observation) -> tuple[object, ...]:
        return seen.step, seen.kind, seen.cell, seen.indicator == SCREAM

    context = [*frame.trail.wumpus_evidence, *news]
    phrases = [
        (first.step, _describe([first, *rest], context))
        for _, (first, *rest) in groupby(sorted(proof.observations, key=occasion), occasion)
    ]
    phrases += _deeds(frame, proof, news)
    return "; ".join(f"{text} (step {step})" for step, text in sorted(phrases, key=lambda p: p[0]))


def _deeds(frame: Frame, proof: Proof, news: Sequence[Observation]) -> list[tuple[int, str]]:
    """Return the steps at which the agent did something that the proof takes for granted."""
    stenches = [seen.step for seen in proof.observations if seen.indicator == STENCH]
    is_silent_on_wumpus = (
        proof.claim == "safe"
        and "empty_walls" not in proof.rules
        and not any(
            seen.kind in (STOOD, BUMPED) or seen.indicator in (STENCH, SCREAM)
            for seen in proof.observations
        )
    )
    deeds = []
    if frame.premises.slain is not None and (stenches or is_silent_on_wumpus):
        deeds.append((frame.premises.slain, "the agent killed the wumpus"))
    for deed in (*frame.trail.wumpus_evidence, *news):
        if deed.kind == SHOT and is_silent_on_wumpus:
            deeds.append((deed.step, f"the agent shot {_aim(deed)}, and no wumpus there survives"))
        elif deed.kind == SHOT and deed.step <= max(stenches, default=-1):
            deeds.append((deed.step, f"the agent shot {_aim(deed)}"))
    for seen in proof.observations:
        for deed in (*frame.trail.at.get(seen.cell, ()), *news):
            if deed[1:4] == (PICKED, seen.cell, seen.indicator) and deed.step <= seen.step:
                deeds.append((deed.step, f"the agent picked up what lay in {name(deed.cell)}"))
    return sorted(set(deeds))


def _aim(shot: Observation) -> str:
    return f"{COMPASS[DIRECTIONS.index(shot.direction)]} from {name(shot.cell)}"


def _describe(together: Sequence[Observation], context: Sequence[Observation]) -> str:
    """Describe observations of one kind, made in one cell at one step."""
    first = together[0]
    place = name(first.cell)
    if first.kind == STOOD:
        return f"the agent stood in {place}"
    if first.kind == BUMPED:
        return f"the agent bumped into {place}"
    if first.kind == TELEPORTED:
        return f"{place} sent the agent elsewhere"
    shot = next((seen for seen in context if seen.kind == SHOT and seen.step == first.step), None)
    if shot and first.indicator == SCREAM:
        return f"the shot {_aim(shot)} {'hit' if first.kind == ON else 'missed'}"
    words = [seen.indicator for seen in together]
    return f"{join(words)} at {place}" if first.kind == ON else f"no {join(words, 'or')} at {place}"
