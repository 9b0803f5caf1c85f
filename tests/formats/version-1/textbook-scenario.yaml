version: 1
game: textbook
actions: [turnleft, moveforward, shoot, moveforward, moveforward, turnright, moveforward]
rules:
  width: 4..7
  side_prior: 4..5
  shot_cost: 10
map: |
  ######
  #.P..#
  #W...#
  #....#
  #>.P.#
  ######
gold: [1, 3]
