game: custom
rules: {cave: capital-sweep.lp}
generate: {width: 3, height: 3, counts: [{bigHole: 1}, {bigHole: 2}]}
seeds: 2
