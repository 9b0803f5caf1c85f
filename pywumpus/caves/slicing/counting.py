"""Slicing when the agent is told how many traps there are, which ties all groups together.

One constraint over the whole map would make clingo's search exponential in the number of groups.
So clingo finds the fewest traps that each group needs, and a group is then allowed what the count
leaves after the others and the known traps. Nothing is carried from step to step but the groups
themselves, and a group is dropped as soon as a verdict mentions one of its cells.
"""

from collections.abc import Iterable, Set
from functools import cached_property

from pywumpus.caves.grid import Cell
from pywumpus.caves.history import News, Observation, Trail
from pywumpus.caves.reasoner import TRAP, Verdict
from pywumpus.caves.slicing.patterns import fewest_traps
from pywumpus.caves.slicing.slices import THE_WUMPUS, Draft, Node, SlicedBase
from pywumpus.caves.vocabulary import Cave
from pywumpus.core.encodings import Encodings

_TWO_STEPS = [(x, y) for x in range(-2, 3) for y in range(-2, 3) if abs(x) + abs(y) == 2]


class _WideDraft(Draft):
    """When traps are scarce, two cells with a common neighbour can force its sign together."""

    def links(self, node: Node) -> list[Node]:
        linked = super().links(node)
        if not isinstance(node, Observation | str) and self.at(node).is_unsure_of(TRAP):
            near = ((node[0] + dx, node[1] + dy) for dx, dy in _TWO_STEPS)
            linked += [cell for cell in near if self.at(cell).is_unsure_of(TRAP)]
        return linked


class _Group:
    """Linked cells that are undecided, and how many traps they call for."""

    def __init__(self, cave: Cave, draft: Draft, nodes: Set[Node]) -> None:
        self.question = draft.slice(nodes)
        self.has_wumpus = THE_WUMPUS in nodes
        # One trap for each sign is always enough. Unlike `fewest`, that takes no solving.
        self.enough = sum(isinstance(node, Observation) for node in nodes)
        self._cave = cave

    @cached_property
    def fewest(self) -> int:
        return self.enough and fewest_traps(self._cave, self.question)


class CountingBase(SlicedBase):
    """For a cave with no sides, and a stated number of traps."""

    def __init__(self, trail: Trail, encodings: Encodings) -> None:
        super().__init__(trail, encodings)
        self._groups: set[_Group] = set()  # Of the knowledge as it stands.
        self._group_of: dict[Cell, _Group] = {}
        self._ungrouped: set[Cell] = set()

    def ask(self, news: News) -> Verdict | None:
        draft = self._draft(news)
        if draft is None:
            return None
        count, knowledge = self.trail.premises.trap_count or 0, self.knowledge
        changes = draft.verdict.hazards
        suspects = [
            cell for cell, new in changes.items() if new.possible or cell in knowledge.suspects
        ]
        if not suspects or len(knowledge.possible(TRAP)) + len(suspects) <= count:
            return draft.verdict
        wide = _WideDraft(self, news)
        wide.verdict = draft.verdict
        return draft.verdict if self._apply_count(wide, suspects, count) else None

    def tell(self, verdict: Verdict) -> None:
        for cell, hazards in verdict.hazards.items():
            if group := self._group_of.get(cell):
                self._drop(group)
            if hazards.possible:
                self._ungrouped.add(cell)
        super().tell(verdict)

    def _apply_count(self, draft: Draft, changed: list[Cell], count: int) -> bool:
        """Narrow a draft by the count, and tell whether any world is left."""
        self._regroup()
        old = {self._group_of[cell] for cell in changed if cell in self._group_of}
        new = self._group(draft, [*changed, *(c for group in old for c in group.question.cells)])
        old.update(self._group_of[c] for g in new for c in g.question.cells if c in self._group_of)
        groups, known = [*new, *(self._groups - old)], self.knowledge.certain(TRAP)
        found = sum(TRAP in draft.at(cell).certain and cell not in known for cell in changed)
        left = count - len(known) - found
        # Whatever is possible at all is so with one trap for each sign, and one more.
        if sum(group.enough for group in groups) < left:
            return True
        spare = left - sum(group.fewest for group in groups)
        is_tighter = found + sum(g.fewest for g in new) > sum(g.fewest for g in old)
        for group in groups if is_tighter else new:
            if 0 <= spare <= group.enough - group.fewest:
                allowed = (("trap_count", group.fewest + spare),)
                draft.settle(group.question._replace(counts=allowed), group.has_wumpus)
        return spare >= 0

    def _regroup(self) -> None:
        for group in self._group(_WideDraft(self), self._ungrouped):
            for cell in group.question.cells.keys() & self._group_of.keys():
                self._groups.discard(self._group_of[cell])  # It has become part of this one.
            self._groups.add(group)
            self._group_of |= dict.fromkeys(group.question.cells, group)
        self._ungrouped.clear()

    def _drop(self, group: _Group) -> None:
        self._groups.remove(group)
        self._ungrouped.update(group.question.cells)
        for cell in group.question.cells:
            del self._group_of[cell]

    def _group(self, draft: Draft, cells: Iterable[Cell]) -> list[_Group]:
        undecided = [cell for cell in cells if draft.at(cell).is_undecided]
        return [_Group(self.cave, draft, nodes) for nodes in draft.groups(undecided)]
