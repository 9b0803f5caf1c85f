"""From facts to beliefs. With `history.py` and the rules in `asp/`, this is the whole idea.

clingo is given the rules and the facts. Each answer set is one world that fits the history. What
holds in some of them (a brave consequence) is possible, and what holds in all (a cautious one) is
known. No answer set means that the history contradicts itself.

`KnowledgeBase` solves the whole history at every step. `slicing/` gets the same answers sooner.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple, Self, cast

from pywumpus.caves.drawing import draw_beliefs
from pywumpus.caves.grid import Cell, Pose, neighbours
from pywumpus.caves.history import CaveHistory, News, Step, Trail, shot_observations
from pywumpus.caves.percepts import CaveBeliefs
from pywumpus.caves.vocabulary import STENCH, Cave
from pywumpus.core.agent import Percept, Rules, Steps
from pywumpus.core.errors import Contradiction
from pywumpus.core.scene import Picture
from pywumpus.core.wording import listed, name
from pywumpus.logic.encodings import Encodings
from pywumpus.logic.reasoner import Reasoner
from pywumpus.logic.solver import Atom, Consequences, Program

TRAP = "trap"
WUMPUS = "wumpus"  # Alive.
LAIR = "lair"  # Where the wumpus is, or died.
SAFE, WALL, VISITED = "safe", "wall", "visited"


class Hazards(NamedTuple):
    """Which of TRAP, WUMPUS and LAIR a cell may hold, and which it must."""

    possible: frozenset[str]
    certain: frozenset[str]

    def is_unsure_of(self, hazard: str) -> bool:
        return hazard in self.possible and hazard not in self.certain

    @property
    def is_undecided(self) -> bool:
        return self.possible != self.certain


CLEAR = Hazards(frozenset(), frozenset())


class Verdict(NamedTuple):
    """clingo's answer about some cells."""

    hazards: dict[Cell, Hazards]
    known: dict[str, set[Cell]]  # For each term, such as "safe", where it holds in every world.


def solve(cave: Cave, encodings: Encodings, facts: Iterable[Atom]) -> Verdict | None:
    """Return what follows from some facts, or None if no world fits them."""
    consequences = Program(encodings.sources, facts).consequences()
    return consequences and read_verdict(cave, consequences)


def read_verdict(cave: Cave, consequences: Consequences) -> Verdict:
    brave, cautious = map(cells_by_term, consequences)
    terms = {cave.trap_term: TRAP, "wumpus": WUMPUS, "lair": LAIR}

    def held(cells: Mapping[str, set[Cell]], cell: Cell) -> frozenset[str]:
        return frozenset(hazard for term, hazard in terms.items() if cell in cells[term])

    in_question = sorted({cell for term in (*terms, SAFE, WALL) for cell in brave[term]})
    hazards = {cell: Hazards(held(brave, cell), held(cautious, cell)) for cell in in_question}
    return Verdict(hazards, {STENCH: set(), **cautious})


def cells_by_term(atoms: Iterable[Atom]) -> dict[str, set[Cell]]:
    cells = defaultdict(set)
    for atom in atoms:
        match atom:
            case (term, int(x), int(y)):  # Whatever else is shown is no belief.
                cells[term].add((x, y))
    return cells


class Knowledge:
    """Verdicts as one map, in the sets that a planner asks about."""

    def __init__(self, trail: Trail) -> None:
        self.suspects: dict[Cell, Hazards] = {}  # Every cell that may hold, or have held, a hazard.
        self.safe: set[Cell] = set()
        self.unexplored: set[Cell] = set()  # Safe, beside the trail, and never tried.
        self.wall: set[Cell] = set()
        self.stench: set[Cell] = set()
        self.trap_sign: set[Cell] = set()
        self.outer_columns: set[int] = set()  # Past a side, and at most two from the trail.
        self.outer_rows: set[int] = set()
        self._trail = trail
        self._possible: dict[str, set[Cell]] = {TRAP: set(), WUMPUS: set(), LAIR: set()}
        self._certain: dict[str, set[Cell]] = {TRAP: set(), WUMPUS: set(), LAIR: set()}

    def possible(self, hazard: str) -> Set[Cell]:
        return self._possible[hazard]

    def certain(self, hazard: str) -> Set[Cell]:
        return self._certain[hazard]

    def is_outside(self, cell: Cell) -> bool:
        return cell[0] in self.outer_columns or cell[1] in self.outer_rows

    def learn(self, verdict: Verdict) -> None:
        """Take in a verdict on the whole map, or on the part of it that has changed."""
        for cell, hazards in verdict.hazards.items():
            if hazards.possible or cell in self.suspects:
                self._file(cell, hazards)
        known, trail = verdict.known, self._trail
        for cell in known.get(WALL, ()):  # A wall is harmless, but is not called safe.
            self.wall.add(cell)
            for cells in (self.safe, self.unexplored, self.stench, self.trap_sign):
                cells.discard(cell)
        for cell in known.get(SAFE, set()) - self.wall:
            self.safe.add(cell)
            if cell in trail.at:
                self.unexplored.discard(cell)
            elif not trail.visited.isdisjoint(neighbours(cell)):
                self.unexplored.add(cell)
        self._learn_signs(known)

    def _learn_signs(self, known: Mapping[str, Set[Cell]]) -> None:
        if "outer_column" in known or "outer_row" in known:
            self.outer_columns |= {x for x, _ in known.get("outer_column", ())}
            self.outer_rows |= {y for y, _ in known.get("outer_row", ())}
            self.trap_sign = self._floor(self.trap_sign)
        if signs := known.get(self._trail.cave.trap_sign):
            self.trap_sign |= self._floor(signs)
        if STENCH in known:  # Unlike the rest, a stench can end.
            self.stench = self._floor(known[STENCH])

    def _file(self, cell: Cell, hazards: Hazards) -> None:
        self.suspects[cell] = hazards
        if not hazards.possible:
            del self.suspects[cell]
        for held, index in zip(hazards, (self._possible, self._certain), strict=True):
            for hazard, cells in index.items():
                (cells.add if hazard in held else cells.discard)(cell)

    def _floor(self, cells: Set[Cell]) -> set[Cell]:
        return {cell for cell in cells if cell not in self.wall and not self.is_outside(cell)}


