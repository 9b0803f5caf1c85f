"""Where two cave files differ on one small board: in layouts, in percepts, or in beliefs."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from pywumpus.caves.custom.board import AT, DANGER, HARM, SENSED, TARGET, Claim, board_for
from pywumpus.caves.custom.layouts import complete
from pywumpus.caves.custom.reasoner import CustomReasoner
from pywumpus.caves.custom.rules import Setting
from pywumpus.caves.custom.world import CustomWorld
from pywumpus.caves.grid import ORIGIN, Cell
from pywumpus.caves.vocabulary import FORWARD, GLITTER, LEFT, PICKUP, RIGHT, SHOOT
from pywumpus.core.agent import Percept, Rules
from pywumpus.core.errors import Contradiction, InputError
from pywumpus.core.solver import GroundSolver, Rule
from pywumpus.core.wording import name

LISTED, DRAWN, SENSED_IN, WALKS, STEPS = 300, 24, 60, 6, 30  # On each board.

_DENSITIES = (0.1, 0.3, 0.6, 0.9)
_CLAUSES = {
    SENSED: "{term} is sensed in {cell}",
    HARM: "{cell} is deadly",
    GLITTER: "{cell} glitters",
    TARGET: "an arrow kills a {term}",
}
_MODES = {True: "it is so", None: "it may be so", False: "it is not so"}

Layout = frozenset[tuple[str, Cell]]


class Difference(NamedTuple):
    """What each file says of one layout, or of one history in it. It quotes no rule."""

    check: str
    layout: Layout
    said: str
    truth: str
    steps: Sequence[tuple[str | None, Percept]] = ()


class Side:
    """One file on one board."""

    def __init__(self, rules: Rules) -> None:
        self.rules, self.board = rules, board_for(Setting.of(rules), ())
        self._places = {(claim.term, claim.cell): n for claim, n in self.board.claims(AT)}
        self._signs = dict(self.board.claims(*_CLAUSES))
        self._placing = self.board.rules_for(self._places.values())
        self._solver = GroundSolver(self.board.ground.rules, self._signs.values())

    def layouts(self, chance: Random) -> Iterator[Layout]:
        """Yield the sparsest, which on a tiny board are all of them, and then some of any kind."""
        atoms = list(self._places.values())
        solver = GroundSolver(self._placing, atoms, [-atom for atom in atoms])
        for _ in range(LISTED):
            if (found := solver.solve()[0]) is None:
                return
            yield self._layout(found)
            solver.add([Rule.of([], [atom if atom in found else -atom for atom in atoms])])
        for _ in range(DRAWN):
            density = {kind: chance.choice(_DENSITIES) for kind in self.board.kinds}
            wishes = [
                a if chance.random() < density[k] else -a for (k, _), a in self._places.items()
            ]
            chance.shuffle(wishes)
            yield self._layout(GroundSolver(self._placing, atoms, wishes).solve()[0] or set())

    def allows(self, layout: Layout) -> bool:
        return (
            layout <= self._places.keys()
            and self._solver.solve(self._fixing(layout))[0] is not None
        )

    def signs(self, layout: Layout) -> dict[Claim, bool | None]:
        """Return what must or may be met in a layout that it allows."""
        values = dict(self._solver.decided(self._fixing(layout)) or ())
        return {claim: values.get(atom) for claim, atom in self._signs.items()}

    def _fixing(self, layout: Layout) -> list[int]:
        return [atom if place in layout else -atom for place, atom in self._places.items()]

    def _layout(self, atoms: set[int]) -> Layout:
        return frozenset(place for place, atom in self._places.items() if atom in atoms)


def compare(own: Side, right: Side, chance: Random) -> list[Difference | None]:
    """Return the smallest difference that is found in layouts, in percepts and in beliefs."""
    theirs = _by_size(right.layouts(chance))
    # A stream of its own, so that the student's file cannot change the other trials.
    layouts = _by_size([*theirs, *own.layouts(Random(chance.random()))])
    disputed = [layout for layout in layouts if own.allows(layout) != right.allows(layout)]
    shared = [layout for layout in theirs if own.allows(layout)]
    # With no layout in common, nothing can show that the senses agree.
    unshared = _in_layouts(own, right, disputed[0]) if disputed else None
    sensed = (_in_percepts(own, right, layout) for layout in _sample(shared, SENSED_IN, chance))
    walked = [_in_beliefs(own, right, layout, chance) for layout in _sample(theirs, WALKS, chance)]
    return [
        unshared,
        next(filter(None, sensed), None) if shared else unshared,
        min(
            filter(None, walked),
            key=lambda found: len(found.steps),
            default=None if theirs else unshared,
        ),
    ]


def _by_size(layouts: Iterable[Layout]) -> list[Layout]:
    return sorted(set(layouts), key=lambda layout: (len(layout), sorted(layout)))


def _sample(layouts: list[Layout], count: int, chance: Random) -> list[Layout]:
    """Return the smallest, the largest and some others, in order."""
    third = count // 3
    others = chance.sample(layouts, min(third, len(layouts)))
    return _by_size([*layouts[:third], *others, *layouts[-third:]])


def _in_layouts(own: Side, right: Side, layout: Layout) -> Difference:
    for thing in sorted(layout):
        if own.allows(layout - {thing}) != right.allows(layout - {thing}):
            return _in_layouts(own, right, layout - {thing})
    words = "This layout is allowed.", "This layout is not allowed."
    if own.allows(layout):
        return Difference("allows-too-much", layout, *words)
    return Difference("allows-too-little", layout, *words[::-1])


def _in_percepts(own: Side, right: Side, layout: Layout) -> Difference | None:
    said, truth = own.signs(layout), right.signs(layout)
    targets, kinds = right.board.at(TARGET), {kind for kind, _ in layout}
    # Nothing is sensed in a room that no agent can enter and live.
    barred = {c for kind, c in layout if kind in right.board.at(DANGER, c) and kind not in targets}
    for claim in sorted({*said, *truth}):
        predicate, cell, term, _ = claim
        is_met = term in kinds if cell == ORIGIN else predicate == HARM or cell not in barred
        if is_met and said.get(claim, False) != truth.get(claim, False):
            clause = _CLAUSES[predicate].format(term=term, cell=name(cell))
            mine, theirs = (_MODES[side.get(claim, False)] for side in (said, truth))
            return Difference(
                predicate, layout, f"Whether {clause}: {mine}.", f"{theirs.capitalize()}."
            )
    return None


def _in_beliefs(own: Side, right: Side, layout: Layout, chance: Random) -> Difference | None:
    try:
        world = CustomWorld(right.board, complete(right.board, layout), right.rules)
    except InputError:  # Its start is deadly.
        return None
    steps: list[tuple[str | None, Percept]] = [(None, world.percept)]
    truth = CustomReasoner(world.percept, right.rules)
    try:
        said = CustomReasoner(_on(world.percept), own.rules)
        while not (wrong := _first_wrong(said, truth)) and len(steps) <= STEPS:
            action = _next_action(world, len(steps), chance)
            world.step(action)
            steps.append((action, world.percept))
            truth.observe(action, world.percept)
            said.observe(action, _on(world.percept))
    except (Contradiction, InputError):
        wrong = "No layout fits this history.", "This one does."
    return wrong and Difference("differ", layout, *wrong, steps)


def _next_action(world: CustomWorld, step: int, chance: Random) -> str:
    if step == 1 and chance.random() < 1 / 3:  # Only now, since each new shot is ground anew.
        return SHOOT
    ahead = world.pose.ahead()
    is_open = world.layout.is_floor(ahead) and not world.there.get(ahead, set()) & world.deadly
    return (
        PICKUP if world.percept[GLITTER] else chance.choice([LEFT, RIGHT, *[FORWARD] * 4 * is_open])
    )


def _first_wrong(said: CustomReasoner, truth: CustomReasoner) -> tuple[str, str] | None:
    mine, theirs = _believed(said), _believed(truth)
    for belief in sorted(mine ^ theirs)[:1]:
        words = f"It follows that {belief}.", f"It does not follow that {belief}."
        return words if belief in mine else (words[1], words[0])
    return None


def _believed(reasoner: CustomReasoner) -> set[str]:
    modes = {"may": reasoner.possible, "must": reasoner.certain}
    return {f"{name(cell)} is safe" for cell in reasoner.safe} | {
        f"{name(cell)} {mode} hold a {kind}"
        for mode, by_kind in modes.items()
        for kind, cells in by_kind.items()
        for cell in cells
    }


def _on(percept: Percept) -> Percept:
    return {word: True for word in percept if percept[word]}
