"""Maps of a custom cave, in which each kind is its letter."""

from collections.abc import Mapping

from pywumpus.caves.drawing import BLANK, WALL, Key, agent_key, believed_cells, lay_out
from pywumpus.caves.grid import COMPASS, Cell
from pywumpus.core.agent import Beliefs
from pywumpus.core.scene import Picture
from pywumpus.core.wording import join
from pywumpus.custom.board import DEADLY, PRIZE, GroundBoard, board_for
from pywumpus.custom.history import CustomHistory
from pywumpus.custom.world import CustomWorld

_FLOOR, _VISITED = ((".", ""), ""), ((".", "green"), "visited")


def draw_world(world: CustomWorld) -> Picture:
    keys: dict[Cell, Key] = {world.home: ((world.board.letters.home, "cyan"), "home")}
    keys |= {cell: _key(world.board, sorted(kinds)) for cell, kinds in world.there.items() if kinds}
    keys[world.pose.cell] = agent_key(world.pose.facing)
    picture = _picture("World", world.board, keys, _FLOOR)
    if holdings := world.holdings():
        return picture._replace(rows=[*picture.rows, [(f"holds {join(holdings)}", "cyan")]])
    return picture


def draw_beliefs(board: GroundBoard, beliefs: Beliefs) -> Picture:
    deadly = {k: v for k, v in beliefs.get("possible", {}).items() if k in board.at(DEADLY)}
    keys: dict[Cell, Key] = dict.fromkeys(believed_cells(beliefs, "safe"), (("s", "green"), "safe"))
    keys |= dict.fromkeys(believed_cells(beliefs, "visited"), _VISITED)
    for cell, kinds in _by_cell(deadly).items():
        letter = board.letters.kinds[kinds[0]].lower() if len(kinds) == 1 else "?"
        keys[cell] = (f"{letter}?", "red"), f"maybe {kinds[0] if len(kinds) == 1 else 'several'}"
    keys |= {c: _key(board, kinds) for c, kinds in _by_cell(beliefs.get("certain", {})).items()}
    if "position" in beliefs and "facing" in beliefs:
        x, y = beliefs["position"]
        keys[x, y] = agent_key(COMPASS.index(beliefs["facing"]))
    return _picture("Agent's map", board, keys, BLANK)


def draw_example(history: CustomHistory, things: Beliefs, title: str) -> Picture:
    board = board_for(history.setting, ())
    keys: dict[Cell, Key] = dict.fromkeys(history.visited, _VISITED)
    keys |= {cell: _key(board, kinds) for cell, kinds in _by_cell(things).items()}
    return _picture(title, board, keys, BLANK)


def _by_cell(things: Beliefs) -> dict[Cell, list[str]]:
    cells: dict[Cell, list[str]] = {}
    for kind in things:
        for cell in believed_cells(things, kind):
            cells.setdefault(cell, []).append(kind)
    return cells


def _key(board: GroundBoard, kinds: list[str]) -> Key:
    roles = {DEADLY: "bold red", PRIZE: "bold yellow"}
    style = next((s for role, s in roles.items() if board.at(role).keys() & kinds), "bold blue")
    return ("".join(board.letters.kinds.get(kind, kind[0]) for kind in kinds)[:2], style), join(
        kinds
    )


def _picture(title: str, board: GroundBoard, keys: Mapping[Cell, Key], usual: Key) -> Picture:
    width, height = board.setting.size
    rows = [[(x, y) for x in range(width + 2)] for y in reversed(range(height + 2))]
    return lay_out(title, rows, lambda c: keys.get(c, usual) if board.setting.has(c) else WALL)
