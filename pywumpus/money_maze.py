"""The calls of the money maze's course, as Python functions.

The course's Prolog keeps one maze in its database. Here, each call is given its game.
"""

from pathlib import Path
from typing import NamedTuple, cast

from pywumpus.api import Result
from pywumpus.core.agent import Agent
from pywumpus.engine.scenario import Scenario
from pywumpus.files.scenarios import load_scenario
from pywumpus.maze.drawing import draw_world
from pywumpus.maze.rules import BEAM, DIRECTIONS, EXIT, MOVE, NAME, SENSE, Action
from pywumpus.maze.world import MazeWorld
from pywumpus.outside.naming import begin

__all__ = ["beam", "draw_maze", "exit", "maze", "move", "my_state", "read_maze", "sense"]

View = list[tuple[int, int, int | str]]  # Squares, nearest first: x, y and status.


class State(NamedTuple):
    """Where the agent is, and its balance."""

    x: int
    y: int
    money: int


class Seen(NamedTuple):
    """What the sensor shows in each direction."""

    north: View
    south: View
    west: View
    east: View


def read_maze(file: str | Path, seed: int | None = None) -> MazeWorld:
    """Start a game in a maze from a file or a bundled name. A seed draws new money."""
    return cast(MazeWorld, _load(file).world(seed))


def draw_maze(game: MazeWorld) -> None:
    """Print the whole maze as it is now."""
    print(*draw_world(game).lines(), sep="\n")


def my_state(game: MazeWorld) -> State:
    """Return the agent's square and balance, for free."""
    return State(*game.position, int(game.score))


def sense(game: MazeWorld) -> Seen:
    """Pay $1 for the squares in sight. Each one's money shows as 0 half of the time."""
    game.step(SENSE)
    seen = game.percept["seen"]
    return Seen(*([(x, y, status) for x, y, status in seen[word]] for word in DIRECTIONS))


def move(game: MazeWorld, x: int, y: int) -> bool:
    """Pay $2 to try a move to an adjacent square, and tell whether it worked."""
    return _attempt(game, Action(MOVE, (x, y)))


def beam(game: MazeWorld, x: int, y: int) -> bool:
    """Pay $4 to try a beam to any square, and tell whether it worked."""
    return _attempt(game, Action(BEAM, (x, y)))


def exit(game: MazeWorld) -> bool:
    """End the game if the agent is at the entrance, and tell whether it was."""
    return _attempt(game, Action(EXIT))


def maze(file: str | Path, seed: int | None = None, *, agent: str | Agent | None = None) -> Result:
    """Play a whole game, print it as the course does, and return how it went."""
    match = begin(_load(file), agent=agent, seed=seed)
    for line in match.printout():
        print(line)
    return Result(**vars(match.result()))


def _load(file: str | Path) -> Scenario:
    scenario = load_scenario(file)
    if scenario.game.name != NAME:
        cause = f"this is a {scenario.game.name} scenario, not a maze"
        raise scenario.document.error(("game",), cause, "Play it with pywumpus.run().")
    return scenario


def _attempt(game: MazeWorld, action: Action) -> bool:
    """Take an action, and tell whether it worked."""
    game.step(str(action))
    return not game.failed
