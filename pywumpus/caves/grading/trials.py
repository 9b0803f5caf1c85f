"""The trials of one grading: designed, seeded at random, or from the user's own scenarios."""

from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from random import Random
from typing import Any

from pywumpus.caves.grading.play_checks import InitialState, holds_hazard, plain_ground
from pywumpus.caves.grading.rubric import (
    HOME,
    INFERENCE,
    MAPPING,
    PATHS,
    PORTAL,
    REBIRTH,
    Keys,
    Trial,
)
from pywumpus.caves.grading.sketches import drawn_out, scenario_of, world_of
from pywumpus.caves.grid import Cell
from pywumpus.caves.planning.routes import Search
from pywumpus.caves.vocabulary import (
    CONFOUNDED,
    FORWARD,
    GLITTER,
    LEFT,
    PICKUP,
    RIGHT,
    SHOOT,
    STENCH,
    Cave,
)
from pywumpus.caves.world import CaveWorld
from pywumpus.core.errors import InputError
from pywumpus.core.grading import Area
from pywumpus.core.scenario import Scenario
from pywumpus.core.seeds import stream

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

_RECIPES = (
    {"reachable": True},
    {"width": 8, "height": 7, "walls": 4, "portals": 2, "coins": 2, "reachable": True},
    {"walls": 2, "coins": 2},
)
_WALK = 40
_MOST_DRAWS = 1000

# The designed trials in which each habit shows. No other shows while the opening is wrong.
_ALL_ROUND = ("two stenches and a kill", "tingles", "death after a miss", "past both hazards")
_PROBES = {
    "opening": _ALL_ROUND,
    "solutions": _ALL_ROUND,
    "portal": ("a portal after a bump", "a portal after a kill", "play after a portal"),
    "pickup": ("coins", "past both hazards"),
    "bump": ("tingles", "past both hazards"),
}


