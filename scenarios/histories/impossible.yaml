game: wumpus2
description: Two stenches too far apart for one wumpus. Try 'pywumpus explain impossible'.
start: [confounded]
steps:
  - moveforward: [stench]
  - moveforward: []
  - moveforward: []
  - moveforward: [stench]
expect:
  contradiction: 4
