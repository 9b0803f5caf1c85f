game: money-maze
description: The earner against the greedy agent, on the sample layout with fresh money.
scenarios: [maze-sample]
agents: [greedy, earner]
seeds: 2000
