"""The ways in which the lab's drivers differ, any of which an agent may have been written for."""

from typing import NamedTuple

MOVE, REPOSITION, REBORN = "move", "reposition", "reborn"


class Habits(NamedTuple):
    exhausts: bool = True  # Asks for every solution of a call, not only the first.
    opening: tuple[str, ...] = (REBORN, REPOSITION)  # Later games always begin with reborn.
    portal: tuple[str, ...] = (MOVE, REPOSITION)
    glitters_after_pickup: bool = False
    bumps_silently: bool = False  # Sends every other indicator off with a bump.


# For each habit, the alternatives to the usual one, and how a report words them.
ALTERNATIVES: dict[str, dict[object, str]] = {
    "exhausts": {False: "only the first solution of each call is taken"},
    "opening": {
        (REPOSITION,): "the first game begins without reborn",
        (REBORN,): "a game begins without reposition",
    },
    "portal": {
        (REPOSITION,): "a portal is reposition alone",
        (MOVE,): "a portal is move alone",
        (REPOSITION, MOVE): "a portal is reposition and then move",
    },
    "glitters_after_pickup": {True: "Glitter is still on in the percept after pickup"},
    "bumps_silently": {True: "a bump comes with every other indicator off"},
}
