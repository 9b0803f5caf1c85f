game: textbook
generate:
  width: 3
  height: 2
  pit_chance: 0
rules:
  size: known
