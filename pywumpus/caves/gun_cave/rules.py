"""The public rules of the gun cave."""

from fractions import Fraction

from pywumpus.caves.grid import COMPASS
from pywumpus.caves.pits.rules import ENCODINGS, LAWS, PIT, Stakes
from pywumpus.caves.vocabulary import (
    BREEZE,
    BUMP,
    FORWARD,
    GLITTER,
    LEFT,
    PICKUP,
    PICKUP_GUN,
    RIGHT,
    SCREAM,
    SEE_GUN,
    SHOOT,
    STENCH,
    Cave,
)

FEWEST_PITS = 2
STAKES = Stakes(gold=100, kill=100, death=1000, shot=1, pickup=0)

CAVE = Cave(
    name="gun-cave",
    encodings=(*ENCODINGS, "gun_cave.lp"),
    actions=(FORWARD, LEFT, RIGHT, SHOOT, PICKUP, PICKUP_GUN),
    indicators=(GLITTER, BREEZE, STENCH, SEE_GUN, BUMP, SCREAM),
    facings=COMPASS,
    trap="pit",
    trap_term="pit",
    trap_symbol=PIT,
    trap_sign=BREEZE,
    pickups={PICKUP: GLITTER, PICKUP_GUN: SEE_GUN},
    laws={
        **LAWS,
        SCREAM: "A scream is heard when, and only when, the wumpus is in the next room ahead of "
        "the shot.",
        SEE_GUN: "The gun is seen in its room from the start until it is picked up.",
    },
    trap_prior=Fraction(1, 12),  # Three pits in the standard cave.
    weapon_sign=SEE_GUN,
    shot_range=1,
    spellings={
        "forward": FORWARD,
        "turn(left)": LEFT,
        "turn(right)": RIGHT,
        "pickup(gold)": PICKUP,
        "pickup(gun)": PICKUP_GUN,
    },
)
