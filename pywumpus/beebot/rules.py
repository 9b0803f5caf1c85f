"""BeeBot's rules: a level and its states, what each action does, and how files write them.

Cells are flat-topped hexagons, with odd columns half a cell lower than even ones. A widget is a
rigid piece that fills a centre cell and some of its neighbours, the arms.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, product
from string import ascii_lowercase
from typing import Annotated, Any, NamedTuple, Self, TypedDict

from pydantic import AfterValidator, Field, model_validator

from pywumpus.core.agent import Percept, Rules
from pywumpus.core.caches import cached
from pywumpus.core.documents import Document, Section, refusal, validate
from pywumpus.core.errors import InputError, look_up, quote, unknown
from pywumpus.core.wording import listed, name

Cell = tuple[int, int]  # (row, column); (0, 0) is top left.

# A direction is an index into these: clockwise, and counted modulo 6.
DIRECTIONS = ("up", "up_right", "down_right", "down", "down_left", "up_left")
DIRECTION_CODES = ("U.", "UR", "DR", "D.", "DL", "UL")

_OFFSETS = (
    ((-1, 0), (-1, 1), (0, 1), (1, 0), (0, -1), (-1, -1)),  # From an even column.
    ((-1, 0), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1)),  # From an odd one.
)

# By size and orientation, the directions of the arms.
ARMS = {
    3: {"vertical": {0, 3}, "slant_right": {1, 4}, "slant_left": {2, 5}},
    4: {"up": {0, 2, 4}, "down": {1, 3, 5}},
    5: {"horizontal": {1, 2, 4, 5}, "slant_left": {0, 2, 3, 5}, "slant_right": {0, 1, 3, 4}},
}

CLOCKWISE, ANTICLOCKWISE = 1, -1

MAX_SIDE = 40

FORWARD, REVERSE, SPIN_LEFT, SPIN_RIGHT = "forward", "reverse", "spin_left", "spin_right"
ACTIONS = (FORWARD, REVERSE, SPIN_LEFT, SPIN_RIGHT)  # In the order of the course's numbers.

# Costs are whole numbers of tenths, so that sums are exact. Users see them as decimals.
SPIN, WALK, PULL, PUSH = 1, 10, 15, 18
COSTS = {
    "spin": SPIN,
    "walk": WALK,
    "pull": PULL,
    "push": PUSH,
    "rotate_cw": PUSH,
    "rotate_ccw": PUSH,
}

# Why an action can be invalid. Where several apply, the first is the one named.
FAULTS = {
    "bee_edge": "the bee would leave the board",
    "bee_obstacle": "the bee would hit an obstacle",
    "reverse_into_widget": "the bee would reverse into a widget",
    "reverse_rotation": "the bee holds a widget by the side of an arm, and cannot pull it so",
    "glancing_push": "the handout's rules forbid a glancing push",
    "widget_bee": "the widget would swing into the bee",
    "widget_edge": "the widget would leave the board",
    "widget_obstacle": "the widget would hit an obstacle",
    "widget_widget": "the widget would hit another widget",
}

# How the bee holds a widget: the angle, in sixths of a turn, from the bee's facing to the direction
# from the arm that it holds to the centre.
_IN_LINE, _SIDE_CLOCKWISE, _GLANCES = 0, 2, (1, 5)

_SPELLINGS = {name: name for name in ACTIONS} | {str(n): name for n, name in enumerate(ACTIONS)}

# The board, which never changes, and the state of the bee and the widgets, which does.


def step(cell: Cell, direction: int) -> Cell:
    """Return the neighbour of a cell in one direction."""
    row, column = cell
    down, right = _OFFSETS[column % 2][direction % 6]
    return row + down, column + right


def distance(first: Cell, second: Cell) -> int:
    """Return the fewest steps between two cells of an empty board."""
    across = second[1] - first[1]
    down = (second[0] - second[1] // 2) - (first[0] - first[1] // 2)  # Along a slanted axis.
    return max(abs(across), abs(down), abs(across + down))


def name_cells(cells: Iterable[Cell]) -> str:
    return ", ".join(map(name, sorted(cells)))


class Widget(NamedTuple):
    """A piece of three, four or five cells."""

    size: int
    centre: Cell
    orientation: str

    @property
    def cells(self) -> frozenset[Cell]:
        return _cells(self)

    def slid(self, direction: int) -> "Widget":
        return Widget(self.size, step(self.centre, direction), self.orientation)

    def turned(self, sense: int) -> "Widget":
        """Return the widget after a sixth of a turn, `CLOCKWISE` or `ANTICLOCKWISE`."""
        shapes = ARMS[self.size]
        arms = {(arm + sense) % 6 for arm in shapes[self.orientation]}
        return Widget(self.size, self.centre, next(o for o in shapes if shapes[o] == arms))

    def reading_order(self) -> tuple[int, ...]:
        """Return the key that sorts widgets as a map shows them: by row, even columns first."""
        row, column = self.centre
        return row, column % 2, column


@cached(2**14)
def _cells(widget: Widget) -> frozenset[Cell]:
    arms = ARMS[widget.size][widget.orientation]
    return frozenset([widget.centre, *(step(widget.centre, arm) for arm in arms)])


def letter(index: int) -> str:
    """Return the name of a widget: a to z, then aa, ab and so on."""
    rounds, place = divmod(index, len(ascii_lowercase))
    return (letter(rounds - 1) if rounds else "") + ascii_lowercase[place]


class BeeState(NamedTuple):
    """The bee and the widgets: all that an action can change."""

    bee: Cell
    facing: int
    widgets: tuple[Widget, ...]

    @property
    def covered(self) -> frozenset[Cell]:
        return frozenset().union(*(widget.cells for widget in self.widgets))


@dataclass(frozen=True)
class HexBoard:
    """The board, with its obstacles and targets: all that no action can change."""

    rows: int
    cols: int
    obstacles: frozenset[Cell] = frozenset()
    targets: frozenset[Cell] = frozenset()
    handout: bool = False  # Whether glancing pushes are forbidden, as the course's handout says.

    def cells(self) -> Iterator[Cell]:
        return product(range(self.rows), range(self.cols))

    def holds(self, cell: Cell) -> bool:
        """Tell whether a cell is on the board."""
        return 0 <= cell[0] < self.rows and 0 <= cell[1] < self.cols

    def is_open(self, cell: Cell) -> bool:
        return self.holds(cell) and cell not in self.obstacles

    def is_solved(self, state: BeeState) -> bool:
        return self.targets <= state.covered


class Flaw(NamedTuple):
    """Something that makes a state illegal."""

    cause: str
    widget: int | None  # The index of the widget at fault, or None for the bee.


def flaws(board: HexBoard, state: BeeState) -> Iterator[Flaw]:
    """Yield each way in which a state is illegal: a piece off the board, blocked or overlapping."""
    pieces: list[tuple[int | None, str, frozenset[Cell]]]
    pieces = [(None, "the bee", frozenset([state.bee]))]
    pieces += [(i, f"widget {letter(i)}", widget.cells) for i, widget in enumerate(state.widgets)]
    for index, noun, cells in pieces:
        if outside := [cell for cell in cells if not board.holds(cell)]:
            yield Flaw(f"{noun} is off the board at {name_cells(outside)}", index)
        if blocked := cells & board.obstacles:
            yield Flaw(f"{noun} is on an obstacle at {name_cells(blocked)}", index)
    for (_, other, other_cells), (index, noun, cells) in combinations(pieces, 2):
        if shared := cells & other_cells:
            yield Flaw(f"{noun} overlaps {other} at {name_cells(shared)}", index)


# What each action does. `asp/beebot.lp` says the same again, and the tests compare the two.


class Transition(NamedTuple):
    """What comes of trying an action."""

    outcome: str  # A key of `COSTS`, or of `FAULTS` if the action is invalid.
    state: BeeState | None = None
    moved: int | None = None  # The index of the widget that moved.

    @property
    def cost(self) -> int:
        return COSTS[self.outcome]


def attempt(board: HexBoard, state: BeeState, action: str) -> Transition:
    """Return what `action` does in a legal state."""
    bee, facing, widgets = state
    if action in (SPIN_LEFT, SPIN_RIGHT):
        sense = CLOCKWISE if action == SPIN_RIGHT else ANTICLOCKWISE
        return Transition("spin", BeeState(bee, (facing + sense) % 6, widgets))
    front = step(bee, facing)
    destination = front if action == FORWARD else step(bee, facing + 3)
    if not board.is_open(destination):
        return Transition("bee_obstacle" if board.holds(destination) else "bee_edge")
    if action == REVERSE and any(destination in widget.cells for widget in widgets):
        return Transition("reverse_into_widget")
    held = next((i for i, widget in enumerate(widgets) if front in widget.cells), None)
    if held is None:
        return Transition("walk", BeeState(destination, facing, widgets))
    outcome, moved = _moved_widget(board, widgets[held], front, facing, action)
    if moved is None:
        return Transition(outcome)
    before, after = widgets[:held], widgets[held + 1 :]
    if fault := _collision(board, moved, destination, before + after):
        return Transition(fault)
    return Transition(outcome, BeeState(destination, facing, (*before, moved, *after)), held)


def _moved_widget(
    board: HexBoard, widget: Widget, front: Cell, facing: int, action: str
) -> tuple[str, Widget | None]:
    """Return the kind of move and the widget after it, if nothing were in the way.

    If the bee cannot move the widget like this, return the fault and None.
    """
    angle = next((k for k in range(6) if step(front, facing + k) == widget.centre), _IN_LINE)
    if angle == _IN_LINE and action == FORWARD:
        return "push", widget.slid(facing)
    if angle == _IN_LINE:
        return "pull", widget.slid(facing + 3)
    if action == REVERSE:
        return "reverse_rotation", None
    if angle == _SIDE_CLOCKWISE:
        return "rotate_cw", widget.turned(CLOCKWISE)
    if angle in _GLANCES and board.handout:
        return "glancing_push", None
    # The course's program turns it this way at either glance, wherever the force points.
    return "rotate_ccw", widget.turned(ANTICLOCKWISE)


def _collision(board: HexBoard, moved: Widget, bee: Cell, others: tuple[Widget, ...]) -> str | None:
    """Return the fault if a moved widget hits the bee, the edge, an obstacle or another widget."""
    cells = moved.cells
    if bee in cells:
        return "widget_bee"
    if not all(map(board.holds, cells)):
        return "widget_edge"
    if cells & board.obstacles:
        return "widget_obstacle"
    if any(cells & other.cells for other in others):
        return "widget_widget"
    return None


def spins(sixths: int) -> list[str]:
    """Return the fewest actions that turn the bee clockwise by `sixths` of a full turn."""
    sixths %= 6
    return [SPIN_RIGHT] * sixths if sixths <= 3 else [SPIN_LEFT] * (6 - sixths)


def decimal(tenths: int) -> float:
    """Convert a cost from tenths to the number that users see."""
    return tenths / 10


def why_invalid(fault: str) -> str:
    """Describe a fault in words. One that an edit added to `asp/beebot.lp` is only named."""
    return FAULTS.get(fault, f"it breaks the rule {fault}")


# Actions, levels and states, as the protocol, traces and files write them.


def read_action(text: object) -> str:
    """Return the action that a name, or one of the course's numbers 0 to 3, stands for."""
    spelt = re.sub("(?<=spin)[ -]", "_", str(text).lower()) if isinstance(text, str | int) else text
    if not isinstance(spelt, str) or spelt.strip() not in _SPELLINGS:
        raise unknown("action", spelt, ACTIONS)  # A number is never a good guess at what was meant.
    return _SPELLINGS[spelt.strip()]


