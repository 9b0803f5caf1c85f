"""The maze's layout, its simulator, and its environment for reinforcement learning."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pywumpus.core.agent import stream
from pywumpus.core.documents import whole_number
from pywumpus.core.errors import InputError
from pywumpus.core.wording import name
from pywumpus.core.world import Environment, World
from pywumpus.maze.rules import (
    AMOUNTS,
    BEAM,
    BEEN_THERE,
    COSTS,
    DIRECTIONS,
    ENTRANCE,
    EXIT,
    EXITED,
    MAX_NUMBER,
    MISS_CHANCE,
    MONEY_CHANCE,
    MOVE,
    SENSE,
    UNFINISHED,
    Cell,
    MazePercept,
    MazeRules,
    ahead,
    dollars,
    neighbours,
    parse_action,
)

WALL, ENTRANCE_MARK, UNDEALT, VISITED, AGENT = "#", "E", ".", "-", "*"
COURSE_WALL = "WW"

# How an environment's observation writes what the sensor shows.
_UNSEEN = -3
_STATUSES = {ENTRANCE: -2, BEEN_THERE: -1}  # Money stands for itself.


@dataclass(frozen=True)
class MazeLayout:
    """A maze: its squares, its entrance and its money."""

    width: int
    height: int
    entrance: Cell
    squares: frozenset[Cell]  # They include the entrance. Every other cell is a wall.
    drawn_money: Mapping[Cell, int]  # For the squares whose money a map gives.

    def deal(self, seed: int | None) -> dict[Cell, int]:
        """Return fresh money for every square but the entrance."""
        random = stream(seed, "money")
        return {
            square: random.choice(AMOUNTS) if random.random() < MONEY_CHANCE else 0
            for square in sorted(self.squares - {self.entrance})
        }

    def cut_off(self) -> frozenset[Cell]:
        """Return the squares that no walk from the entrance reaches."""
        left = set(self.squares - {self.entrance})
        reached = [self.entrance]
        for square in reached:
            beside = left.intersection(neighbours(square))
            left -= beside
            reached += beside
        return frozenset(left)


def format_map(layout: MazeLayout, money: Mapping[Cell, int]) -> str:
    """Return the `map` of a scenario."""
    symbols = {square: str(money.get(square, UNDEALT)) for square in layout.squares}
    symbols[layout.entrance] = ENTRANCE_MARK
    return "".join(
        "".join(symbols.get((x, y), WALL) for x in range(layout.width)) + "\n"
        for y in range(layout.height)
    )


class MazeWorld(World):
    """A game in a maze, in progress."""

    def __init__(
        self, layout: MazeLayout, told: MazeRules, seed: int | None, keep_money: bool
    ) -> None:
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
        self.failed = False  # Whether the latest action failed.
        self.score = 0
        self.percept = self._place_and_money()
        self._keep_money = keep_money
        self._sensor = stream(seed, "sensor")
        self._counts = dict.fromkeys(COSTS, 0)
        self._failures = 0
        self._taken = 0  # The money that the latest action took.

    def step(self, action: str) -> None:
        verb, target = parse_action(action)
        if self.outcome is not None:
            raise InputError("the game is over", "Start a new one.")
        self.event = ""
        self.failed = False
        self._taken = 0
        self._counts[verb] += 1
        if target is not None:
            self._travel(verb, target)
        elif verb == EXIT and self.position == self.layout.entrance:
            self.outcome = EXITED
            self.event = f"The agent leaves with {dollars(self.score)}."
        elif verb == EXIT:
            self._fail(f"{name(self.position)} is not the entrance: the exit fails.")
        self.score += self._taken - COSTS[verb]
        self.percept = self._place_and_money()
        if verb == SENSE:
            seen = {word: self._look(direction) for word, direction in DIRECTIONS.items()}
            self.percept = {**self.percept, "seen": seen}

    def stop(self) -> None:
        self.outcome = UNFINISHED

    def state(self) -> dict[str, Any]:
        return {
            **self._place_and_money(),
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

    def _place_and_money(self) -> MazePercept:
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
                taking = f" and takes {dollars(self._taken)}" if self._taken else ""
                self.event = f"The agent beams to {name(target)}{taking}."

    def _fail(self, event: str) -> None:
        self._failures += 1
        self.event = event
        self.failed = True

    def _look(self, direction: Cell) -> list[list[int | str]]:
        """Return what the sensor shows in one direction, up to the first wall."""
        seen: list[list[int | str]] = []
        square = self.position
        while (square := ahead(square, direction)) in self.layout.squares:
            seen.append([*square, self._status(square)])
        return seen

    def _status(self, square: Cell) -> int | str:
        """Return what the sensor shows of one square. It may miss the money, and show 0."""
        if square == self.layout.entrance:
            return ENTRANCE
        if square in self.been_there:
            return BEEN_THERE
        return 0 if self._sensor.random() < MISS_CHANCE else self.dealt[square]


class MazeEnvironment(Environment[MazeWorld]):
    """The maze as an environment. The observation is the square, the money and the view.

    `side` is an upper bound on the maze's size, so that the spaces do not give the true size away.
    """

    def __init__(self, world: MazeWorld, *, side: int = 16) -> None:
        self.world = world
        whole_number("side", side, least=2)
        needed = max(self.world.layout.width, self.world.layout.height)
        if needed > side:
            raise InputError(
                f"the maze does not fit in {side} x {side}", f"Pass side={needed} or more."
            )
        self._sight = side - 1
        moves = [f"{MOVE} {word}" for word in DIRECTIONS]
        beams = [f"{BEAM} {x} {y}" for y in range(side) for x in range(side)]
        slots = len(DIRECTIONS) * self._sight
        self.low = [0, 0, -MAX_NUMBER, *[_UNSEEN] * slots]
        self.high = [side - 1, side - 1, MAX_NUMBER, *[max(AMOUNTS)] * slots]
        self.action_names = [SENSE, *moves, EXIT, *beams]

    def act(self, action: str) -> float:
        verb, _, word = action.partition(" ")
        if verb == MOVE:
            x, y = ahead(self.world.position, DIRECTIONS[word])
            action = f"{MOVE} {x} {y}"
        return super().act(action)

    def observe(self) -> Sequence[float]:
        percept = self.world.percept
        numbers = [*percept["square"], percept["money"]]
        for word in DIRECTIONS:
            view = [_STATUSES.get(s, s) for _, _, s in percept.get("seen", {}).get(word, ())]
            numbers += view + [_UNSEEN] * (self._sight - len(view))
        return numbers
