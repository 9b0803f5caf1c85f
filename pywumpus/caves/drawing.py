"""Compact maps of a cave: as it is, and as the agent believes it to be."""

from collections.abc import Callable, Iterable, Sequence

from pywumpus.caves.grid import ARROWS, Cell, neighbours
from pywumpus.caves.vocabulary import GLITTER, SEE_GUN, Cave
from pywumpus.caves.world import CaveWorld
from pywumpus.core.agent import Beliefs
from pywumpus.core.scene import Picture, Span
from pywumpus.core.wording import join

Key = tuple[Span, str]  # A symbol, and what it means.

_WIDEST_SPACED_MAP = 32  # A wider one gets one character a cell.
_EXAMPLE_RADIUS = 7
WALL = (("#", "bright_black"), "wall")
_COIN = (("G", "bold yellow"), "gold")
_GUN = (("U", "bold blue"), "gun")
_WUMPUS = (("W", "bold red"), "wumpus")
_DEAD_WUMPUS = (("w", "red"), "wumpus, dead")
BLANK = ((" ", ""), "")


def believed_cells(beliefs: Beliefs, term: str) -> set[Cell]:
    return {(x, y) for x, y in beliefs.get(term, ())}


def draw_world(world: CaveWorld) -> Picture:
    layout, cave = world.layout, world.cave
    keys: dict[Cell, Key] = {world.home: (("H", "cyan"), "home")}
    keys |= dict.fromkeys(layout.coins, (("g", "yellow"), "gold, taken"))
    if layout.wumpus:
        keys[layout.wumpus] = _DEAD_WUMPUS
    keys |= dict.fromkeys(world.things.get(SEE_GUN, ()), _GUN)
    keys |= dict.fromkeys(world.things[GLITTER], _COIN)
    keys |= dict.fromkeys(layout.traps, _trap(cave))
    keys[world.pose.cell] = agent_key(world.pose.facing)
    if world.wumpus:
        keys[world.wumpus] = _WUMPUS

    def key_at(cell: Cell) -> Key:
        return keys.get(cell, ((".", ""), "") if layout.is_floor(cell) else WALL)

    picture = lay_out("World", list(layout.rows()), key_at)
    if holdings := world.holdings():
        return picture._replace(rows=[*picture.rows, [(f"holds {join(holdings)}", "cyan")]])
    return picture


def draw_beliefs(
    cave: Cave, beliefs: Beliefs, world: CaveWorld | None = None, showing: Iterable[Cell] = ()
) -> Picture:
    """Draw the agent's map in its own coordinates, turned to line up with `world` if given."""
    keys: dict[Cell, Key] = {}
    wumpus, traps = believed_cells(beliefs, "wumpus"), believed_cells(beliefs, cave.trap_term)
    for cells, key in (
        (believed_cells(beliefs, "safe"), (("s", "green"), "safe")),
        (believed_cells(beliefs, "visited"), ((".", "green"), "visited")),
        (believed_cells(beliefs, SEE_GUN), _GUN),
        (believed_cells(beliefs, "glitter"), _COIN),
        (believed_cells(beliefs, "wall"), WALL),
        (wumpus, (("w?", "red"), "maybe wumpus")),
        (traps, ((cave.trap_symbol.lower() + "?", "magenta"), f"maybe {cave.trap}")),
        (wumpus & traps, (("??", "red"), "maybe either")),
        (believed_cells(beliefs, "certain_wumpus"), _WUMPUS),
        (believed_cells(beliefs, f"certain_{cave.trap_term}"), _trap(cave)),
    ):
        keys |= dict.fromkeys(cells, key)
    if "position" in beliefs and beliefs.get("facing") in cave.facings:
        x, y = beliefs["position"]
        turn = world.frame.facing if world else 0
        keys[x, y] = agent_key((cave.facings.index(beliefs["facing"]) + turn) % 4)

    if world:
        rows = [[world.frame.relative(cell) for cell in row] for row in world.layout.rows()]
    else:
        rows = box_around([*keys, *showing, *neighbours(cave.start.cell)])
    return lay_out("Agent's map", rows, lambda cell: keys.get(cell, BLANK))


def draw_example(
    cave: Cave, beliefs: Beliefs, hazards: Beliefs, focus: Cell, title: str, is_marked: bool = True
) -> Picture:
    """Draw the part around `focus` of one world that fits the beliefs."""
    keys: dict[Cell, Key] = {}
    for cells, key in (
        ({focus} if is_marked else (), (("s", "bold green"), "the cell in question, harmless")),
        *((believed_cells(hazards, term), ((term[0], ""), term)) for term in hazards),
        (believed_cells(beliefs, "visited"), ((".", "green"), "visited")),
        (believed_cells(beliefs, "wall") | believed_cells(hazards, "wall"), WALL),
        (believed_cells(hazards, "lair"), _DEAD_WUMPUS),
        (believed_cells(hazards, cave.trap_term), _trap(cave)),
        (believed_cells(hazards, "wumpus"), _WUMPUS),
    ):
        keys |= dict.fromkeys(cells, key)
    beside = [cell for each in believed_cells(beliefs, "visited") for cell in neighbours(each)]
    near = [
        cell
        for cell in (*beside, *believed_cells(hazards, cave.trap_term))
        if max(abs(cell[0] - focus[0]), abs(cell[1] - focus[1])) <= _EXAMPLE_RADIUS
    ]
    return lay_out(title, box_around([*near, *neighbours(focus)]), lambda c: keys.get(c, BLANK))


def box_around(cells: Iterable[Cell]) -> list[list[Cell]]:
    xs, ys = zip(*cells, strict=True)
    columns = range(min(xs), max(xs) + 1)
    return [[(x, y) for x in columns] for y in range(max(ys), min(ys) - 1, -1)]


def agent_key(facing: int) -> Key:
    return (ARROWS[facing], "bold cyan"), "agent"


def _trap(cave: Cave) -> Key:
    return (cave.trap_symbol, "bold magenta"), cave.trap


def lay_out(title: str, rows: Sequence[Sequence[Cell]], key_at: Callable[[Cell], Key]) -> Picture:
    """Lay cells out with their coordinates: in a turned map, x may run down and y across."""
    across = 0 if rows[0][0][0] != rows[0][1][0] else 1
    down = 1 - across
    spaced = len(rows[0]) <= _WIDEST_SPACED_MAP
    margin = max(len(str(row[0][down])) for row in rows)
    legend: dict[str, Span] = {}
    lines: list[list[Span]] = [[(f"{'xy'[down]:>{margin}}", "dim")]]
    for row in rows:
        line = [(f"{row[0][down]:>{margin}} ", "dim")]
        for (text, style), meaning in map(key_at, row):
            text = text if spaced else text[0]
            line.append((f" {text:<2}" if spaced else text, style))
            legend[meaning] = text, style
        lines.append(line)
    if spaced:
        numbers = [cell[across] for cell in rows[0]]
        crowded = min(numbers) <= -10 or max(numbers) >= 100
        labels = "".join("   " if crowded and number % 2 else f"{number:>3}" for number in numbers)
        lines.append([(f"{' ' * margin}{labels}  {'xy'[across]}", "dim")])
    return Picture(title, lines, [(span, meaning) for meaning, span in legend.items() if meaning])
