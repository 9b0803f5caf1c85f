"""Proofs in plain words, and as JSON."""

from collections.abc import Sequence
from itertools import groupby

from pywumpus.caves.grid import COMPASS, DIRECTIONS
from pywumpus.caves.history import (
    BUMPED,
    ON,
    PICKED,
    SHOT,
    STOOD,
    TELEPORTED,
    News,
    Observation,
)
from pywumpus.caves.proofs.cores import Proof
from pywumpus.caves.reasoner import KnowledgeBase
from pywumpus.caves.vocabulary import SCREAM, STENCH
from pywumpus.core.encodings import OwnRule
from pywumpus.core.reasoner import Citations
from pywumpus.core.wording import join, name

_EDITED = "This file is edited. Its rules that are not tests are all taken as they stand."


def cite(base: KnowledgeBase, proof: Proof, news: News = ()) -> Citations:
    """Return the `observations` and `rules` of a proof, and what it takes as `given`."""
    files = (file.name for file in base.encodings.files if not file.is_verified)
    edited = [OwnRule(file, _EDITED) for file in files if proof.observations or proof.rules]
    return {
        "observations": [
            {
                "step": seen.step,
                "kind": seen.kind,
                "cell": list(seen.cell),
                "indicator": seen.indicator or None,
                "text": _describe([seen], [*base.trail.wumpus_evidence, *news]),
            }
            for seen in proof.observations
        ],
        "given": [{"step": step, "text": text} for step, text in _deeds(base, proof, news)],
        "rules": [
            {"name": rule.name, "text": rule.text}
            if isinstance(rule, OwnRule)
            else {
                "name": rule,
                "text": base.cave.laws[rule].format(**base.trail.premises._asdict()),
            }
            for rule in (*proof.rules, *edited)
        ],
    }


def in_brief(base: KnowledgeBase, proof: Proof, news: News = ()) -> str:
    """Return the observations of a proof as one phrase."""

    def occasion(seen: Observation) -> tuple[object, ...]:
        is_event = seen.indicator == SCREAM or seen.occasion
        return seen.step, seen.kind, seen.cell, seen.indicator if is_event else ""

    context = [*base.trail.wumpus_evidence, *news]
    phrases = [
        (first.step, _describe([first, *rest], context))
        for _, (first, *rest) in groupby(sorted(proof.observations, key=occasion), occasion)
    ]
    phrases += _deeds(base, proof, news)
    dated = [f"{text} (step {step})" for step, text in sorted(phrases, key=lambda p: p[0])]
    own = [f"the rule at {rule.name}" for rule in proof.rules if isinstance(rule, OwnRule)]
    return "; ".join([*dated, *own])


def _deeds(base: KnowledgeBase, proof: Proof, news: News) -> list[tuple[int, str]]:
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
    if base.trail.premises.slain is not None and (stenches or is_silent_on_wumpus):
        deeds.append((base.trail.premises.slain, "the agent killed the wumpus"))
    for deed in (*base.trail.wumpus_evidence, *news):
        if deed.kind == SHOT and is_silent_on_wumpus:
            deeds.append((deed.step, f"the agent shot {_aim(deed)}, and no wumpus there survives"))
        elif deed.kind == SHOT and deed.step <= max(stenches, default=-1):
            deeds.append((deed.step, f"the agent shot {_aim(deed)}"))
    for seen in proof.observations:
        for deed in (*base.trail.at.get(seen.cell, ()), *news):
            if deed[1:4] == (PICKED, seen.cell, seen.indicator) and deed.step <= seen.step:
                deeds.append((deed.step, f"the agent picked up what lay in {name(deed.cell)}"))
    return sorted(set(deeds))


def _aim(shot: Observation) -> str:
    return f"{COMPASS[DIRECTIONS.index(shot.direction)]} from {name(shot.cell)}"


def _describe(together: Sequence[Observation], context: Sequence[Observation]) -> str:
    """Describe observations of one kind, made in one cell at one step."""
    first = together[0]
    place = name(first.cell)
    if first.occasion and first.indicator != SCREAM:
        return f"{first.indicator} {first.occasion}"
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
