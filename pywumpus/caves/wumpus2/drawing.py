"""The lab's printout, in which a cell is 3 x 3 characters.

First comes the absolute map. Then, for each plan or scripted sequence: the actions, the relative
map before them, and a percept line and relative map after each. A relative map is the smallest
that is centred on the origin and shows every belief. After a death come the first percept and map
of the reborn agent. A cell is nine `#` for a wall, or else:

    %  the origin             =  stench                      T  tingle
    -  inhabited, or may be   the agent, or W O U S s ?      -  as on the left
    *  glitter                B  bump, for one step          @  scream, for one step

`U` is either hazard, `S` visited, `s` safe and `?` unknown. A coin counts as an inhabitant.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence, Set

from pywumpus.caves.drawing import (
    AGENT,
    POSSIBLE_EITHER,
    POSSIBLE_TRAP,
    POSSIBLE_WUMPUS,
    START,
    believed_map,
    true_map,
)
from pywumpus.caves.grid import ARROWS, ORIGIN, Cell, neighbours
from pywumpus.caves.knowledge import SAFE, TRAP, VISITED, WALL, WUMPUS
from pywumpus.caves.percepts import percept_line
from pywumpus.caves.vocabulary import BUMP, GLITTER, SCREAM, STENCH, TINGLE
from pywumpus.caves.world import CaveWorld
from pywumpus.caves.wumpus2.world import CAVE
from pywumpus.core.agent import Agent, Beliefs, Percept
from pywumpus.core.world import DIED, Step

Block = tuple[str, str, str]  # The three lines of one cell.

_WALL_BLOCK: Block = ("###", "###", "###")
_TOP = {START: "%", STENCH: "=", TINGLE: "T"}
_BOTTOM = {GLITTER: "*", BUMP: "B", SCREAM: "@"}
# A cell with several of these marks shows the first.
_CENTRE = {
    POSSIBLE_EITHER: "U",
    WUMPUS: "W",
    POSSIBLE_WUMPUS: "W",
    TRAP: "O",
    POSSIBLE_TRAP: "O",
    VISITED: "S",
    SAFE: "s",
}


def printout(
    world: CaveWorld, agent: Agent, steps: Iterable[Step], restart: Callable[[], CaveWorld]
) -> Iterator[str]:
    """Go through a game, yielding the absolute map and then each sequence of actions."""
    yield from absolute_map(world)
    latest = relative_map(agent.beliefs() or {}, {})
    actions: list[str] = []
    lines: list[str] = []
    for step in steps:
        if step.reason and actions:
            yield from ("", ", ".join(actions), *lines)
            actions, lines = [], []
        if not actions:
            lines += latest
        actions.append(step.action)
        if world.outcome == DIED:
            # The next map shows whether the agent forgets everything, as it should.
            reborn = restart()
            agent.start(CAVE.name, dict(reborn.percept), dict(reborn.rules), 0)
            fresh = agent.beliefs() or {}
            lines += ["", f"{step.event} It is reborn at the start.", ""]
            lines += [percept_line(CAVE, reborn.percept), *relative_map(fresh, {})]
        else:
            latest = relative_map(agent.beliefs() or {}, step.percept)
            lines += ["", percept_line(CAVE, step.percept), *latest]
    if actions:
        yield from ("", ", ".join(actions), *lines)
    else:
        yield from ("", *latest)


def absolute_map(world: CaveWorld) -> list[str]:
    truth = true_map(world)

    def block(cell: Cell) -> Block:
        if not world.layout.is_floor(cell):
            return _WALL_BLOCK
        signs = {sign for sign, is_on in world.signs_at(cell).items() if is_on}
        return _block(truth.marks(cell) | signs, truth.facing, unmarked="s")

    return _grid(world.layout.rows(), block)


def relative_map(beliefs: Beliefs, percept: Percept) -> list[str]:
    """Draw beliefs around the origin. `percept` gives the indicators that last one step."""
    believed = believed_map(CAVE, {"position": ORIGIN, "facing": CAVE.facings[0], **beliefs})

    def block(cell: Cell) -> Block:
        marks = believed.marks(cell)
        if WALL in marks:
            return _WALL_BLOCK
        if AGENT in marks:
            marks |= {indicator for indicator in (BUMP, SCREAM) if percept.get(indicator)}
        return _block(marks, believed.facing, unmarked="?")

    shown = {*believed.cells_with([AGENT, WALL, *_TOP, *_CENTRE, *_BOTTOM]), *neighbours(ORIGIN)}
    reach_x, reach_y = (max(abs(cell[axis]) for cell in shown) for axis in (0, 1))
    columns = range(-reach_x, reach_x + 1)
    return _grid(([(x, y) for x in columns] for y in range(reach_y, -reach_y - 1, -1)), block)


def _block(marks: Set[str], facing: int, unmarked: str) -> Block:
    """Draw a cell that is not a wall. `unmarked` is its centre if no mark gives it one."""
    letters = {AGENT: ARROWS[facing], **_CENTRE}
    centre = next((letter for mark, letter in letters.items() if mark in marks), unmarked)
    top, bottom = (
        "".join(symbol if mark in marks else "." for mark, symbol in line.items())
        for line in (_TOP, _BOTTOM)
    )
    side = "-" if centre not in "sS?" or GLITTER in marks else " "  # A coin is an inhabitant too.
    return top, side + centre + side, bottom


def _grid(rows: Iterable[Sequence[Cell]], block: Callable[[Cell], Block]) -> list[str]:
    lines = []
    for row in rows:
        lines += ["", *map(" ".join, zip(*map(block, row), strict=True))]
    return lines[1:]
