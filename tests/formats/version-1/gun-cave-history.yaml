version: 1
game: gun-cave
start: [see_gun]
steps:
  - pickup(gun)
  - forward: [bump]
  - turn(right): []
  - forward: [stench]
  - shoot: [stench]
