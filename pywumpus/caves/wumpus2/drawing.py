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

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from pywumpus.caves.drawing import believed_cells
from pywumpus.caves.grid import ARROWS, ORIGIN, Cell, neighbours
from pywumpus.caves.percepts import percept_line
from pywumpus.caves.vocabulary import BUMP, CONFOUNDED, GLITTER, SCREAM, STENCH, TINGLE
from pywumpus.caves.world import CaveWorld
from pywumpus.caves.wumpus2.world import CAVE
from pywumpus.core.agent import Agent, Beliefs, Percept
from pywumpus.core.world import DIED, Step

Block = tuple[str, str, str]

_WALL: Block = ("###", "###", "###")
_TOP = {CONFOUNDED: "%", STENCH: "=", TINGLE: "T"}
_BOTTOM = {GLITTER: "*", BUMP: "B", SCREAM: "@"}
_TERMS = ("visited", "safe", "wall", "wumpus", "confundus", STENCH, TINGLE, GLITTER)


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
    yield from ("", ", ".join(actions), *lines) if actions else ("", *latest)


def absolute_map(world: CaveWorld) -> list[str]:
    layout = world.layout

    def block(cell: Cell) -> Block:
        if not layout.is_floor(cell):
            return _WALL
        on = world.signs_at(cell) | {CONFOUNDED: cell == world.frame.cell}
        if cell == world.pose.cell:
            symbol = ARROWS[world.pose.facing]
        else:
            symbol = "W" if cell == world.wumpus else "O" if cell in layout.traps else "s"
        return _block(symbol, on)

    return _grid(layout.rows(), block)


def relative_map(beliefs: Beliefs, percept: Percept) -> list[str]:
    """Draw beliefs around the origin. `percept` gives the indicators that last one step."""
    cells = {term: believed_cells(beliefs, term) for term in _TERMS}
    position = tuple(beliefs.get("position", ORIGIN))
    facing = CAVE.facings.index(beliefs.get("facing", CAVE.facings[0]))

    def block(cell: Cell) -> Block:
        if cell in cells["wall"]:
            return _WALL
        on = {term: cell in cells[term] for term in (STENCH, TINGLE, GLITTER)}
        on[CONFOUNDED] = cell == ORIGIN
        if cell == position:
            return _block(ARROWS[facing], on | {i: percept.get(i, False) for i in (BUMP, SCREAM)})
        if cell in cells["wumpus"]:
            return _block("U" if cell in cells["confundus"] else "W", on)
        if cell in cells["confundus"]:
            return _block("O", on)
        return _block(
            "S" if cell in cells["visited"] else "s" if cell in cells["safe"] else "?", on
        )

    shown = {position, *neighbours(ORIGIN)}.union(*cells.values())
    reach_x, reach_y = (max(abs(cell[axis]) for cell in shown) for axis in (0, 1))
    columns = range(-reach_x, reach_x + 1)
    return _grid(([(x, y) for x in columns] for y in range(reach_y, -reach_y - 1, -1)), block)


def _block(symbol: str, on: Mapping[str, bool]) -> Block:
    top, bottom = (
        "".join(mark if on.get(indicator) else "." for indicator, mark in marks.items())
        for marks in (_TOP, _BOTTOM)
    )
    side = "-" if symbol not in "sS?" or on[GLITTER] else " "  # A coin is an inhabitant too.
    return top, side + symbol + side, bottom


def _grid(rows: Iterable[Sequence[Cell]], block: Callable[[Cell], Block]) -> list[str]:
    lines = []
    for row in rows:
        lines += ["", *map(" ".join, zip(*map(block, row), strict=True))]
    return lines[1:]
