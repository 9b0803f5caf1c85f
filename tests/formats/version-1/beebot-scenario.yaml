version: 1
game: beebot
actions: [forward, spin_right, forward]
target_cost: 4.5
target_nodes: [200, 100]
rules:
  handout: true
map: |
  /XX\__/  \__/  \
  \__/aa\__/  \__/
  /  \__/  \__/  \
  \__/3V\__/TT\__/
  /  \__/TT\__/  \
  \__/aa\__/  \__/
  /U.\__/  \__/  \
  \__/  \__/  \__/
obstacles: [[3, 4]]
