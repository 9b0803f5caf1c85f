game: custom
description: Table 4 of Bonet and Geffner (JAIR 2014), with exact beliefs.
rules: {cave: scattered, arrows: 0}
generate:
  - {width: 5, height: 5, counts: {pit: 1, wumpus: 1, gold: 1}}
  - {width: 10, height: 10, counts: {pit: 2, wumpus: 2, gold: 1}}
  - {width: 20, height: 20, counts: {pit: 8, wumpus: 8, gold: 1}}
  - {width: 30, height: 30, counts: {pit: 32, wumpus: 32, gold: 1}}
  - {width: 35, height: 35, counts: {pit: 64, wumpus: 64, gold: 1}}
  - {width: 40, height: 40, counts: {pit: 128, wumpus: 128, gold: 1}}
seeds: 100
