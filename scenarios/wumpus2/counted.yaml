game: wumpus2
description: Told that there is one portal, the agent passes a tingle that would otherwise stop it.
rules: {portals: 1, coins: 1}
map: |
  #######
  #####.#
  #.###.#
  #.O##G#
  #^....#
  #######
