"""How a driver calls a Prolog agent, where the lab leaves that open."""

from collections.abc import Mapping

Habits = Mapping[str, str]

# Each habit's choices, and how a report words them. The first is the usual one.
# An opening or a portal lists its calls in order.
HABITS = {
    "solutions": {"all": "", "first": "only the first solution of each call is taken"},
    "opening": {
        "reborn-reposition": "",
        "reposition": "the first game begins without reborn",
        "reborn": "a game begins without reposition",
        "none": "the first game begins with no call, and later ones with reborn alone",
    },
    "portal": {
        "move-reposition": "",
        "reposition": "a portal is reposition alone",
        "move": "a portal is move alone",
        "reposition-move": "a portal is reposition and then move",
    },
    "pickup": {"glitter-off": "", "glitter-on": "Glitter is still on in the percept after pickup"},
    "bump": {"indicators": "", "alone": "a bump comes with every other indicator off"},
}
USUAL: Habits = {habit: next(iter(choices)) for habit, choices in HABITS.items()}


def departures(habits: Habits, why: str = "To suit the agent") -> list[str]:
    """Return a sentence for each habit that is not the usual one."""
    return [f"{why}, {words}." for h, choice in habits.items() if (words := HABITS[h][choice])]
