"""How many coins the cautious agent wins: python -m tests.benchmarks.cautious_coins"""

from collections import Counter

import pywumpus
from pywumpus.api import begin
from tests.caves.wumpus2_oracle import reachable_without_arrow


def measure(worlds, **options):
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
    print(f"{worlds} worlds {options or 'of the standard kind'}")
    for label, total in totals.items():
        print(f"  {label:<40}{total:>6}")


if __name__ == "__main__":
    measure(1000)
    measure(100, width=12, height=12)
