game: gun-cave
description: Every agent in default gun caves, beside the score with the map in hand.
agents: [cautious, rational, random]
seeds: 2000
yardsticks: [best]
