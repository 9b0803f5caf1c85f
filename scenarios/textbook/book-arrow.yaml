game: textbook
description: A stench at the start. The arrow misses, and that shows where the wumpus is.
map: |
  ######
  #..P.#
  #....#
  #W..G#
  #>...#
  ######
