game: money-maze
description: A generated maze with about ten times the squares of the sample.
seed: 1
generate: {width: 42, height: 20}
