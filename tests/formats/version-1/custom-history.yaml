version: 1
game: custom
rules:
  cave: several
  size: 4x3
start: []
steps:
  - moveforward: [breeze]
  - turnleft: [breeze]
  - turnleft: [breeze]
  - moveforward: []
  - turnright: []
  - moveforward: [stench]
