"""The optimal agent, and what regret shows: python -m tests.benchmarks.optimal_play

Name `solving`, `beyond` or `regret` to run one part. Each solve has a fresh process and no cache.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from statistics import fmean, variance

import pywumpus
from pywumpus.caves.textbook.expectimax import Expectimax, Model
from pywumpus.caves.textbook.optimal import problem_of

SEEDS = range(10_000)


def solve_here(width, height, rules):
    began = time.process_time()
    value = Expectimax(Model(problem_of(width, height, rules))).opening_value()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (10**6 if sys.platform == "darwin" else 10**3)
    return float(value), time.process_time() - began, megabytes


def solve(*problems):
    usual = None
    for problem in [(4, 4, {}), *problems]:
        with ProcessPoolExecutor(1) as pool:
            value, seconds, megabytes = pool.submit(solve_here, *problem).result()
        usual = usual or seconds
        cost = f"{seconds:.1f} s, {seconds / usual:.2f} of 4 x 4; {megabytes:.0f} MB"
        print(problem, f"is worth {value:.3f}: {cost}", flush=True)


def solving():
    priors = [(4, 4, {"pit_prior": prior}) for prior in ("1/100", "1/20", "1/10", "1/2")]
    solve(*priors, (4, 4, {"shot_cost": 1}), (5, 3, {}), (8, 2, {}))


def beyond():
    solve((6, 3, {}), (5, 4, {}))


def estimate(values):
    return f"{fmean(values):.2f} +/- {1.96 * (variance(values) / len(values)) ** 0.5:.2f}"


def played(agent, size):
    """Return the score and the regret in each world."""
    scenario = pywumpus.generate("textbook").with_rules({"size": size})
    results = [pywumpus.run(scenario, agent=agent, seed=seed) for seed in SEEDS]
    reviews = (scenario.game.critic(scenario.world(r.seed))(r.actions) for r in results)
    return [result.score for result in results], [review.regret for review in reviews]


def regret():
    players = [("optimal", "known"), ("rational", "known"), ("rational", "unknown")]
    found = {player: played(*player) for player in [*players, ("cautious", "known")]}
    for player, (scores, regrets) in found.items():
        print(player, f"score {estimate(scores)}, regret {estimate(regrets)}")
    ours = found.pop(("rational", "known"))
    for player, theirs in found.items():
        scores, regrets = (
            [a - b for a, b in zip(*pair, strict=True)] for pair in zip(ours, theirs, strict=True)
        )
        # So many games make the 95% interval as narrow as the gap is wide.
        spreads = variance(ours[0]) + variance(theirs[0]), variance(scores), variance(regrets)
        games = [round(1.96**2 * spread / fmean(regrets) ** 2) for spread in spreads]
        print(f"Games to rank it against {player}, by scores, paired scores and regret: {games}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ["solving", "regret"]:
        {"solving": solving, "beyond": beyond, "regret": regret}[part]()
