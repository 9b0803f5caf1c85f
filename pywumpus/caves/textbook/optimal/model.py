"""The textbook cave as a game against chance, played on what the agent knows.

Pits, wumpus and gold stay independent whatever is sensed, so the weight of the worlds that fit
is a product of three whole numbers. A value here is a score summed over those worlds by weight,
which keeps it exact. Tests hold this model to the encodings and to the referee.
"""

from fractions import Fraction
from typing import NamedTuple

from pywumpus.caves.pits.world import Stakes
from pywumpus.caves.textbook.optimal.rooms import START, Rooms
from pywumpus.caves.vocabulary import BREEZE, GLITTER, PICKUP, SCREAM, SHOOT, STENCH
from pywumpus.core.agent import Percept
from pywumpus.core.caches import remember

HIDDEN, HELD = -1, -2


class Knowledge(NamedTuple):
    """All of a history that bears on the future, apart from the pose."""

    visited: int
    breezy: int
    wumpus: int  # The rooms that may hold it: none, once it is dead.
    is_armed: bool
    gold: int  # HIDDEN, HELD, or the room where it was seen.


class Problem(NamedTuple):
    """All that the best play depends on."""

    width: int
    height: int
    pit_prior: Fraction
    stakes: Stakes


class Model:
    """The chances in a cave of one size."""

    def __init__(self, problem: Problem) -> None:
        self.rooms, self.stakes = Rooms(problem.width, problem.height), problem.stakes
        self._prior, self._size = problem.pit_prior, len(self.rooms.cells)
        self._unborn = Knowledge(0, 0, self.rooms.all, True, HIDDEN)
        remember(self, "pits", "_cover", "breezes", "stenches")

    # Weights.

    def weight(self, known: Knowledge) -> int:
        visited, breezy, wumpus, _, _ = known
        return self.pits(visited, breezy) * (wumpus.bit_count() or 1) * self.gold_places(known)

    def gold_places(self, known: Knowledge) -> int:
        return self._size - known.visited.bit_count() if known.gold == HIDDEN else 1

    def pits(self, visited: int, breezy: int) -> int:
        """Weigh the layouts of pits that give these breezes, and none in the other rooms."""
        return self._cover(self._clear(visited, breezy), breezy)

    def _clear(self, visited: int, breezy: int) -> int:
        return visited | self.rooms.around(visited & ~breezy)

    def _cover(self, clear: int, breezy: int) -> int:
        """By inclusion and exclusion: all layouts, less those that leave one breeze unexplained."""
        if not breezy:
            pit, either = self._prior.as_integer_ratio()
            count = (clear & ~(1 << START)).bit_count()  # No pit is ever drawn at the start.
            return int((either - pit) ** count * either ** (self._size - 1 - count))
        room = breezy.bit_length() - 1
        others, calmed = breezy ^ 1 << room, clear | self.rooms.beside[room]
        return 0 if calmed == clear else self._cover(clear, others) - self._cover(calmed, others)

    def survival(self, known: Knowledge, room: int) -> int:
        """Weigh the worlds in which entering a new room is not deadly."""
        visited, breezy, wumpus, _, _ = known
        pits = self._cover(self._clear(visited, breezy) | 1 << room, breezy)
        lairs = (wumpus & ~(1 << room)).bit_count() if wumpus else 1
        return pits * lairs * self.gold_places(known)

    def safe(self, known: Knowledge) -> int:
        """Return the new rooms that can be entered without risk."""
        return self._clear(known.visited, known.breezy) & ~(known.visited | known.wumpus)

    # What may come of an action.

    def openings(self) -> list[Knowledge]:
        return self.entering(self._unborn, START, HIDDEN)

    def aims(self, known: Knowledge) -> list[int]:
        """Return the poses from which a shot may hit."""
        if not known.is_armed:
            return []
        line = self.rooms.line
        return [pose for pose in self.rooms.poses_on(known.visited) if line[pose] & known.wumpus]

    def breezes(self, visited: int, breezy: int, room: int) -> list[int]:
        """Return what `breezy` may be after a new room is entered."""
        either = breezy | 1 << room, breezy
        return [after for after in either if self.pits(visited | 1 << room, after)]

    def stenches(self, wumpus: int, room: int) -> list[int]:
        """Return what `wumpus` may be after a new room is entered."""
        near = self.rooms.beside[room]
        either = wumpus & near, wumpus & ~(near | 1 << room)
        return [after for after in either if after] if wumpus else [0]

    def entering(self, known: Knowledge, room: int, gold: int) -> list[Knowledge]:
        """Return what a survivor may know in a new room, with the gold as given."""
        visited, breezy, wumpus, is_armed, _ = known
        if gold == HIDDEN and visited | 1 << room == self.rooms.all:
            return []
        return [
            Knowledge(visited | 1 << room, breezes, stenches, is_armed, gold)
            for breezes in self.breezes(visited, breezy, room)
            for stenches in self.stenches(wumpus, room)
        ]

    def shooting(self, known: Knowledge, line: int) -> list[tuple[Knowledge, int]]:
        """Return what may be known after a shot, each with how many times its weight counts."""
        visited, breezy, wumpus, _, gold = known
        hit = Knowledge(visited, breezy, 0, False, gold), (wumpus & line).bit_count()
        miss = Knowledge(visited, breezy, wumpus & ~line, False, gold), int(wumpus & ~line > 0)
        return [outcome for outcome in (hit, miss) if outcome[1]]

    # What did come of one.

    def opening(self, percept: Percept) -> Knowledge:
        return self._arrive(self._unborn, START, percept)

    def follow(
        self, known: Knowledge, pose: int, action: str, percept: Percept
    ) -> tuple[Knowledge, int]:
        """Return the knowledge and the pose after an action that was survived."""
        pose = self.rooms.after(pose, action)
        if not known.visited >> pose // 4 & 1:
            known = self._arrive(known, pose // 4, percept)
        elif action == SHOOT and known.is_armed:
            wumpus = 0 if percept[SCREAM] else known.wumpus & ~self.rooms.line[pose]
            known = known._replace(wumpus=wumpus, is_armed=False)
        elif action == PICKUP and known.gold == pose // 4:
            known = known._replace(gold=HELD)
        return known, pose

    def _arrive(self, known: Knowledge, room: int, percept: Percept) -> Knowledge:
        near = self.rooms.beside[room]
        return Knowledge(
            known.visited | 1 << room,
            known.breezy | percept[BREEZE] << room,
            known.wumpus & (near if percept[STENCH] else ~(near | 1 << room)),
            known.is_armed,
            room if percept[GLITTER] else known.gold,
        )

    # Symmetry.

    def image(self, known: Knowledge) -> Knowledge:
        """Return the knowledge mirrored in the diagonal if that sorts first, and else itself."""
        mirrored = self.rooms.mirrored
        visited, breezy, wumpus, is_armed, gold = known
        if not self.rooms.image or gold >= 0 or mirrored(visited) > visited:
            return known
        image = Knowledge(mirrored(visited), mirrored(breezy), mirrored(wumpus), is_armed, gold)
        return min(known, image)
