"""Seeded random levels. The targets lie where random play left the widgets, so a plan exists."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from random import Random
from typing import Annotated, Self

from pydantic import Field, model_validator

from pywumpus.beebot.level import ARMS, MAX_SIDE, Board, Cell, State, Widget, distance
from pywumpus.beebot.rules import FORWARD, REVERSE, attempt
from pywumpus.core.errors import InputError
from pywumpus.core.io.schema import Section, refusal
from pywumpus.core.seeds import stream

Side = Annotated[int, Field(ge=4, le=MAX_SIDE)]

_ATTEMPTS = 100
_CHOICES = 5  # Levels to look through for one in which every widget has moved.
_BOUTS = 40
_RUNS_PER_SIDE = 5  # In a bout, for each row and column.
_LONGEST_RUN = 4


class Recipe(Section):
    """The `generate` section."""

    width: Side = 7
    height: Side = 6
    widgets: Annotated[int, Field(ge=1)] = 2
    obstacles: Annotated[int, Field(ge=0)] | None = None
    targets: Annotated[int, Field(ge=1)] | None = Field(
        default=None, description="Target cells; by default, all that the widgets fill"
    )

    @property
    def obstacle_count(self) -> int:
        return self.width * self.height // 10 if self.obstacles is None else self.obstacles

    @model_validator(mode="after")
    def _check_fit(self) -> Self:
        if self.obstacle_count + min(ARMS) * self.widgets + 2 > self.width * self.height:
            raise refusal(
                f"the bee, {self.widgets} widgets and {self.obstacle_count} obstacles have no "
                f"room on {self.height} rows of {self.width} cells",
                "Ask for fewer, or for a larger board.",
            )
        if self.targets and self.targets > max(ARMS) * self.widgets:
            raise refusal(
                f"{self.widgets} widgets cannot cover {self.targets} targets",
                f"Ask for at most {max(ARMS)} targets a widget.",
                "targets",
            )
        return self


def generate(recipe: Recipe, seed: int | None) -> tuple[Board, State]:
    """Return a level that is solvable under either set of rules, and not solved already."""
    chance = stream(seed, "layout")
    empty = Board(recipe.height, recipe.width)
    levels: list[tuple[int, Board, State]] = []
    for _ in range(_ATTEMPTS):
        obstacles = chance.sample(list(empty.cells()), recipe.obstacle_count)
        board = replace(empty, obstacles=frozenset(obstacles))
        start = _scatter(board, _sizes(recipe, chance), chance)
        if start is None:
            continue
        # What the handout allows, the course's program allows too.
        end = _scramble(replace(board, handout=True), start, chance)
        targets = frozenset(chance.sample(sorted(end.covered), recipe.targets or len(end.covered)))
        if not targets <= start.covered:
            moved = len(set(end.widgets) - set(start.widgets))
            levels.append((moved, replace(board, targets=targets), start))
            if moved == recipe.widgets or len(levels) == _CHOICES:
                break
    if not levels:
        raise InputError(
            f"none of {_ATTEMPTS} random boards left the widgets room to move",
            "Ask for fewer widgets or obstacles, or for a larger board.",
        )
    return max(levels, key=lambda level: level[0])[1:]


def _sizes(recipe: Recipe, chance: Random) -> list[int]:
    sizes = chance.choices(list(ARMS), k=recipe.widgets)
    while sum(sizes) < (recipe.targets or 0):
        sizes[sizes.index(min(sizes))] += 1
    return sizes


def _scatter(board: Board, sizes: list[int], chance: Random) -> State | None:
    free = set(board.cells()) - board.obstacles
    widgets = []
    for size in sizes:
        widget = _place(size, free, chance)
        if widget is None:
            return None
        widgets.append(widget)
        free -= widget.cells
    if not free:
        return None
    widgets.sort(key=Widget.reading_order)
    return State(chance.choice(sorted(free)), chance.randrange(6), tuple(widgets))


def _place(size: int, free: set[Cell], chance: Random) -> Widget | None:
    centres = chance.sample(sorted(free), len(free))
    shapes = chance.sample(list(ARMS[size]), len(ARMS[size]))
    candidates = (Widget(size, centre, shape) for centre in centres for shape in shapes)
    return next((widget for widget in candidates if widget.cells <= free), None)


def _scramble(board: Board, start: State, chance: Random) -> State:
    """Drive the widgets far from their start: play in bouts, each from the best state so far."""
    farthest, record = start, 0
    stray_of = cache(partial(_strayed, start))
    for _ in range(_BOUTS):
        for state in _random_play(board, farthest, chance):
            if (strayed := sum(map(stray_of, state.widgets))) >= record:
                farthest, record = state, strayed
    return farthest


def _random_play(board: Board, state: State, chance: Random) -> Iterator[State]:
    """Send the bee on straight runs, and yield the state whenever a widget moves."""
    for _ in range(_RUNS_PER_SIDE * (board.rows + board.cols)):
        state = State(state.bee, chance.randrange(6), state.widgets)
        action = chance.choice((FORWARD, REVERSE))
        for _ in range(chance.randint(1, _LONGEST_RUN)):
            transition = attempt(board, state, action)
            if transition.state is None:
                break
            state = transition.state
            if transition.moved is not None:
                yield state


def _strayed(start: State, new: Widget) -> int:
    """Widgets of one size can stand in for each other, so each counts from the nearest start."""
    return min(distance(new.centre, old.centre) for old in start.widgets if old.size == new.size)
