"""What the maze's agents earn: python -m tests.benchmarks.maze_earnings"""

from statistics import mean, stdev

import pywumpus

MAZES = {
    "The sample layout": (pywumpus.load_scenario("maze-sample"), 2000),
    "Generated, 15 x 9": (pywumpus.generate("money-maze"), 1000),
    "Generated, 15 x 9, no loop or room": (pywumpus.generate("money-maze", loops=0, rooms=0), 500),
    "Generated, 15 x 9, 6 rooms": (pywumpus.generate("money-maze", rooms=6), 500),
    "Generated, 6 x 5": (pywumpus.generate("money-maze", width=6, height=5), 500),
    "Generated, 46 x 22": (pywumpus.load_scenario("maze-large"), 100),
    "The sample layout, beams take no money": (
        pywumpus.load_scenario("maze-sample").with_rules({"beam_takes_money": False}),
        500,
    ),
}
BEST_SEEDS = 200


def with_error(values):
    return f"{mean(values):.1f} +- {stdev(values) / len(values) ** 0.5:.1f}"


def compare(title, scenario, seeds):
    games = {
        agent: [pywumpus.run(scenario, agent=agent, seed=seed) for seed in range(seeds)]
        for agent in ("greedy", "earner")
    }
    greedy, earner = ([game.score for game in played] for played in games.values())
    leads = [ours - theirs for ours, theirs in zip(earner, greedy, strict=True)]
    unfinished = sum(game.outcome != "exited" for played in games.values() for game in played)
    print(f"{title}: {seeds} seeds, {unfinished} games unfinished")
    print(f"  greedy {with_error(greedy)}, earner {with_error(earner)}")
    print(f"  lead, paired by seed {with_error(leads)} ({mean(leads) / mean(greedy):.1%})")


def yardstick(scenario):
    found = [scenario.game.best_score(scenario.world(seed), 10) for seed in range(BEST_SEEDS)]
    proved = sum(best.proved for best in found)
    scores = with_error([best.score for best in found])
    print(f"The sample layout in hand: {scores}, proved for {proved} of {BEST_SEEDS} seeds")


if __name__ == "__main__":
    print("Means in dollars, with their standard errors")
    for title, (scenario, seeds) in MAZES.items():
        compare(title, scenario, seeds)
    yardstick(pywumpus.load_scenario("maze-sample"))