def _one_of(kind: str, names: Iterable[str]) -> AfterValidator:
    """Return a validator that accepts one of `names`, in either letter case."""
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


class BeeRules(Marking):
    """The `rules` that an agent is told: the whole level, apart from its state."""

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

    def board(self) -> HexBoard:
        obstacles, targets = frozenset(self.obstacles), frozenset(self.targets)
        return HexBoard(self.rows, self.cols, obstacles, targets, self.handout)


class _PerceptKeys(Section):
    """A percept, as files and requests write it."""

    bee: tuple[int, int, Facing]
    widgets: tuple[tuple[int, int, Orientation], ...] = ()


class Level(NamedTuple):
    """A board, its first state, and what the course asks of a solver."""

    board: HexBoard
    start: BeeState
    marking: Marking

    @classmethod
    def from_messages(cls, rules: Rules, percept: Percept) -> "Level":
        """Rebuild a level from the rules and the first percept that an agent is given."""
        told = validate(BeeRules, Document(dict(rules)))
        board = told.board()
        start = read_state(percept, told.sizes)
        if flaw := next(flaws(board, start), None):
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
    return validate(_PerceptKeys, Document(value)).model_dump(mode="json")


def read_state(percept: Percept, sizes: Iterable[int]) -> BeeState:
    """Return the state in a percept that `read_percept` has passed."""
    wanted = list(sizes)
    row, column, facing = percept["bee"]
    if len(percept["widgets"]) != len(wanted):
        cause = f"the state has {len(percept['widgets'])} widgets, and the level {len(wanted)}"
        raise InputError(cause, "Give one for each of the 'sizes' in the rules.")
    entries = zip(percept["widgets"], wanted, strict=True)
    widgets = tuple(read_widget(size, (r, c), lies) for (r, c, lies), size in entries)
    return BeeState((row, column), DIRECTIONS.index(facing), widgets)


def read_widget(size: int, centre: Cell, orientation: str) -> Widget:
    look_up(f"size {size} orientation", orientation, ARMS[size])
    return Widget(size, centre, orientation)


def write_state(state: BeeState) -> BeePercept:
    return {
        "bee": [*state.bee, DIRECTIONS[state.facing]],
        "widgets": [[*widget.centre, widget.orientation] for widget in state.widgets],
    }
