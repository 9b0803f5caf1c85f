game: wumpus2
description: A short example of a sweep. Boldness pays more as portals grow in number.
generate: {width: 7, height: 6, coins: 2, portals: [0, 1, 2, 3, 4, 5]}
agents: [cautious, bold]
seeds: 50
