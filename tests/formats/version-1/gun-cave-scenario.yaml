version: 1
game: gun-cave
actions: [turnright, moveforward, pickup_gun, turnleft, shoot]
rules:
  size: known
  pit_prior: 1/8
map: |
  ######
  #P...#
  #..W.#
  #..U.#
  #.P.G#
  ######
start: [2, 2]
facing: north
