"""The public rules of the textbook cave."""

from fractions import Fraction

from pywumpus.caves.grid import COMPASS, EAST, Pose
from pywumpus.caves.pits.rules import ENCODINGS, LAWS, PIT, Stakes
from pywumpus.caves.vocabulary import (
    BREEZE,
    BUMP,
    CLIMB,
    FORWARD,
    GLITTER,
    LEFT,
    PICKUP,
    RIGHT,
    SCREAM,
    SHOOT,
    STENCH,
    Cave,
)
from pywumpus.core.agent import Rules

_USUAL_SHOT_COST = 11  # The action, and ten more for the arrow.

CAVE = Cave(
    name="textbook",
    encodings=(*ENCODINGS, "textbook.lp"),
    actions=(FORWARD, LEFT, RIGHT, SHOOT, PICKUP, CLIMB),
    indicators=(STENCH, BREEZE, GLITTER, BUMP, SCREAM),
    facings=COMPASS,
    trap="pit",
    trap_term="pit",
    trap_symbol=PIT,
    trap_sign=BREEZE,
    pickups={PICKUP: GLITTER},
    laws={**LAWS, "corner": "The start, (1,1), is the south-west corner."},
    trap_prior=Fraction(1, 5),
    start=Pose((1, 1), EAST),
    starts_in_corner=True,
    standard_side=4,
    spellings={"forward": FORWARD, "grab": PICKUP},
)


def stakes(rules: Rules) -> Stakes:
    shot = rules.get("shot_cost", _USUAL_SHOT_COST)
    return Stakes(gold=1000, kill=0, death=1000, shot=shot, pickup=1, lowest_score=-1000)
