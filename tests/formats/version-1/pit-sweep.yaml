game: textbook
generate: {width: 3, height: 2, pit_chance: [0, 0.2, 0.5]}
rules: {size: known}
agents: [optimal]
seeds: {first: 4, count: 3}
yardsticks: [regret]
