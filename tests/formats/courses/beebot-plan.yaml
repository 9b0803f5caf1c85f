version: 1
actions:
  - forward
  - spin_right
  - forward
