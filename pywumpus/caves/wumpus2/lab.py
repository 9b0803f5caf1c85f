"""The reasoner of Wumpus World II, with the method names that the lab prescribes.

It trusts each percept, so a faulty driver leads to a `Contradiction`. A call that raises changes
nothing.

- It accepts a first game without `reborn`, and a portal that is told by `move` with `confounded`
  on, by `reposition`, or by the two in that order.
- `move` or `explore` before any `reposition` raises `InputError`.
- `reposition` and then a portal's `move` is a second portal, so without a tingle it raises
  `Contradiction`. So do `glitter` after `pickup`, and a bump with another cell's indicators.

`explore()` leads to a safe unvisited cell. With none left it leads to a coin that was left, or to a
shot that may open ground, or else home, where it is `[]`. It begins with `pickup` on a glitter.

`explore(plan)` accepts any safe plan with such a goal. The plan must stay safe even if an unvisited
cell on its way proves to be a wall. A shot that may open ground is a goal at any time, but must
come last; going home without it is accepted too.
"""

from collections.abc import Callable, Iterable, Sequence, Set
from typing import overload

from pywumpus.caves.grid import ORIGIN, Cell, Pose
from pywumpus.caves.knowledge import TRAP, WUMPUS
from pywumpus.caves.planner import pose_after, risk
from pywumpus.caves.reasoner import CaveReasoner
from pywumpus.caves.vocabulary import GLITTER, PICKUP, SHOOT
from pywumpus.caves.wumpus2.agents import safe_plan, shoot_or_go_home
from pywumpus.caves.wumpus2.game import GAME
from pywumpus.core.agent import Beliefs, Percept, Rules
from pywumpus.core.documents import Document, whole_number
from pywumpus.core.errors import InputError
from pywumpus.engine.scenario import read_script

AnyPercept = Percept | Sequence[str | bool] | str


class MapTerm:
    """`term()` lists the cells for which the term holds; `term(x, y)` tests one."""

    def __init__(self, cells: Callable[[], Set[Cell]]) -> None:
        self._cells = cells

    @overload
    def __call__(self) -> list[Cell]: ...
    @overload
    def __call__(self, x: int, y: int) -> bool: ...
    def __call__(self, x: int | None = None, y: int | None = None) -> list[Cell] | bool:
        whole_number("x", x)
        whole_number("y", y)
        if (x is None) != (y is None):
            raise InputError("a cell has two coordinates", "Give both x and y, or neither.")
        return sorted(self._cells()) if x is None else (x, y) in self._cells()


class LabAgent:
    """An agent for Wumpus World II that a driver of your own calls as the lab prescribes.

    A percept is six of "on" or "off", a list of the indicators that are on, a mapping from
    indicators to booleans, or a percept line. A call that raises changes nothing.
    """

    def __init__(self, rules: Rules | None = None) -> None:
        self._rules = GAME.read_rules(Document(dict(rules or {})))
        self._reasoner: CaveReasoner | None = None
        self.visited = self._term(lambda r: r.trail.visited)
        self.wall = self._term(lambda r: r.knowledge.wall)
        self.safe = self._term(lambda r: r.knowledge.safe)
        self.wumpus = self._term(lambda r: r.knowledge.possible(WUMPUS))
        self.confundus = self._term(lambda r: r.knowledge.possible(TRAP))
        self.stench = self._term(lambda r: r.knowledge.stench)
        self.tingle = self._term(lambda r: r.knowledge.trap_sign)
        self.glitter = self._term(lambda r: r.trail.lying[GLITTER])

    def reborn(self) -> None:
        """Forget everything and have the arrow again: before a first game, and after a death."""
        self._reasoner = None

    def reposition(self, percept: AnyPercept) -> None:
        """Start a new map with its first percept: at the start, and after a portal."""
        sensed = GAME.read_percept(percept)
        if self._reasoner is None:
            self._reasoner = GAME.reasoner(sensed, self._rules)
        else:
            self._reasoner.observe(None, sensed)

    def move(self, action: str, percept: AnyPercept) -> None:
        """Learn that `action` led to `percept`. With confounded on, that includes `reposition`."""
        self._started().observe(GAME.read_action(action), GAME.read_percept(percept))

    @overload
    def explore(self) -> list[str]: ...
    @overload
    def explore(self, plan: Iterable[str]) -> bool: ...
    def explore(self, plan: Iterable[str] | None = None) -> list[str] | bool:
        """Return a safe plan, which is empty when all is done; or test the plan given."""
        reasoner = self._started()
        if plan is not None:
            script = read_script(GAME, plan if isinstance(plan, str) else list(plan))
            given = [action for part in script for action in part]
            return risk(reasoner, given) is None and _reaches_goal(reasoner, given)
        actions = list((safe_plan(reasoner) or shoot_or_go_home(reasoner)).actions)
        on_coin = reasoner.pose.cell in reasoner.trail.lying[GLITTER]
        return [PICKUP, *actions] if on_coin and actions != [PICKUP] else actions

    def current(self) -> tuple[int, int, str]:
        """Return x, y and the facing, all relative to the origin."""
        (x, y), facing = self._reasoner.pose if self._reasoner else GAME.cave.start
        return x, y, GAME.cave.facings[facing]

    def hasarrow(self) -> bool:
        return self._reasoner is None or self._reasoner.history.has_arrow

    def beliefs(self) -> Beliefs:
        """Return all the terms at once, as `pywumpus reason --json` prints them."""
        return self._started().full_beliefs()

    def _started(self) -> CaveReasoner:
        """Return the reasoner, or raise `InputError` if there has been no percept yet."""
        if self._reasoner is None:
            raise InputError("the agent has had no percept yet", "Call reposition first.")
        return self._reasoner

    def _term(self, cells: Callable[[CaveReasoner], Set[Cell]]) -> MapTerm:
        return MapTerm(lambda: cells(self._reasoner) if self._reasoner else set())


def _reaches_goal(reasoner: CaveReasoner, actions: Sequence[str]) -> bool:
    """Tell whether a plan reaches one of the goals of `explore`."""
    pose = reasoner.pose
    first_shot = actions.index(SHOOT) if SHOOT in actions else None
    for index, action in enumerate(actions):
        if index == first_shot and _may_open_ground(reasoner, pose):
            return index == len(actions) - 1  # Such a shot must end the plan.
        pose = pose_after(reasoner, pose, action)

    if reasoner.knowledge.unexplored and reasoner.history.coins_due != 0:
        return pose.cell in reasoner.knowledge.unexplored
    if coins := reasoner.trail.lying[GLITTER]:
        return pose.cell in coins and (pose.cell != reasoner.pose.cell or PICKUP in actions)
    if reasoner.pose.cell == ORIGIN:  # Nothing is left to do.
        return not actions
    return pose.cell == ORIGIN


def _may_open_ground(reasoner: CaveReasoner, pose: Pose) -> bool:
    """Tell whether a hit or a miss from `pose` would make some cell safe."""
    outcomes = (reasoner.ground_opened_by(pose, hit) for hit in (True, False))
    return reasoner.history.has_arrow and any(outcomes)
