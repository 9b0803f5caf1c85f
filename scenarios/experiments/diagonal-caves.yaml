game: custom
description: The diagonal caves of the CLG planner, from 5 x 5 to 40 x 40.
rules: {cave: diagonal, arrows: 0}
generate:
  - {width: 5, height: 5}
  - {width: 10, height: 10}
  - {width: 15, height: 15}
  - {width: 20, height: 20}
  - {width: 25, height: 25}
  - {width: 30, height: 30}
  - {width: 35, height: 35}
  - {width: 40, height: 40}
seeds: 20
