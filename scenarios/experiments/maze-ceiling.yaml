game: money-maze
description: The best haul on the sample layout, with the maze and its money in hand.
scenarios: [maze-sample]
seeds: 200
yardsticks: [best]
