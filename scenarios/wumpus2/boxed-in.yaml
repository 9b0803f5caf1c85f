game: wumpus2
description: A tingle at the start leaves no provably safe step, as in many random worlds.
map: |
  #######
  #....W#
  #.O...#
  #.^.G.#
  #....O#
  #######
