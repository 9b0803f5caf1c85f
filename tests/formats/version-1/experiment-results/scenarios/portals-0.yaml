game: wumpus2
generate:
  width: 7
  portals: 0
max_steps: 500
rules:
  coins: known
