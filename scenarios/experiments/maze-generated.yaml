game: money-maze
description: The same on generated mazes of several kinds.
generate:
  - {width: 15, height: 9}
  - {width: 15, height: 9, loops: 0, rooms: 0}
  - {width: 15, height: 9, rooms: 6}
  - {width: 6, height: 5}
agents: [greedy, earner]
seeds: 500
