"""A history as facts for `asp/maze.lp`. This is bookkeeping, and deduces nothing."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pywumpus.core.added_rules import ADDED_RULES
from pywumpus.core.agent import Percept, Rules
from pywumpus.core.errors import Contradiction, InputError
from pywumpus.core.facts import Atom
from pywumpus.core.wording import name
from pywumpus.maze.rules import (
    BEAM,
    COSTS,
    DIRECTIONS,
    EXIT,
    SENSE,
    Action,
    Cell,
    Told,
    ahead,
    dollars,
    neighbours,
    parse_action,
)


class Standing(NamedTuple):
    """Where the agent is, and what it has, after a step."""

    step: int
    square: Cell
    balance: int

    @classmethod
    def of(cls, step: int, percept: Percept) -> "Standing":
        x, y = percept["square"]
        return cls(step, (x, y), percept["money"])


class MazeHistory:
    """One game, as its agent went through it."""

    def __init__(self, percept: Percept, rules: Rules) -> None:
        if "seen" in percept:
            raise InputError("the first percept has 'seen'", "Give it only after 'sense'.")
        self.told = Told(**{key: value for key, value in rules.items() if key != ADDED_RULES})
        self.standing = Standing.of(0, percept)
        self.entrance = self.standing.square
        self.exited = False
        self.sensed_from: set[Cell] = set()
        self._facts: list[Atom] = []
        self._record([("entrance", self.entrance)], 0)

    @property
    def position(self) -> Cell:
        return self.standing.square

    def facts(self) -> list[Atom]:
        return list(self._facts)

    def observe(self, action: str, percept: Percept) -> None:
        step, done = self.standing.step + 1, parse_action(action)
        if self.exited:
            raise Contradiction(step, "the agent has left the maze")
        self._record(_facts_of_step(self.standing, done, percept, self.told), step)
        self.standing = Standing.of(step, percept)
        self.exited = done.verb == EXIT and self.position == self.entrance
        if done.verb == SENSE:
            self.sensed_from.add(self.position)

    def _record(self, facts: Sequence[Atom], step: int) -> None:
        self._facts += facts


def _facts_of_step(before: Standing, action: Action, percept: Percept, told: Told) -> list[Atom]:
    """Return the step's facts, or raise if the action cannot lead to this square and balance."""
    step, square, balance = Standing.of(before.step + 1, percept)
    verb, target = action
    if verb == SENSE and "seen" not in percept:
        raise InputError("the percept of 'sense' has no 'seen'", "For four walls, give it as {}.")
    if verb != SENSE and "seen" in percept:
        raise InputError(f"the percept of '{action}' has 'seen'", "Give it only after 'sense'.")
    in_reach = verb == BEAM or target in neighbours(before.square)
    arrived = in_reach and square == target
    if not arrived and square != before.square:
        why = f"'{action}' cannot lead from {name(before.square)} to {name(square)}"
        raise Contradiction(step, why)
    takes_money = arrived and (verb != BEAM or told.beam_takes_money)
    gain = balance - before.balance + COSTS[verb]
    if gain < 0 or (gain and not takes_money):
        change = f"{dollars(before.balance)} into {dollars(balance)}"
        why = f"'{action}' costs {dollars(COSTS[verb])}, and cannot turn {change}"
        raise Contradiction(step, why)
    if verb == SENSE:
        return list(_sightings(square, percept, step))
    if arrived:
        return [("entered", square, gain, step) if takes_money else ("landed", square, step)]
    return [("failed", target, step)] if in_reach else []


def _sightings(origin: Cell, percept: Percept, step: int) -> Iterator[Atom]:
    for word, direction in DIRECTIONS.items():
        square = origin
        for x, y, status in percept["seen"].get(word, ()):
            square = ahead(square, direction)
            if (x, y) != square:
                why = f"looking {word}, the next square is {name(square)}, not {name((x, y))}"
                raise Contradiction(step, why)
            yield "saw", square, status, step
        yield "view_ends", square, direction, step
