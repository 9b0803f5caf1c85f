version: 1
game: custom
actions: [turnleft, moveforward, shoot, moveforward, pickup, turnright, moveforward]
rules:
  cave: several
  arrows: 2
map: |
  ######
  #.P.W#
  #W...#
  #....#
  #>.P.#
  ######
at: {gold: [[1, 3]]}
