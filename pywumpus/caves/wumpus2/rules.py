"""The public rules of Wumpus World II."""

from fractions import Fraction

from pywumpus.caves.vocabulary import (
    BUMP,
    CONFOUNDED,
    FORWARD,
    GLITTER,
    LEFT,
    PICKUP,
    RIGHT,
    SCREAM,
    SHARED_LAWS,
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
    laws={
        **SHARED_LAWS,
        STENCH: "There is a stench when, and only when, the live wumpus is in a neighbouring cell.",
        TINGLE: "There is a tingle when, and only when, a portal is in a neighbouring cell.",
        "no_sharing": "The cell where the wumpus is, or died, holds no portal and no coin.",
        CONFOUNDED: "Only walking into a portal confounds the agent.",
        "teleport": "Only a portal sends the agent elsewhere.",
        "trap_count": "The number of portals is {trap_count}.",
        "coin_count": "The number of coins on this map is {coin_count}.",
    },
    trap_prior=Fraction(3, 20),  # As in the lab's standard world.
)
