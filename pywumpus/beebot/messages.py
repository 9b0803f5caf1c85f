"""A level and its states as the protocol and traces carry them, and as files spell them."""

from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple, Self, TypedDict

from pydantic import AfterValidator, Field, model_validator

from pywumpus.beebot.level import (
    ARMS,
    DIRECTIONS,
    MAX_SIDE,
    Board,
    Cell,
    State,
    Widget,
    flaws,
    name_cells,
)
from pywumpus.core.agent import Percept, Rules
from pywumpus.core.errors import InputError, look_up, quote, unknown
from pywumpus.core.io.document import Document
from pywumpus.core.io.schema import Section, refusal, validate
from pywumpus.core.wording import listed


def _one_of(kind: str, names: Iterable[str]) -> AfterValidator:
    known = list(names)

    def check(word: str) -> str:
        if word.strip().lower() not in known:
            error = unknown(kind, word, known)
            raise refusal(error.cause, error.remedy)
        return word.strip().lower()

    return AfterValidator(check)


Side = Annotated[int, Field(ge=1, le=MAX_SIDE)]
Size = Annotated[int, Field(ge=min(ARMS), le=max(ARMS))]
Facing = Annotated[str, _one_of("facing", DIRECTIONS)]
Orientation = Annotated[str, _one_of("orientation", (o for size in ARMS for o in ARMS[size]))]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class BeePercept(TypedDict):
    """A state in the protocol's form: a row, a column, and a facing or an orientation for each."""

    bee: list[int | str]
    widgets: list[list[int | str]]


class Marking(Section):
    """What a course asks of a solver. Each pair is for uniform-cost search, then for A*."""

    target_cost: Amount | None = None
    target_seconds: tuple[Amount, Amount] | None = None
    target_nodes: tuple[Annotated[int, Field(ge=0)], Annotated[int, Field(ge=0)]] | None = None


class Told(Marking):
    """The `rules` that an agent is told: all of the level but its state."""

    rows: Side
    cols: Side
    obstacles: tuple[Cell, ...] = ()
    targets: tuple[Cell, ...] = ()
    sizes: tuple[Size, ...] = ()
    handout: bool = False

    @model_validator(mode="after")
    def _check_cells(self) -> Self:
        board = self.board()
        if outside := [c for c in board.obstacles | board.targets if not board.holds(c)]:
            raise refusal(f"{name_cells(outside)} is not on the board", "Count cells from 0.")
        if shared := board.obstacles & board.targets:
            raise refusal(f"a target is on an obstacle at {name_cells(shared)}", "Move one.")
        return self

    def board(self) -> Board:
        obstacles, targets = frozenset(self.obstacles), frozenset(self.targets)
        return Board(self.rows, self.cols, obstacles, targets, self.handout)


class _Sensed(Section):
    """A percept, as files and requests write it."""

    bee: tuple[int, int, Facing]
    widgets: tuple[tuple[int, int, Orientation], ...] = ()


class Level(NamedTuple):
    """A board, its first state, and what the course asks of a solver."""

    board: Board
    start: State
    marking: Marking

    @classmethod
    def from_messages(cls, rules: Rules, percept: Percept) -> "Level":
        told = validate(Told, Document(dict(rules)))
        board, start = told.board(), read_state(percept, told.sizes)
        for flaw in flaws(board, start):
            raise InputError(f"the start is illegal: {flaw.cause}", "Move it to free cells.")
        return cls(board, start, told)

    def rules(self) -> Rules:
        return {
            "rows": self.board.rows,
            "cols": self.board.cols,
            "obstacles": listed(self.board.obstacles),
            "targets": listed(self.board.targets),
            "sizes": [widget.size for widget in self.start.widgets],
            "handout": self.board.handout,
            **self.marking_keys(),
        }

    def marking_keys(self) -> dict[str, Any]:
        keys = set(Marking.model_fields)
        return self.marking.model_dump(mode="json", include=keys, exclude_none=True)


def read_percept(value: object) -> Percept:
    if not isinstance(value, dict):
        remedy = "Write it as {bee: [row, col, facing], widgets: [[row, col, orientation]]}."
        cause = "the percept is missing" if value is None else f"{quote(value)} is not a state"
        raise InputError(cause, remedy)
    return validate(_Sensed, Document(value)).model_dump(mode="json")


def read_state(percept: Percept, sizes: Iterable[int]) -> State:
    """Return the state in a percept that `read_percept` has passed."""
    wanted, (row, column, facing) = list(sizes), percept["bee"]
    if len(percept["widgets"]) != len(wanted):
        cause = f"the state has {len(percept['widgets'])} widgets, and the level {len(wanted)}"
        raise InputError(cause, "Give one for each of the 'sizes' in the rules.")
    entries = zip(percept["widgets"], wanted, strict=True)
    widgets = tuple(read_widget(size, (r, c), lies) for (r, c, lies), size in entries)
    return State((row, column), DIRECTIONS.index(facing), widgets)


def read_widget(size: int, centre: Cell, orientation: str) -> Widget:
    look_up(f"size {size} orientation", orientation, ARMS[size])
    return Widget(size, centre, orientation)


def write_state(state: State) -> BeePercept:
    return {
        "bee": [*state.bee, DIRECTIONS[state.facing]],
        "widgets": [[*widget.centre, widget.orientation] for widget in state.widgets],
    }
