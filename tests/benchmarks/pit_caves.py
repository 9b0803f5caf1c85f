"""Mean scores in the caves with pits.

python -m tests.benchmarks.pit_caves gun-cave --games 2000 --agents rational cautious random best
python -m tests.benchmarks.pit_caves textbook --worlds FILE.jsonl --agents rational cautious best
"""

import argparse
import json
import time
from collections import Counter
from itertools import islice, product
from pathlib import Path
from statistics import fmean, stdev

import pywumpus

BEST = "best"  # Not an agent: the score with the map in hand.
TOURNAMENT_SIZES = [(4, 4)] * 4 + list(product(range(4, 8), repeat=2))


def generated(game, seeds):
    """Yield scenarios and seeds: default gun caves, or textbook caves of the tournament's sizes."""
    recipes = [{"width": w, "height": h} for w, h in TOURNAMENT_SIZES]
    scenarios = [pywumpus.generate(game, **r) for r in (recipes if game == "textbook" else [{}])]
    for seed in seeds:
        yield scenarios[seed % len(scenarios)], seed


def listed(rows):
    """Yield the textbook cave of each row, whose coordinates count from 0."""
    for row in rows:
        width, height = row["size"]
        wumpus, gold, *pits = (
            [x + 1, y + 1] for x, y in (row["wumpus"], row["gold"], *row["pits"])
        )
        rooms = ["#" * (width + 2), *[f"#{'.' * width}#"] * height, "#" * (width + 2)]
        keys = {"game": "textbook", "map": rooms, "wumpus": wumpus, "gold": gold, "pits": pits}
        yield pywumpus.load_scenario(keys), None


def play(worlds, agent):
    """Return the scores, a tally of the outcomes, and the CPU seconds a game."""
    scores, outcomes, started = [], Counter(), time.process_time()
    for scenario, seed in worlds:
        if agent == BEST:
            scores.append(scenario.game.best_score(scenario.world(seed), 60).score)
        else:
            result = pywumpus.run(scenario, agent=agent, seed=seed)
            scores.append(result.score)
            outcomes[result.outcome] += 1
    return scores, outcomes, (time.process_time() - started) / len(scores)


def mean_and_error(values):
    return f"{fmean(values):.1f} +- {stdev(values) / len(values) ** 0.5:.1f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=["gun-cave", "textbook"])
    parser.add_argument("--worlds", type=Path, help="textbook caves, with a peer_score for each")
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--agents", nargs="+", default=["rational", "cautious", BEST])
    options = parser.parse_args()
    scores = {}
    if options.worlds:
        with options.worlds.open(encoding="utf-8") as file:
            rows = [json.loads(line) for line in islice(file, options.games)]
        worlds, scores["peer"] = list(listed(rows)), [row["peer_score"] for row in rows]
        print(f"{'peer':<9} {mean_and_error(scores['peer'])}")
    else:
        seeds = range(options.first_seed, options.first_seed + options.games)
        worlds = list(generated(options.game, seeds))
    for agent in options.agents:
        own, outcomes, seconds = play(worlds, agent)
        print(f"{agent:<9} {mean_and_error(own)}, {1000 * seconds:.1f} ms a game", dict(outcomes))
        for other, theirs in scores.items():
            gaps = [a - b for a, b in zip(own, theirs, strict=True)]
            print(f"{'':<9} paired against {other}: {mean_and_error(gaps)}", flush=True)
        scores[agent] = own


if __name__ == "__main__":
    main()