def designed_trials() -> Iterator[Trial]:
    beliefs, play = (MAPPING, INFERENCE), (PATHS, HOME)
    yield _trial("turns", _ROOM, (MAPPING,), "llllrrrrlrrl")
    for name, rows, script in (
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
        yield _credited(_trial(name, rows, play, plays=True))
    # Only Prolog can be offered a plan, and refusing every one passes, so these earn nothing.
    yield _trial("plans beside the wumpus", _LAIR, (), "ffr", offers_plans=True)
    yield _trial("plans beside a portal", _PORTALS, (), "ff", offers_plans=True)

    yield _trial("a portal after a bump", _BOTH, (PORTAL,), "lffrrflfffrl")
    yield _trial("a portal after a kill", _BOTH, (PORTAL,), "ffrslfrl")
    yield _trial("a portal after a glitter", _TRAPDOOR, (PORTAL,), "rfffllffflfrl")
    yield _trial("play after a portal", _TRAPDOOR, (PORTAL,), "fffrfrfffrflf", plays=True)

    yield _trial("death after a miss", _BOTH, (REBIRTH,), "rffsfflfflff", twice=True)
    yield _trial("a new game after a kill", _BOTH, (REBIRTH,), "rffplfflsf", twice=True)
    yield _trial("play in a second game", _BYPASS, (REBIRTH,), plays=True, twice=True)


def probe_trials() -> dict[str, list[Trial]]:
    """Return the trials that decide each habit of a Prolog agent, whatever it is graded on."""
    designed = {trial.name: trial for trial in designed_trials()}
    return {habit: [designed[name] for name in names] for habit, names in _PROBES.items()}


def _trial(name: str, rows: str, areas: tuple[Area, ...], script: str = "", **parts: bool) -> Trial:
    inner = [f"#{row}#\n" for row in rows.split()]
    edge = "#" * len(inner[0].strip()) + "\n"
    keys = {"version": 1, "game": "wumpus2", "map": "".join([edge, *inner, edge])}
    return Trial(name, keys, areas, tuple(_ACTIONS[letter] for letter in script), **parts)


def standard_trials(
    cave: Cave, seed: int, worlds: int, recipe: Mapping[str, Any] | None = None
) -> list[Trial]:
    chance = stream(seed, "grading")
    if not cave.has_portals:
        return [_random_game(cave, number, recipe or {}, chance) for number in range(1, 1 + worlds)]
    trials = list(designed_trials())
    for index in range(worlds):
        play = _random_game(cave, index + 1, recipe or _RECIPES[index % len(_RECIPES)], chance)
        trials += [play, *_random_walks(play.name, play.keys, chance, index)]
    return [trial for trial in trials if is_fair(trial)]


def is_fair(trial: Trial) -> bool:
    """Tell whether the agent can finish a trial without subtle deductions, which are advice."""
    if not trial.plays:
        return True
    world = _after_script(trial)
    beyond = world.things[GLITTER] - plain_ground(world, world.pose.cell)
    return not beyond or beyond.isdisjoint(InitialState(world).reachable_gold())


def _after_script(trial: Trial) -> CaveWorld:
    world = world_of(scenario_of(trial.keys))
    for action in trial.script:
        world.step(action)
    return world


def _has_work(world: CaveWorld) -> bool:
    """Tell whether an agent that did nothing from here on would leave its game unfinished."""
    return not world.things[GLITTER].isdisjoint(plain_ground(world, world.pose.cell))


def _credited(trial: Trial) -> Trial:
    """A game with nothing to do can show a failure, but earns no marks."""
    return trial if _has_work(_after_script(trial)) else replace(trial, areas=())


def scenario_trials(scenario: Scenario) -> Iterator[Trial]:
    """Yield every trial that a scenario allows, so that a counterexample's file replays it."""
    name, keys, is_lab = scenario.name, drawn_out(scenario), world_of(scenario).cave.has_portals
    yield _credited(Trial(name, keys, (PATHS, HOME, *[REBIRTH] * is_lab), plays=True, twice=is_lab))
    if not is_lab:
        return
    script = tuple(action for sequence in scenario.script or () for action in sequence)
    landings = list(_landings(world_of(scenario), script))
    yield Trial(name, keys, (MAPPING, INFERENCE, REBIRTH), script, twice=True)
    yield Trial(name, keys, (), script, offers_plans=True)
    if landings:
        yield _credited(Trial(name, keys, (PORTAL,), script[: landings[0]], plays=True))


def _landings(world: CaveWorld, script: tuple[str, ...]) -> Iterator[int]:
    for step, action in enumerate(script, 1):
        if world.outcome is None:
            world.step(action)
            if world.percept[CONFOUNDED]:
                yield step


def _random_game(cave: Cave, number: int, recipe: Mapping[str, Any], chance: Random) -> Trial:
    for _ in range(_MOST_DRAWS):
        seed = chance.randrange(10**6)
        keys = drawn_out(scenario_of({"game": cave.name, "seed": seed, "generate": dict(recipe)}))
        trial = _credited(Trial(f"random world {number}", keys, (PATHS, HOME), plays=True))
        # Every other world must earn marks. The rest show what the agent does when it is stuck.
        if (trial.areas or number % 2 == 0) and is_fair(trial):
            return trial
    cause = f"none of {_MOST_DRAWS:,} random worlds has gold that plain deductions reach"
    raise InputError(cause, "Give 'generate' more gold, or fewer hazards.")


def _random_walks(name: str, keys: Keys, chance: Random, index: int) -> Iterator[Trial]:
    scenario = scenario_of(keys)
    yield Trial(name, keys, (MAPPING, INFERENCE), _wander(world_of(scenario), chance, _WALK))

    world = world_of(scenario)
    script = _wander(world, chance, _WALK // 3)
    if index % 2:
        script += _walk_into(world, {world.wumpus} if world.wumpus else ())
        yield Trial(name, keys, (REBIRTH,), script, twice=True)
    elif fall := _walk_into(world, world.layout.traps):
        plays = index % 4 == 0 and _has_work(world)
        script += fall + (() if plays else _wander(world, chance, _WALK // 3))
        yield Trial(name, keys, (PORTAL,), script, plays=plays)


def _wander(world: CaveWorld, chance: Random, length: int) -> tuple[str, ...]:
    """Walk at random, into walls but not into hazards."""
    actions = []
    for _ in range(length):
        ahead = world.pose.ahead()
        weights = {
            FORWARD: 0 if holds_hazard(world, ahead) else 30 if world.layout.is_floor(ahead) else 6,
            LEFT: 6,
            RIGHT: 6,
            PICKUP: 15 if world.percept[GLITTER] else 0.5,
            SHOOT: 3 if world.percept[STENCH] else 0.2,
        }
        actions += chance.choices(list(weights), list(weights.values()))
        world.step(actions[-1])
    return tuple(actions)


def _walk_into(world: CaveWorld, goals: Container[Cell]) -> tuple[str, ...]:
    """Walk into the nearest of `goals`; or nowhere, if the way is barred."""
    cells = (cell for row in world.layout.rows() for cell in row)
    floor = {
        cell for cell in cells if world.layout.is_floor(cell) and not holds_hazard(world, cell)
    }
    search = Search(world.pose, floor, goals)
    try:
        actions = search.actions_to(search.nearest(lambda state: state[0] in goals))
    except ValueError:
        return ()
    for action in actions:
        world.step(action)
    return tuple(actions)
