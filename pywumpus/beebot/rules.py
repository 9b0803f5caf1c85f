"""What each action does. `asp/beebot.lp` says the same again, and the tests compare the two."""

from typing import NamedTuple

from pywumpus.beebot.level import ANTICLOCKWISE, CLOCKWISE, Board, Cell, State, Widget, step

FORWARD, REVERSE, SPIN_LEFT, SPIN_RIGHT = "forward", "reverse", "spin_left", "spin_right"
ACTIONS = (FORWARD, REVERSE, SPIN_LEFT, SPIN_RIGHT)  # In the order of the course's numbers.

# Costs are whole tenths everywhere but in what users read, so that sums are exact.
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

# How the bee holds a widget: from its facing, the sixths of a turn to the way from arm to centre.
_IN_LINE, _SIDE_CLOCKWISE, _GLANCES = 0, 2, (1, 5)


class Transition(NamedTuple):
    """What comes of trying an action."""

    outcome: str  # A key of `COSTS`, or of `FAULTS` if the action is invalid.
    state: State | None = None
    moved: int | None = None  # Which widget.

    @property
    def cost(self) -> int:
        return COSTS[self.outcome]


def attempt(board: Board, state: State, action: str) -> Transition:
    """Return what `action` does in a legal state."""
    bee, facing, widgets = state
    if action in (SPIN_LEFT, SPIN_RIGHT):
        sense = CLOCKWISE if action == SPIN_RIGHT else ANTICLOCKWISE
        return Transition("spin", State(bee, (facing + sense) % 6, widgets))
    front = step(bee, facing)
    destination = front if action == FORWARD else step(bee, facing + 3)
    if not board.is_open(destination):
        return Transition("bee_obstacle" if board.holds(destination) else "bee_edge")
    if action == REVERSE and any(destination in widget.cells for widget in widgets):
        return Transition("reverse_into_widget")
    held = next((i for i, widget in enumerate(widgets) if front in widget.cells), None)
    if held is None:
        return Transition("walk", State(destination, facing, widgets))
    outcome, moved = _handle(board, widgets[held], front, facing, action)
    if moved is None:
        return Transition(outcome)
    before, after = widgets[:held], widgets[held + 1 :]
    if fault := _collision(board, moved, destination, before + after):
        return Transition(fault)
    return Transition(outcome, State(destination, facing, (*before, moved, *after)), held)


def _handle(
    board: Board, widget: Widget, front: Cell, facing: int, action: str
) -> tuple[str, Widget | None]:
    """Return how the held widget would move, if nothing were in its way."""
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


def _collision(board: Board, moved: Widget, bee: Cell, others: tuple[Widget, ...]) -> str | None:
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
    """Return a cost as users read it."""
    return tenths / 10


def why_invalid(fault: str) -> str:
    """Put a fault in words, though an edit to `asp/beebot.lp` may have added it."""
    return FAULTS.get(fault, f"it breaks the rule {fault}")
