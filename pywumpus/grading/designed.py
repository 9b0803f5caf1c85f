"""Trials for Wumpus World II that are drawn by design, each to put one rule to the test."""

from collections.abc import Iterator

from pywumpus.caves.vocabulary import FORWARD, LEFT, PICKUP, RIGHT, SHOOT
from pywumpus.games import LAB_GAME
from pywumpus.grading.findings import Trial
from pywumpus.grading.rubric import HOME, INFERENCE, MAPPING, PATHS, PORTAL, REBIRTH, Area

_ACTIONS = {"f": FORWARD, "l": LEFT, "r": RIGHT, "p": PICKUP, "s": SHOOT}  # As scripts spell them.

# The inner rows of each world, north first.
_ROOM = "..... ..#.. ..... .^..."
_COINS = "..G.. ..... G.... >G..."
_LAIR = "..... ..W.. ..... .^..."
_PORTALS = "..O.. O.... ..... .^..O"
_BOTH = ".O... ..W.. ..... .^.G."
_SCREENED = ".W... .#... .O... .^..."
_CORRIDORS = "G.#.. .##.# ...#G ^#..."
_CORNERED = "G.... ..... O.... ^W..."
_BYPASS = "G.... ..... ..W.. >...O"
_ISLAND = "G...G ..O.. ..... ..^.."
_TRAPDOOR = "G..... ...... ...... ...... .^..G. .O...."


def designed_trials() -> Iterator[Trial]:
    beliefs, play = (MAPPING, INFERENCE), (PATHS, HOME)
    for name, rows, script in (
        ("turns", _ROOM, "llllrrrrlrrl"),
        ("round a wall", _ROOM, "ffrflffrffrfffrfffffrf"),
        ("coins", _COINS, "pfpplflfrfrfflfpllf"),
        ("two stenches and a kill", _LAIR, "ffllflflsfflf"),
        ("a miss", _LAIR, "ffsrsrflfl"),
        ("tingles", _PORTALS, "ffrffrffrff"),
        ("both hazards", _BOTH, "ffrsfrflf"),
        ("a shot through a wall", _SCREENED, "srflffflf"),
    ):
        yield _trial(name, rows, beliefs, script)
    for name, rows in (
        ("coins in the open", _COINS),
        ("corridors", _CORRIDORS),
        ("no safe step", _CORNERED),
        ("past both hazards", _BYPASS),
        ("round a portal", _ISLAND),
    ):
        yield _trial(name, rows, play, plays=True)
    yield _trial("plans beside the wumpus", _LAIR, (PATHS,), "ffr", offers_plans=True)
    yield _trial("plans beside a portal", _PORTALS, (PATHS,), "ff", offers_plans=True)

    yield _trial("a portal after a bump", _BOTH, (PORTAL,), "lffrrflfffrl")
    yield _trial("a portal after a kill", _BOTH, (PORTAL,), "ffrslfrl")
    yield _trial("a portal after a glitter", _TRAPDOOR, (PORTAL,), "rfffllffflfrl")
    yield _trial("play after a portal", _TRAPDOOR, (PORTAL,), "fffrfrfffrflf", plays=True)

    yield _trial("death after a miss", _BOTH, (REBIRTH,), "rffsfflfflff", twice=True)
    yield _trial("a new game after a kill", _BOTH, (REBIRTH,), "rffplfflsf", twice=True)
    yield _trial("play in a second game", _BYPASS, (REBIRTH,), plays=True, twice=True)


def _trial(name: str, rows: str, areas: tuple[Area, ...], script: str = "", **parts: bool) -> Trial:
    inner = [f"#{row}#\n" for row in rows.split()]
    edge = "#" * len(inner[0].strip()) + "\n"
    keys = {"version": 1, "game": LAB_GAME, "map": "".join([edge, *inner, edge])}
    return Trial(name, keys, areas, tuple(_ACTIONS[letter] for letter in script), **parts)
