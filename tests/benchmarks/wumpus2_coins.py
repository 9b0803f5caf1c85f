"""How many coins the agents win: python -m tests.benchmarks.wumpus2_coins"""

from collections import Counter

import pywumpus
from pywumpus.api import begin
from tests.caves.wumpus2_oracle import around, portal_free_ground, reachable_without_arrow


def cautious(worlds, **options):
    scenario, totals = pywumpus.generate(**options), Counter()
    for seed in range(worlds):
        match = begin(scenario, seed=seed)
        result, layout = match.result(), match.world.layout
        due = layout.coins & reachable_without_arrow(layout)
        missed = due & match.world.things["glitter"]
        totals.update(
            {
                "deaths": result.outcome == "died",
                "portals entered": result.figures["teleports"],
                "ended at home": result.outcome == "home",
                "coins": len(layout.coins),
                "provably reachable without the arrow": len(due),
                "of those, collected": len(due - missed),
                "further coins won by the arrow": result.score - len(due - missed),
            }
        )
    show(f"cautious, {worlds} worlds {options or 'of the standard kind'}", totals)


def bold(worlds):
    scenario, totals = pywumpus.generate(coins=2), Counter()
    for seed in range(worlds):
        match = begin(scenario, agent="bold", seed=seed)
        result, layout = match.result(), match.world.layout
        due = layout.coins & portal_free_ground(layout)
        # Beside the wumpus, the only safe move is along the shot, and that may be into a wall.
        is_trapped = layout.wumpus in around(layout.start.cell) and not layout.is_floor(
            layout.start.ahead()
        )
        totals.update(
            {
                "deaths": result.outcome == "died",
                "ended at home": result.outcome == "home",
                "actions": len(result.actions),
                "teleports": result.figures["teleports"],
                "coins with a portal-free path": len(due),
                "of those, collected": len(due - match.world.things["glitter"]),
                "of those, lost to a trapped start": len(due) * is_trapped,
            }
        )
    show(f"bold, {worlds} standard worlds with two coins", totals)


def show(title, totals):
    print(title)
    for label, total in totals.items():
        print(f"  {label:<40}{total:>8}")


if __name__ == "__main__":
    cautious(1000)
    cautious(100, width=12, height=12)
    bold(5000)
