"""The simulator."""

from typing import Any

from pywumpus.core.errors import InputError
from pywumpus.core.seeds import stream
from pywumpus.core.wording import name
from pywumpus.core.world import World
from pywumpus.maze.maps import Layout, format_map
from pywumpus.maze.percepts import MazePercept
from pywumpus.maze.rules import (
    BEAM,
    BEEN_THERE,
    COSTS,
    DIRECTIONS,
    ENTRANCE,
    EXIT,
    EXITED,
    MISS_CHANCE,
    MOVE,
    SENSE,
    UNFINISHED,
    Cell,
    Told,
    ahead,
    dollars,
    neighbours,
    parse_action,
)


class MazeWorld(World):
    """A game in a maze, in progress."""

    def __init__(self, layout: Layout, told: Told, seed: int | None, keep_money: bool) -> None:
        """A seed deals fresh money, unless `keep_money` keeps whatever the map gives."""
        self.layout = layout
        self.told = told
        self.rules = told.model_dump(exclude_defaults=True)
        self.step_limit = 1000 + 50 * len(layout.squares)
        self.dealt = layout.deal(seed)  # The money at the start.
        if seed is None or keep_money:
            self.dealt |= layout.drawn_money
        self.position = layout.entrance
        self.been_there: set[Cell] = set()  # The entrance joins it when the agent comes back.
        self.failed = False  # Whether the latest action did.
        self.score = 0
        self.percept = self._own_state()
        self._keep_money = keep_money
        self._sensor = stream(seed, "sensor")
        self._counts = dict.fromkeys(COSTS, 0)
        self._failures = 0
        self._taken = 0  # By the latest action.

    def step(self, action: str) -> None:
        verb, target = parse_action(action)
        if self.outcome is not None:
            raise InputError("the game is over", "Start a new one.")
        self.event, self.failed, self._taken = "", False, 0
        self._counts[verb] += 1
        if target is not None:
            self._travel(verb, target)
        elif verb == EXIT and self.position == self.layout.entrance:
            self.outcome = EXITED
            self.event = f"The agent leaves with {dollars(self.score)}."
        elif verb == EXIT:
            self._fail(f"{name(self.position)} is not the entrance: the exit fails.")
        self.score += self._taken - COSTS[verb]
        self.percept = self._own_state()
        if verb == SENSE:
            seen = {word: self._look(direction) for word, direction in DIRECTIONS.items()}
            self.percept = {**self.percept, "seen": seen}

    def stop(self) -> None:
        self.outcome = UNFINISHED

    def state(self) -> dict[str, Any]:
        return {
            **self._own_state(),
            "failed": self.failed,
            "taken": self._taken,
            "been_there": self.position in self.been_there,
        }

    def figures(self) -> dict[str, Any]:
        taken = sum(self.dealt.get(square, 0) for square in self.been_there)
        return {
            "money_taken": taken,
            "money_left": sum(self.dealt.values()) - taken,
            "senses": self._counts[SENSE],
            "moves": self._counts[MOVE],
            "beams": self._counts[BEAM],
            "failures": self._failures,
        }

    def scenario_keys(self) -> dict[str, Any]:
        # The same seed deals the same squares the same money, so the map stays true beside it.
        optional = {"rules": self.rules, "keep_money": self._keep_money}
        given = {key: value for key, value in optional.items() if value}
        return {**given, "map": format_map(self.layout, self.dealt)}

    def _own_state(self) -> MazePercept:
        return {"square": list(self.position), "money": int(self.score)}

    def _travel(self, verb: str, target: Cell) -> None:
        if verb == MOVE and target not in neighbours(self.position):
            self._fail(f"{name(target)} is not beside {name(self.position)}: the move fails.")
        elif target not in self.layout.squares:
            self._fail(f"There is no square at {name(target)}: the {verb} fails.")
        else:
            self.position = target
            if verb == MOVE or self.told.beam_takes_money or target == self.layout.entrance:
                self._taken = 0 if target in self.been_there else self.dealt.get(target, 0)
                self.been_there.add(target)
            if verb == BEAM:
                haul = f" and takes {dollars(self._taken)}" if self._taken else ""
                self.event = f"The agent beams to {name(target)}{haul}."

    def _fail(self, event: str) -> None:
        self._failures += 1
        self.event, self.failed = event, True

    def _look(self, direction: Cell) -> list[list[int | str]]:
        seen: list[list[int | str]] = []
        square = self.position
        while (square := ahead(square, direction)) in self.layout.squares:
            seen.append([*square, self._status(square)])
        return seen

    def _status(self, square: Cell) -> int | str:
        if square == self.layout.entrance:
            return ENTRANCE
        if square in self.been_there:
            return BEEN_THERE
        return 0 if self._sensor.random() < MISS_CHANCE else self.dealt[square]
