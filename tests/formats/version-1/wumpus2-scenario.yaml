version: 1
game: wumpus2
description: A coin beside a portal.
seed: 3
agent: bold
actions: [moveforward, pickup, turnright, shoot]
max_steps: 50
rules:
  portals: known
  coins: 2
  portal_prior: 0.1
map: |
  #######
  #O....#
  #..#..#
  #G...W#
  #^....#
  #######
portals: [[4, 4]]
coins: [[3, 1]]
walls: [[2, 4]]
