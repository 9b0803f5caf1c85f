"""Putting to clingo only the few facts that a new percept bears on.

The news is first solved alone, which rules hazards out of the cells around it. What stays
undecided falls into groups that cannot affect each other: two cells are linked only by a sign that
either could account for, or as places for the one wumpus. Each group that has changed is then
solved again.
"""

from collections.abc import Iterable, Iterator, Set
from typing import Final, Literal

from pywumpus.caves.grid import DIRECTIONS, Cell, Pose, neighbours
from pywumpus.caves.history import ON, SHOT, STOOD, TELEPORTED, News, Observation
from pywumpus.caves.reasoner import (
    CLEAR,
    LAIR,
    SAFE,
    TRAP,
    VISITED,
    WUMPUS,
    Hazards,
    KnowledgeBase,
    Verdict,
)
from pywumpus.caves.slicing.patterns import OUTSIDE, Slice, solve_slice
from pywumpus.caves.vocabulary import GLITTER, STENCH
from pywumpus.core.caches import cached
from pywumpus.core.facts import Atom

THE_WUMPUS: Final = "the wumpus"
Node = Cell | Observation | Literal["the wumpus"]  # An observation here is a sign of a trap.

_ANYTHING = Hazards(frozenset({TRAP, LAIR, WUMPUS}), frozenset())
_ONLY_A_TRAP = Hazards(frozenset({TRAP}), frozenset())


class Draft:
    """The knowledge as it would be after some news. Its verdict holds all that would differ."""

    def __init__(self, base: KnowledgeBase, news: News = ()) -> None:
        self.verdict = Verdict({}, {})
        self._news = news
        self._cave, self._trail, self._knowledge = base.cave, base.trail, base.knowledge

    def at(self, cell: Cell) -> Hazards:
        return self.verdict.hazards.get(cell) or self._knowledge.suspects.get(cell, CLEAR)

    def groups(self, seeds: Iterable[Node]) -> Iterator[set[Node]]:
        """Yield all that is linked to each seed, once."""
        done: set[Node] = set()
        for seed in seeds:
            if seed not in done:
                group, pending = {seed}, [seed]
                while pending:
                    linked = [node for node in self.links(pending.pop()) if node not in group]
                    group.update(linked)
                    pending += linked
                done |= group
                yield group

    def links(self, node: Node) -> list[Node]:
        if isinstance(node, str):
            lairs = {*self._knowledge.possible(LAIR), *self.verdict.hazards}
            return [cell for cell in lairs if LAIR in self.at(cell).possible]
        if isinstance(node, Observation):
            return [cell for cell in neighbours(node.cell) if self.at(cell).is_unsure_of(TRAP)]
        hazards = self.at(node)
        linked: list[Node] = [THE_WUMPUS] if hazards.is_unsure_of(LAIR) else []
        return [*linked, *self.signs_beside(node)] if hazards.is_unsure_of(TRAP) else linked

    def signs_beside(self, cell: Cell) -> list[Observation]:
        return [sign for near in neighbours(cell) if (sign := self.open_sign(near))]

    def open_sign(self, cell: Cell) -> Observation | None:
        """Return the sign of a trap that was sensed in a cell, unless a known trap explains it."""
        word = self._cave.trap_sign
        is_sensed = cell in self._trail.ever_on[word] or any(
            seen[1:4] == (ON, cell, word) for seen in self._news
        )
        if not is_sensed or any(TRAP in self.at(near).certain for near in neighbours(cell)):
            return None
        return Observation(0, ON, cell, word)

    def slice(self, group: Set[Node]) -> Slice:
        observations = [node for node in group if isinstance(node, Observation)]
        cells = {node: self.at(node) for node in group if not isinstance(node, Observation | str)}
        if THE_WUMPUS in group:
            observations += filter(Observation.is_about_wumpus, self._news)
            if not self._knowledge.certain(LAIR):  # Else that answer sums the evidence up.
                observations += self._trail.wumpus_evidence
        has_lair = THE_WUMPUS in group or any(LAIR in h.possible for h in cells.values())
        origin = min(cells) if cells else min(seen.cell for seen in observations)
        return Slice(origin, observations, cells, self._trail.killed_at if has_lair else None)

    def settle(self, question: Slice, has_wumpus: bool) -> bool:
        """Take in clingo's verdict on a group, and tell whether any world fits it."""
        verdict = solve_slice(self._cave, question)
        if verdict is None:
            return False
        self.verdict.hazards.update(verdict.hazards)
        self.add_known(verdict, has_wumpus)
        return True

    def add_known(self, verdict: Verdict, has_wumpus: bool = False) -> None:
        stench, known = verdict.known.pop(STENCH, set()), self.verdict.known
        if has_wumpus:
            known[STENCH] = stench
        for term, cells in verdict.known.items():
            known[term] = known[term] | cells if term in known else cells


