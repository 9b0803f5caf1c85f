version: 1
game: money-maze
seed: 5
keep_money: true
actions: [sense, move 1 0, beam 3 2, beam 0 0, exit]
rules:
  beam_takes_money: false
map: |
  E69#
  0#05
  ##87
