"""The public rules of Wumpus World II."""

from pywumpus.caves.vocabulary import (
    BUMP,
    CONFOUNDED,
    FORWARD,
    GLITTER,
    LEFT,
    PICKUP,
    RIGHT,
    SCREAM,
    SHOOT,
    STENCH,
    TINGLE,
    Cave,
)

SMALLEST_SIDE = 6

CAVE = Cave(
    name="wumpus2",
    encodings=("grid.lp", "cave.lp", "wumpus2.lp"),
    actions=(FORWARD, LEFT, RIGHT, PICKUP, SHOOT),
    indicators=(CONFOUNDED, STENCH, TINGLE, GLITTER, BUMP, SCREAM),
    facings=("rnorth", "reast", "rsouth", "rwest"),
    trap="portal",
    trap_term="confundus",
    trap_symbol="O",
    trap_sign=TINGLE,
    pickups={PICKUP: GLITTER},
)
