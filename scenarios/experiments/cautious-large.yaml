game: wumpus2
description: The same in 12 x 12 worlds with inner walls.
generate: {width: 12, height: 12}
agents: [cautious]
seeds: 100
yardsticks: [provable]
