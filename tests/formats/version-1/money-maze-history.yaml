version: 1
game: money-maze
start: {square: [0, 0], money: 0}
steps:
  - sense: {square: [0, 0], money: -1, seen: {east: [[1, 0, 6], [2, 0, 9]], south: [[0, 1, 0]]}}
  - move 1 0: {square: [1, 0], money: 3}
