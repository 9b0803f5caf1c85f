version: 1
game: beebot
rules:
  rows: 4
  cols: 5
  targets: [[1, 3]]
  sizes: [3]
start: {bee: [3, 0, up], widgets: [[1, 1, vertical]]}
steps:
  - forward: {bee: [2, 0, up], widgets: [[1, 1, vertical]]}
  - spin_right: {bee: [2, 0, up_right], widgets: [[1, 1, vertical]]}
