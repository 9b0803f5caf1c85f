game: wumpus2
description: What provably safe play wins in the lab's standard worlds.
generate: {width: 7, height: 6, portals: 3, coins: 1}
agents: [cautious]
seeds: 1000
yardsticks: [provable]
