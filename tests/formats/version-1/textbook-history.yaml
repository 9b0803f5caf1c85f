version: 1
game: textbook
rules:
  size: 4
start: []
steps:
  - moveforward: [breeze]
  - turnleft: [breeze]
  - turnleft: [breeze]
  - moveforward: []
  - turnright: []
  - moveforward: [stench]
