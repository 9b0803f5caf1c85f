"""A whole game as the changes from each step to the next, which is what a page stores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from pywumpus.beebot.world import BeeWorld
from pywumpus.caves.world import CaveWorld
from pywumpus.core.referee import SCRIPTED, Step
from pywumpus.files.traces import Trace
from pywumpus.maze.world import MazeWorld
from pywumpus.replay.geometry import Spot
from pywumpus.replay.rerun import Rerun
from pywumpus.replay.scenes.beebot import BeeScene
from pywumpus.replay.scenes.cave import CaveScene
from pywumpus.replay.scenes.maze import MazeScene
from pywumpus.replay.scenes.scene import Axes, Scene, Tile, Tiles

_STEPS_PER_REPORT = 1000


class Shot(NamedTuple):
    """How things stand after one step. Step 0 is the start."""

    action: str
    reason: str  # Given where a plan begins.
    percept: str
    event: str
    score: str
    facts: str
    caveat: str
    spot: Spot
    degrees: int
    has_jumped: bool
    in_view: list[Spot]
    axes: dict[str, Axes]  # By board, those that have changed.
    tiles: dict[str, Tiles]  # Likewise.


@dataclass(frozen=True)
class Film:
    title: str
    player: str
    ending: str
    scene: Scene
    shots: list[Shot]

    def legend(self) -> dict[str, str]:
        """Return the meanings of the marks that this game uses."""
        tiles = (t for shot in self.shots for board in shot.tiles.values() for t in board.values())
        used = {mark for marks in {t.marks for t in tiles if t} for mark in marks.split()}
        used |= {self.scene.figure, *(board.blank for board in self.scene.boards), "in-view"}
        keys = self.scene.legend.items()
        legend = {mark: meaning for mark, meaning in keys if mark.removesuffix("-key") in used}
        is_planned = any(end > step for step, (_, end) in enumerate(self.plans()))
        return legend | ({"plan": "planned route"} if is_planned else {})

    def plans(self) -> list[tuple[int, int]]:
        """For each step, return where the next action's plan began, and how far it is drawn."""
        begun, starts = 0, []
        for number, shot in enumerate(self.shots):
            begun = number if shot.reason else begun
            starts.append(begun)
        ends = {start: number for number, start in enumerate(starts)}
        plans = []
        for number, start in enumerate([*starts[1:], 0]):
            is_planned = self.shots[start].reason not in ("", SCRIPTED)
            end = min(ends[start], number + self.scene.route_steps) if is_planned else number
            plans.append((start, end))
        return plans


def shoot(trace: Trace, progress: Callable[[str], None] | None = None) -> Film:
    """Play a trace again, and keep what each step changes."""
    rerun = Rerun(trace)
    camera = _Camera(rerun)
    shots = [camera.take(Step(0, "", rerun.world.percept, "", ""))]
    for step in rerun:
        shots.append(camera.take(step))
        if progress and step.number % _STEPS_PER_REPORT == 0:
            progress(f"drawn {step.number:,} of {len(trace.steps):,} steps")
    report = rerun.report()
    seed = "" if rerun.seed is None else f", seed {rerun.seed}"
    title, player = f"{trace.game.title}: {rerun.scenario.name}", f"Played by {trace.agent}{seed}"
    ending = f"Outcome: {report['outcome']}. {report['reason']}".strip()
    return Film(title, player, ending, camera.scene, shots)


def _scene(rerun: Rerun) -> Scene:
    world = rerun.world
    if isinstance(world, CaveWorld):
        return CaveScene(world, rerun.follower)
    if isinstance(world, MazeWorld):
        return MazeScene(world, rerun.follower)
    assert isinstance(world, BeeWorld)
    return BeeScene(world)


class _Camera:
    """Remembers what is on show, so as to keep only what differs."""

    def __init__(self, rerun: Rerun) -> None:
        self.scene = _scene(rerun)
        self._rerun = rerun
        self._tiles: dict[tuple[str, Spot], Tile | None] = {}
        self._axes: dict[str, Axes] = {}

    def take(self, step: Step) -> Shot:
        scene, changes = self.scene, dict[str, Tiles]()
        for board, tiles in scene.tiles().items():
            for spot, tile in sorted(tiles.items()):
                if self._tiles.get((board, spot)) != tile:
                    self._tiles[board, spot] = changes.setdefault(board, {})[spot] = tile
        axes = {board.name: scene.axes(board.name) for board in scene.boards}
        new_axes = {board: own for board, own in axes.items() if self._axes.get(board) != own}
        self._axes = axes
        spot, degrees = scene.pose()
        return Shot(
            action=step.action,
            reason=step.reason,
            percept=self._rerun.game.describe_percept(step.percept),
            event=step.event,
            score=scene.write_score(self._rerun.world.score),
            facts=", ".join(scene.facts()),
            caveat=scene.caveat,
            spot=spot,
            degrees=degrees,
            has_jumped=scene.has_jumped(),
            in_view=list(scene.in_view()),
            axes=new_axes,
            tiles=changes,
        )
