game: wumpus2
description: Where the wumpus died there is no portal, so the agent enters despite a tingle.
map: |
  #######
  ####G##
  ####.##
  #>..W##
  ###O###
  #######
