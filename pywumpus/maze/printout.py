"""The course's printout: the maze, a line for each square, the maze again, and the balance."""

from collections.abc import Iterator

from pywumpus.core.referee import Match
from pywumpus.maze.drawing import draw_world
from pywumpus.maze.rules import EXITED, SENSE
from pywumpus.maze.world import MazeWorld


def printout(match: Match, world: MazeWorld) -> Iterator[str]:
    yield from draw_world(world).lines()
    yield f"Current state: {_state(world)}"
    # A line waits for the next action, since the course prints none for the last way home.
    waiting: list[str] = []
    for step in match:
        if world.outcome != EXITED:
            yield from waiting
        silent = step.action == SENSE or world.outcome == EXITED
        waiting = [] if silent else [f"Current state: {_state(world)}"]
    yield from waiting
    yield from draw_world(world).lines()
    if world.outcome == EXITED:
        yield f"Back at the entrance with ${world.score}"
    else:
        yield f"Unfinished, at {_state(world)}"


def _state(world: MazeWorld) -> str:
    return f"{world.position[0]},{world.position[1]} ${world.score}"