class KnowledgeBase:
    """A trail, and what follows from it. This is the reference for being right."""

    def __init__(self, trail: Trail, encodings: Encodings) -> None:
        self.cave = trail.cave
        self.trail = trail
        self.encodings = encodings
        self.knowledge = Knowledge(trail)
        self.latest = Verdict({}, {})

    def ask(self, news: News) -> Verdict | None:
        """Return what would follow from `news`, or None if no world would fit. Changes nothing."""
        return solve(self.cave, self.encodings, self.trail.facts(news))

    def tell(self, verdict: Verdict) -> None:
        """Adopt the verdict on news that the trail now holds."""
        self.latest, self.knowledge = verdict, Knowledge(self.trail)
        self.knowledge.learn(verdict)

    def known(self, term: str) -> Set[Cell]:
        """Return where the agent has been, or where a thing is known to lie."""
        return self.latest.known.get(term, set())


class CaveReasoner(CaveHistory, Reasoner):
    """A history that puts each step to clingo before it records it."""

    base: KnowledgeBase

    def __init__(self, cave: Cave, percept: Percept, rules: Rules, is_eager: bool = True) -> None:
        self.encodings = cave.load_encodings(rules)
        self._is_eager = is_eager
        super().__init__(cave, percept, rules)

    @classmethod
    def after(cls, cave: Cave, percept: Percept, rules: Rules, steps: Steps) -> Self | None:
        """Solve a finished history at once, or return None if no world fits it."""
        reasoner = cls(cave, percept, rules, is_eager=False)
        try:
            for action, sensed in steps:
                reasoner.observe(action, sensed)
        except Contradiction:
            return None
        if (verdict := reasoner.base.ask(())) is None:
            return None
        reasoner.base.tell(verdict)
        reasoner._is_eager = True
        return reasoner

    @property
    def knowledge(self) -> Knowledge:
        return self.base.knowledge

    def beliefs(self) -> CaveBeliefs:
        cave, knowledge = self.cave, self.knowledge
        beliefs = {
            "position": list(self.pose.cell),
            "facing": cave.facings[self.pose.facing],
            "has_arrow": self.has_arrow,
            "wumpus_alive": self.trail.killed_at is None,
            **(
                {"has_gold": self.coins_taken > 0}
                if cave.has_sides
                else {"coins_remain": self.coins_remain}
            ),
            "visited": listed(self.base.known(VISITED)),
            "safe": listed(knowledge.safe),
            "wall": listed(knowledge.wall),
            "wumpus": listed(knowledge.possible(WUMPUS)),
            cave.trap_term: listed(knowledge.possible(TRAP)),
            "stench": listed(knowledge.stench),
            cave.trap_sign: listed(knowledge.trap_sign),
            **{thing: listed(self.base.known(thing)) for thing in cave.pickups.values()},
            "certain_wumpus": listed(knowledge.certain(WUMPUS)),
            f"certain_{cave.trap_term}": listed(knowledge.certain(TRAP)),
        }
        return cast(CaveBeliefs, beliefs)

    def draw(self) -> Sequence[Picture]:
        return [draw_beliefs(self.cave, self.beliefs())]

    def ground_opened_by(self, pose: Pose, hit: bool) -> set[Cell] | None:
        """Return the cells that a shot from `pose` would make safe; None if it cannot go so."""
        verdict = self.base.ask(shot_observations(self.step + 1, pose, hit))
        if verdict is None:
            return None
        safe = verdict.known.get(SAFE, set()) - verdict.known.get(WALL, set())
        opened = safe - self.knowledge.safe - self.knowledge.wall
        return {cell for cell in opened if self.is_beside_trail(cell)}

    def is_beside_trail(self, cell: Cell) -> bool:
        """Tell whether a cell is one step from a visited one. Added rules can decide others too."""
        return not self.trail.visited.isdisjoint(neighbours(cell))

    def _record(self, step: Step) -> None:
        if step.portal:
            self._insist(self.base, step.portal)
        base = self.base if step.action else self._new_base(step.trail)
        verdict = self._insist(base, step.news) if step.news and self._is_eager else None
        super()._record(step)
        self.base = base
        if verdict:
            base.tell(verdict)

    def _insist(self, base: KnowledgeBase, news: News) -> Verdict:
        verdict = base.ask(news)
        if verdict is None:
            raise self._contradiction(base, news)
        return verdict

    def _new_base(self, trail: Trail) -> KnowledgeBase:
        return KnowledgeBase(trail, self.encodings)

    def _contradiction(self, base: KnowledgeBase, news: News) -> Contradiction:
        return Contradiction(news[0].step, f"no world fits what happened at {name(news[0].cell)}")
