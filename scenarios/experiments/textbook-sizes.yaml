game: textbook
description: What the rational agent's gambles gain, in caves of each size from 4 to 7.
generate: {width: [4, 5, 6, 7], height: [4, 5, 6, 7]}
agents: [cautious, rational]
seeds: 500
