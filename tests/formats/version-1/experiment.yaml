version: 1
game: wumpus2
description: Two agents, with and without portals.
generate:
  width: 7
  portals: [0, 3]
agents: [cautious, bold]
seeds: {first: 10, count: 2}
rules:
  coins: known
max_steps: 500
limits:
  seconds: 5
