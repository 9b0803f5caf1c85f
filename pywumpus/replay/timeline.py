"""A whole game as the changes from each step to the next, which is what a page stores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from pywumpus.core.referee import SCRIPTED
from pywumpus.core.scene import Axes, Scene, Spot, Tile, Tiles
from pywumpus.core.world import Step
from pywumpus.files.traces import Trace
from pywumpus.replay.rerun import Rerun, why_beliefs_are_withheld

_STEPS_PER_REPORT = 1000


class Snapshot(NamedTuple):
    """How things stand after one step. Step 0 is the start."""

    action: str
    reason: str  # Given where a plan begins.
    percept: str
    event: str
    score: str
    facts: str
    remark: str
    caveat: str
    spot: Spot
    player: str
    has_jumped: bool
    in_view: list[Spot]
    axes: dict[str, Axes]  # By board, those that have changed.
    tiles: dict[str, Tiles]  # Likewise.


@dataclass(frozen=True)
class Timeline:
    """A snapshot for each step, with what is said of the whole game."""

    title: str
    player: str
    ending: str
    scene: Scene
    snapshots: list[Snapshot]
    trace: Trace

    def legend(self) -> dict[str, str]:
        """Return the meanings of the marks that this game uses."""
        tiles = (
            t
            for snapshot in self.snapshots
            for board in snapshot.tiles.values()
            for t in board.values()
        )
        used = {mark for marks in {t.marks for t in tiles if t} for mark in marks.split()}
        used |= {mark for snapshot in self.snapshots for mark in snapshot.player.split()}
        used |= {self.scene.figure, *(board.blank for board in self.scene.boards), "in-view"}
        keys = self.scene.legend.items()
        legend = {mark: meaning for mark, meaning in keys if mark.removesuffix("-key") in used}
        is_planned = any(end > step for step, (_, end) in enumerate(self.plans()))
        return legend | ({"plan": "planned route"} if is_planned else {})

    def plans(self) -> list[tuple[int, int]]:
        """For each step, return where the next action's plan began, and how far it is drawn."""
        begun, starts = 0, []
        for number, snapshot in enumerate(self.snapshots):
            begun = number if snapshot.reason else begun
            starts.append(begun)
        ends = {start: number for number, start in enumerate(starts)}
        plans = []
        for number, start in enumerate([*starts[1:], 0]):
            is_planned = self.snapshots[start].reason not in ("", SCRIPTED)
            end = min(ends[start], number + self.scene.route_steps) if is_planned else number
            plans.append((start, end))
        return plans


def make_timeline(trace: Trace, progress: Callable[[str], None] | None = None) -> Timeline:
    """Play a trace again, and keep what each step changes."""
    rerun = Rerun(trace, why_beliefs_are_withheld(trace))
    recorder = _Recorder(rerun)
    snapshots = [recorder.take(Step(0, "", rerun.world.percept, "", ""))]
    for step in rerun:
        snapshots.append(recorder.take(step))
        if progress and step.number % _STEPS_PER_REPORT == 0:
            progress(f"drawn {step.number:,} of {len(trace.steps):,} steps")
    report = rerun.report()
    seed = "" if rerun.seed is None else f", seed {rerun.seed}"
    title, player = f"{trace.game.title}: {rerun.scenario.name}", f"Played by {trace.agent}{seed}"
    ending = f"Outcome: {report['outcome']}. {report['reason']}".strip()
    return Timeline(title, player, ending, recorder.scene, snapshots, trace)


class _Recorder:
    """Remembers what is on show, so as to keep only what differs."""

    def __init__(self, rerun: Rerun) -> None:
        game, world, follower = rerun.game, rerun.world, rerun.follower
        if follower.why_no_beliefs:
            self.scene = game.scene(world, None)
            self.scene.boards = self.scene.boards[:1]
            self.scene.caveat = follower.why_no_beliefs
        else:
            self.scene = game.scene(world, follower.reasoner)
        self._rerun = rerun
        self._tiles: dict[tuple[str, Spot], Tile | None] = {}
        self._axes: dict[str, Axes] = {}

    def take(self, step: Step) -> Snapshot:
        scene, changes = self.scene, dict[str, Tiles]()
        for board, tiles in scene.tiles().items():
            for spot, tile in sorted(tiles.items()):
                if self._tiles.get((board, spot)) != tile:
                    self._tiles[board, spot] = changes.setdefault(board, {})[spot] = tile
        axes = {board.name: scene.axes(board.name) for board in scene.boards}
        new_axes = {board: own for board, own in axes.items() if self._axes.get(board) != own}
        self._axes = axes
        return Snapshot(
            action=step.action,
            reason=step.reason,
            percept=self._rerun.game.describe_percept(step.percept),
            event=step.event,
            score=scene.write_score(self._rerun.world.score),
            facts=", ".join(scene.facts()),
            remark=scene.remark(),
            caveat=scene.caveat,
            spot=scene.pose()[0],
            player=scene.player(),
            has_jumped=scene.has_jumped(),
            in_view=list(scene.in_view()),
            axes=new_axes,
            tiles=changes,
        )