class SlicedBase(KnowledgeBase):
    """For a cave with no sides and no stated number of traps."""

    def ask(self, news: News) -> Verdict | None:
        draft = self._draft(news)
        return draft.verdict if draft else None

    def tell(self, verdict: Verdict) -> None:
        self.latest = verdict
        self.knowledge.learn(verdict)

    def known(self, term: str) -> Set[Cell]:
        return self.trail.visited if term == VISITED else self.trail.lying[term]

    def _draft(self, news: News) -> Draft | None:
        alone = solve_slice(self.cave, self._alone(news))
        if alone is None:
            return None
        draft, suspects = Draft(self, news), self.knowledge.suspects
        draft.add_known(alone)
        changed = []
        for cell, hazards in alone.hazards.items():
            before = suspects.get(cell) or (self._unjudged(cell) if hazards.possible else CLEAR)
            after = _narrowed(before, hazards)
            if after is None:
                return None
            if after != suspects.get(cell):
                draft.verdict.hazards[cell] = after
                if before is not CLEAR:
                    changed.append(cell)
        seeds = self._seeds(draft, news, changed, alone.known.get(SAFE, set()))
        for group in draft.groups(seeds):
            if not draft.settle(draft.slice(group), THE_WUMPUS in group):
                return None
        return draft

    def _alone(self, news: News) -> Slice:
        """Return the news, with what was observed in the same cells before, which may clash."""
        trail, places = self.trail, {seen.cell for seen in news}
        observations = [*news, *(seen for cell in places for seen in trail.at.get(cell, ()))]
        counts: tuple[Atom, ...] = ()
        if (coins := trail.premises.coin_count) is not None:
            room = coins - len(trail.ever_on[GLITTER]) + len(trail.ever_on[GLITTER] & places)
            counts = (("coin_count", room),) if room < len(places) else ()
        cells = {news[0].cell: _ANYTHING} if news[0].kind == TELEPORTED else {}
        if self.cave.has_sides:
            stands = (seen.cell for seen in observations if seen.kind == STOOD)
            around = (near for cell in stands for near in (cell, *neighbours(cell)))
            cells = dict.fromkeys(filter(self.knowledge.is_outside, around), OUTSIDE)
        return Slice(news[0].cell, observations, cells, trail.killed_at, counts)

    def _unjudged(self, cell: Cell) -> Hazards:
        """Return what a cell that is no suspect could hold, before the news."""
        knowledge, evidence = self.knowledge, self.trail.wumpus_evidence
        if cell in knowledge.safe or cell in knowledge.wall or knowledge.is_outside(cell):
            return CLEAR
        # It has just come into view, so it is beside no stench that was smelt before.
        if any(seen.indicator == STENCH for seen in evidence):
            return _ONLY_A_TRAP
        aims = (Pose(s.cell, DIRECTIONS.index(s.direction)) for s in evidence if s.kind == SHOT)
        may_hide = self.trail.killed_at is None or any(aim.aims_at(cell) for aim in aims)
        return _ANYTHING if may_hide else _ONLY_A_TRAP

    def _seeds(self, draft: Draft, news: News, changed: list[Cell], safe: Set[Cell]) -> list[Node]:
        """Return a member of each group that the news has changed, the wumpus's first."""
        seeds: list[Node] = []
        has_wumpus = False
        for seen in news:
            has_wumpus = has_wumpus or seen.is_about_wumpus()
            if seen.kind == ON and (sign := draft.open_sign(seen.cell)):
                seeds.append(sign)
        for cell in changed:
            before, after = self.knowledge.suspects.get(cell, CLEAR), draft.at(cell)
            has_wumpus = has_wumpus or (LAIR in before.possible) != (LAIR in after.possible)
            if before.is_unsure_of(TRAP) and not after.is_unsure_of(TRAP):
                seeds += draft.signs_beside(cell)
            if after.possible or cell not in safe:
                seeds.append(cell)
        return [THE_WUMPUS, *seeds] if has_wumpus else seeds


@cached()
def _narrowed(before: Hazards, news: Hazards) -> Hazards | None:
    """Return what two answers about a cell leave, or None if they clash."""
    possible, certain = before.possible & news.possible, before.certain | news.certain
    # A live wumpus that was certain may since have died.
    return Hazards(possible, certain & possible) if certain - {WUMPUS} <= possible else None
