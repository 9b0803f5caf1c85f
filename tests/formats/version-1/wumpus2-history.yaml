version: 1
game: wumpus2
description: Each way of writing a percept.
rules:
  portals: 3
start: [confounded]
steps:
  - moveforward: [off, on, off, on, off, off]
  - pickup: C-Stench-T-G-B-S
  - shoot: {scream: true}
  - moveforward: [tingle]
