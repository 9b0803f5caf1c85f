"""What keeps a large page quick to write changes nothing that the page says."""

import pytest

from pywumpus.caves.explaining import proofs
from pywumpus.caves.explaining.explain import known_claim
from pywumpus.caves.odds.posterior import posterior
from pywumpus.caves.odds.prior import Prior
from pywumpus.caves.wumpus2.game import GAME
from pywumpus.core.solver import Program
from pywumpus.files.traces import parse_trace
from pywumpus.replay.film import shoot
from pywumpus.replay.scenes import cave_odds
from pywumpus.replay.scenes.cave_mind import CaveMind
from tests.caves.walks import random_world, walk
from tests.replay.games import F, L, R, record


def following(seed, length, **told):
    world = random_world(seed, largest=12, **told)
    reasoner = GAME.reasoner(world.percept, world.rules)
    yield reasoner
    for action, percept in walk(world, seed, length):
        reasoner.observe(action, percept)
        yield reasoner


@pytest.mark.parametrize("seed", range(12))
def test_the_running_odds_are_those_of_the_whole_map(seed):
    mind = CaveMind(lambda cell: cell)
    mind._is_proving = False
    for reasoner in following(seed, 150, portals=seed % 4 == 0):
        mind.follow(reasoner)
        whole = posterior(reasoner.frame, Prior.stated(GAME.cave, reasoner.rules)).cells
        expected = {cell: tuple(map(float, odds)) for cell, odds in whole.items()}
        assert {cell: odds[:3] for cell, odds in mind._odds.cells.items()} == expected


@pytest.mark.parametrize("seed", range(6))
def test_a_borrowed_proof_holds_where_it_is_used(seed):
    *_, reasoner = following(seed, 120)
    frame = reasoner.frame
    deeds = [seen for seen in frame.trail.observations if seen.kind in ("shot", "picked")]
    for cell in sorted(frame.knowledge.safe - frame.trail.visited):
        proof = proofs.prove(frame, known_claim(frame, cell), cell)
        near = [(x, y) for x in range(-12, 13) for y in range(-12, 13)]
        facts = [*frame.premises.facts(), *(seen.fact() for seen in (*proof.observations, *deeds))]
        facts += [("deny", "safe", cell), *(("cell", each) for each in near)]
        assert Program((*frame.cave.encodings, "claim.lp"), facts).solve().atoms is None


def test_a_longer_corridor_needs_no_more_proofs_and_no_more_weighing_a_cell(monkeypatch):
    weighed = []
    part = cave_odds.Part
    monkeypatch.setattr(cave_odds, "Part", lambda *given: weighed.append(1) or part(*given))

    def work(bays):
        rows = ["####", "O...", "....", "....", "####"]
        rows = [f"#{row[1] * 2}{row * bays}#" for row in rows]
        scenario = {"game": "wumpus2", "map": rows, "start": [1, 2]}
        trace = parse_trace(record(scenario, [R, *[F] * 4 * bays, L]), "corridor")
        weighed.clear()
        proofs._needed_again.cache_clear()
        shoot(trace)
        return proofs._needed_again.cache_info().misses, len(weighed)

    (few_proofs, few_parts), (proofs_made, parts) = work(4), work(40)
    assert proofs_made == few_proofs
    assert 0 < parts <= 12 * few_parts
