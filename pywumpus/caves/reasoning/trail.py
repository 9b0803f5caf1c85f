"""Dead reckoning: from actions and percepts to observations about cells."""

from pywumpus.caves.grid import DIRECTIONS, Cell, Pose
from pywumpus.caves.reasoning.observation import (
    BUMPED,
    OFF,
    ON,
    PICKED,
    SHOT,
    STOOD,
    Observation,
)
from pywumpus.caves.reasoning.outline import Outline
from pywumpus.caves.vocabulary import BUMP, FORWARD, SCREAM, SHOOT, STENCH, TURNS, Cave


class Trail:
    """Where the agent has been in one frame, and what it sensed. Repeats are left out."""

    def __init__(self, cave: Cave, start: Pose) -> None:
        self.pose = start
        self.visited: set[Cell] = set()
        self.outline = Outline(start.cell)
        self.observations: list[Observation] = []
        self.at: dict[Cell, list[Observation]] = {}
        self.wumpus_evidence: list[Observation] = []
        self.lying: dict[str, set[Cell]] = {thing: set() for thing in cave.pickups.values()}
        self._cave = cave
        self._lasting = frozenset(cave.lasting)
        self._last_sensed: dict[Cell, frozenset[str]] = {}

    def read(
        self, step: int, action: str | None, on: frozenset[str], armed: bool
    ) -> tuple[Pose, list[Observation]]:
        """Return the pose after a step (None is the arrival), and what is new. Changes nothing."""
        pose = self.pose
        news = []
        if action in TURNS:
            pose = pose.turned(TURNS[action])
        elif action == FORWARD and BUMP not in on:
            pose = pose.forward()
        elif action == FORWARD:
            wall = pose.ahead()
            if wall in self.visited or wall not in self.at:
                news.append(Observation(step, BUMPED, wall, "", DIRECTIONS[pose.facing]))
        elif action == SHOOT and armed:
            news += shot_observations(step, pose, hit=SCREAM in on)
        elif (thing := self._cave.pickups.get(action or "")) and pose.cell in self.lying[thing]:
            news.append(Observation(step, PICKED, pose.cell, thing))

        cell = pose.cell
        cell_may_have_changed = news and news[0].kind != BUMPED
        if SCREAM in on and not (action == SHOOT and armed):
            news.append(Observation(step, ON, cell, SCREAM))
        if cell not in self.visited:
            news.append(Observation(step, STOOD, cell))
        if cell_may_have_changed or self._last_sensed.get(cell) != on & self._lasting:
            news += [Observation(step, ON if i in on else OFF, cell, i) for i in self._cave.lasting]
        return pose, news

    def record(self, pose: Pose, on: frozenset[str], news: list[Observation]) -> None:
        self.pose = pose
        if not news:
            return
        self.visited.add(pose.cell)
        self.outline.add_floor(pose.cell)
        if news[0].kind == BUMPED:
            self.outline.add_wall(news[0].cell)
        self.observations += news
        for observation in news:
            self.at.setdefault(observation.cell, []).append(observation)
            if observation.is_about_wumpus():
                self.wumpus_evidence.append(observation)
        if SCREAM in on:  # The same stench again would be news after a kill.
            self._last_sensed = {c: s for c, s in self._last_sensed.items() if STENCH not in s}
        self._last_sensed[pose.cell] = on & self._lasting
        for thing, cells in self.lying.items():
            (cells.add if thing in on else cells.discard)(pose.cell)


def shot_observations(step: int, pose: Pose, hit: bool) -> list[Observation]:
    return [
        Observation(step, SHOT, pose.cell, "", DIRECTIONS[pose.facing]),
        Observation(step, ON if hit else OFF, pose.cell, SCREAM),
    ]
