"""The exact value of what an agent knows, by expectimax with bounds.

Between two pieces of news the best play takes a shortest route, so only a few steps need a
choice: to go home and climb, to enter a new room, to shoot, or to fetch gold that was left lying.
"""

from fractions import Fraction
from typing import NamedTuple

from pywumpus.caves.grid import EAST, Cell, Pose
from pywumpus.caves.pits.world import Stakes
from pywumpus.caves.planner import RouteSearch
from pywumpus.caves.vocabulary import (
    BREEZE,
    CLIMB,
    FORWARD,
    GLITTER,
    PICKUP,
    SCREAM,
    SHOOT,
    STENCH,
    TURNS,
)
from pywumpus.core.agent import Percept
from pywumpus.core.caches import remember

# The geometry of a small cave, in numbers that are quick to combine and to look up.
#
# Rooms are numbered row by row from the start. A set of rooms has a bit for each, and a pose is
# `4 * room + facing`.

START = 0
FIRST_POSE = 4 * START + EAST
_FAR = 255


class Rooms:
    """A rectangle of rooms."""

    def __init__(self, width: int, height: int) -> None:
        self.cells = [(x, y) for y in range(1, height + 1) for x in range(1, width + 1)]
        self.all = (1 << len(self.cells)) - 1
        self.poses = [Pose(cell, facing) for cell in self.cells for facing in range(4)]
        self.number = {pose: number for number, pose in enumerate(self.poses)}
        #: By pose: where a step forward leads. At a wall, that is the same pose.
        self.ahead = [self.number.get(pose.forward(), n) for pose, n in self.number.items()]
        #: By pose: the rooms that an arrow flies through.
        self.line = [self.set_of(*filter(pose.aims_at, self.cells)) for pose in self.poses]
        #: By room: its neighbours.
        self.beside = [
            sum(1 << self.ahead[4 * room + facing] // 4 & ~(1 << room) for facing in range(4))
            for room in range(len(self.cells))
        ]
        #: By pose: its image in the diagonal, if the cave is square.
        self.image = [
            self.number[Pose((y, x), facing ^ 1)]
            for (x, y), facing in (self.poses if width == height else ())
        ]
        self._moves = [[self.after(n, a) for a in (FORWARD, *TURNS)] for n in self.number.values()]
        remember(self, "members", "around", "mirrored", "poses_on", "doors", "distances", "way_out")

    def set_of(self, *cells: Cell) -> int:
        return sum(1 << self.cells.index(cell) for cell in cells)

    def members(self, rooms: int) -> list[int]:
        return [room for room in range(len(self.cells)) if rooms >> room & 1]

    def around(self, rooms: int) -> int:
        """Return the rooms that are beside any of these."""
        if not rooms:
            return 0
        last = rooms.bit_length() - 1
        return self.beside[last] | self.around(rooms ^ 1 << last)

    def mirrored(self, rooms: int) -> int:
        return sum(1 << self.image[4 * room] // 4 for room in self.members(rooms))

    def after(self, pose: int, action: str) -> int:
        if action in TURNS:
            return self.number[self.poses[pose].turned(TURNS[action])]
        return self.ahead[pose] if action == FORWARD else pose

    def poses_on(self, floor: int) -> list[int]:
        return [4 * room + facing for room in self.members(floor) for facing in range(4)]

    def doors(self, floor: int) -> list[int]:
        """Return the poses from which a step forward leaves the `floor`."""
        return [pose for pose in self.poses_on(floor) if not floor >> self.ahead[pose] // 4 & 1]

    def distances(self, floor: int, start: int) -> bytes:
        """Return, by pose, the fewest actions that lead there over the `floor`."""
        distances, queue = bytearray([_FAR]) * len(self.poses), [start]
        distances[start] = 0
        for pose in queue:
            for reached in self._moves[pose]:
                if distances[reached] == _FAR and floor >> reached // 4 & 1:
                    distances[reached] = distances[pose] + 1
                    queue.append(reached)
        return bytes(distances)

    def route(self, floor: int, start: int, end: int) -> list[str]:
        search = RouteSearch(self.poses[start], {self.cells[room] for room in self.members(floor)})
        return search.actions_to(search.nearest(self.poses[end].__eq__))

    def way_out(self, floor: int, pose: int) -> int:
        """Count the actions of walking home over the `floor`, and climbing."""
        return min(self.distances(floor, pose)[:4]) + 1


# The textbook cave as a game against chance, played on what the agent knows.
#
# Pits, wumpus and gold stay independent whatever is sensed, so the weight of the worlds that fit
# is a product of three whole numbers. A value here is a score summed over those worlds by weight,
# which keeps it exact. Tests hold this model to the encodings and to the referee.

HIDDEN, HELD = -1, -2


class BeliefState(NamedTuple):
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
        self._unborn = BeliefState(0, 0, self.rooms.all, True, HIDDEN)
        remember(self, "pits", "_cover", "breezes", "stenches")

    # Weights.

    def weight(self, known: BeliefState) -> int:
        visited, breezy, wumpus, _, _ = known
        return self.pits(visited, breezy) * (wumpus.bit_count() or 1) * self.gold_places(known)

    def gold_places(self, known: BeliefState) -> int:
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

    def survival(self, known: BeliefState, room: int) -> int:
        """Weigh the worlds in which entering a new room is not deadly."""
        visited, breezy, wumpus, _, _ = known
        pits = self._cover(self._clear(visited, breezy) | 1 << room, breezy)
        lairs = (wumpus & ~(1 << room)).bit_count() if wumpus else 1
        return pits * lairs * self.gold_places(known)

    def safe(self, known: BeliefState) -> int:
        """Return the new rooms that can be entered without risk."""
        return self._clear(known.visited, known.breezy) & ~(known.visited | known.wumpus)

    # What may come of an action.

    def openings(self) -> list[BeliefState]:
        return self.entering(self._unborn, START, HIDDEN)

    def aims(self, known: BeliefState) -> list[int]:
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

    def entering(self, known: BeliefState, room: int, gold: int) -> list[BeliefState]:
        """Return what a survivor may know in a new room, with the gold as given."""
        visited, breezy, wumpus, is_armed, _ = known
        if gold == HIDDEN and visited | 1 << room == self.rooms.all:
            return []
        return [
            BeliefState(visited | 1 << room, breezes, stenches, is_armed, gold)
            for breezes in self.breezes(visited, breezy, room)
            for stenches in self.stenches(wumpus, room)
        ]

    def shooting(self, known: BeliefState, line: int) -> list[tuple[BeliefState, int]]:
        """Return what may be known after a shot, each with how many times its weight counts."""
        visited, breezy, wumpus, _, gold = known
        hit = BeliefState(visited, breezy, 0, False, gold), (wumpus & line).bit_count()
        miss = BeliefState(visited, breezy, wumpus & ~line, False, gold), int(wumpus & ~line > 0)
        return [outcome for outcome in (hit, miss) if outcome[1]]

    # What did come of one.

    def opening(self, percept: Percept) -> BeliefState:
        return self._arrive(self._unborn, START, percept)

    def follow(
        self, known: BeliefState, pose: int, action: str, percept: Percept
    ) -> tuple[BeliefState, int]:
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

    def _arrive(self, known: BeliefState, room: int, percept: Percept) -> BeliefState:
        near = self.rooms.beside[room]
        return BeliefState(
            known.visited | 1 << room,
            known.breezy | percept[BREEZE] << room,
            known.wumpus & (near if percept[STENCH] else ~(near | 1 << room)),
            known.is_armed,
            room if percept[GLITTER] else known.gold,
        )

    # Symmetry.

    def image(self, known: BeliefState) -> BeliefState:
        """Return the knowledge mirrored in the diagonal if that sorts first, and else itself."""
        mirrored = self.rooms.mirrored
        visited, breezy, wumpus, is_armed, gold = known
        if not self.rooms.image or gold >= 0 or mirrored(visited) > visited:
            return known
        image = BeliefState(mirrored(visited), mirrored(breezy), mirrored(wumpus), is_armed, gold)
        return min(known, image)


# Upper bounds on a value, from the same game with no cost for walking over known ground.
#
# That game needs no pose. And since a safe room is always worth a look, and the order of looking
# then costs nothing, it has no choice to make while one is left.


class Bounds:
    """What no play can beat."""

    def __init__(self, model: Model) -> None:
        self._model, self._rooms, self._stakes = model, model.rooms, model.stakes
        self.table: dict[BeliefState, int] = {}
        remember(self, "_prize")
        #: By room: what finding the gold there can win at most.
        self._finds = [
            max(self._prize(4 * room + facing, room) for facing in range(4))
            for room in range(len(self._rooms.cells))
        ]
        # Finding the gold in place of dying gains this at least, however many rooms come first.
        self._reprieve = self._stakes.death + min(self._finds) - len(self._finds)

    def value(self, known: BeliefState, pose: int) -> int:
        if known.gold == HIDDEN:
            return self._searching(known)
        return self._model.weight(known) * self._prize(pose, known.gold)

    def entering(self, known: BeliefState, weight: int, door: int) -> int:
        """Bound the value of a step through a door, without looking at what may follow."""
        model, pose = self._model, self._rooms.ahead[door]
        alive = model.survival(known, pose // 4)
        loss = (weight - alive) * self._stakes.death + weight
        if known.gold != HIDDEN:
            return alive * self._prize(pose, known.gold) - loss
        # Whoever dies here while the gold lies in a safe room had better looked there first.
        needless = (weight - alive) // model.gold_places(known) * model.safe(known).bit_count()
        bound = self._searching(known) - needless * self._reprieve
        return min(bound, alive * self._stakes.gold - loss)

    def shooting(self, known: BeliefState, weight: int, pose: int) -> int:
        """Bound the value of a shot, by taking it for a hit."""
        dead = BeliefState(known.visited, known.breezy, 0, False, known.gold)
        after_hit = self.value(dead, pose) * known.wumpus.bit_count() - weight * self._stakes.shot
        return min(after_hit, self.value(known, pose))

    def _prize(self, pose: int, gold: int) -> int:
        """Return what the gold wins if no hazard is in the way."""
        rooms = self._rooms
        if gold == HELD:
            return self._stakes.gold - rooms.way_out(rooms.all, pose)
        walks = rooms.distances(rooms.all, pose)
        there = range(4 * gold, 4 * gold + 4)
        return max(self._prize(end, HELD) - walks[end] for end in there) - self._stakes.pickup

    def _searching(self, known: BeliefState) -> int:
        known = self._model.image(known)
        if (value := self.table.get(known)) is None:
            value = self.table[known] = self._solve(known)
        return value

    def _solve(self, known: BeliefState) -> int:
        model, rooms, stakes = self._model, self._rooms, self._stakes
        weight = model.weight(known)
        if safe := model.safe(known):
            return self._enter(known, weight, rooms.members(safe)[0])
        best = -weight  # Climbing out.
        for room in rooms.members(rooms.around(known.visited) & ~known.visited):
            alive = model.survival(known, room)
            if alive * stakes.gold - (weight - alive) * stakes.death > best:
                best = max(best, self._enter(known, weight, room))
        for line in {rooms.line[pose] for pose in model.aims(known)}:
            outcomes = model.shooting(known, line)
            total = sum(times * self._searching(after) for after, times in outcomes)
            best = max(best, total - weight * stakes.shot)
        return best

    def _enter(self, known: BeliefState, weight: int, room: int) -> int:
        model = self._model
        alive = model.survival(known, room)
        found = alive // model.gold_places(known) * self._finds[room]
        later = sum(map(self._searching, model.entering(known, room, HIDDEN)))
        return found + later - (weight - alive) * self._stakes.death - weight


# The exact value of what an agent knows, by expectimax with bounds.

Option = tuple[int, str]  # A pose to walk to, and the action to take there.

_BELOW_ANY = -(10**4)  # In points.


class Node(NamedTuple):
    """What is known of the options that some knowledge leaves, whatever the pose."""

    weight: int
    poses: bytes
    actions: tuple[str, ...]
    values: list[int]  # Each from the option's own pose: an upper bound, until it is exact.
    are_exact: bytearray


class Expectimax:
    """Finds values on demand, and keeps all that it learns."""

    def __init__(self, model: Model) -> None:
        self.model, self.bounds = model, Bounds(model)
        self.table: dict[BeliefState, Node] = {}
        self._rooms, self._stakes = model.rooms, model.stakes

    def opening_value(self) -> Fraction:
        """Return the expected score of the best play."""
        openings = self.model.openings()
        total = sum(self.value(known, FIRST_POSE) for known in openings)
        return Fraction(total, sum(map(self.model.weight, openings)))

    def value(self, known: BeliefState, pose: int) -> int:
        return self._value(known, pose, _BELOW_ANY * self.model.weight(known))

    def value_of(self, known: BeliefState, pose: int, action: str) -> int:
        """Return the value of taking any action now, and playing best after it."""
        model, rooms = self.model, self._rooms
        weight = model.weight(known)
        if action == CLIMB and pose // 4 == START:
            return self.leaving(known, pose)
        if (pose, action) in self._options(known):
            return self._try(known, weight, (pose, action), _BELOW_ANY * weight)
        if action == SHOOT and known.is_armed:  # Where the wumpus cannot be.
            return self.value(known._replace(is_armed=False), pose) - weight * self._stakes.shot
        return self.value(known, rooms.after(pose, action)) - weight

    def leaving(self, known: BeliefState, pose: int) -> int:
        """Return the value of walking home over visited rooms, and climbing."""
        prize = self._stakes.gold * (known.gold == HELD)
        return self.model.weight(known) * (prize - self._rooms.way_out(known.visited, pose))

    def best(self, known: BeliefState, pose: int) -> Option:
        """Return the nearest of the best options. What the table holds by now has no say in it."""
        value, weight = self.value(known, pose), self.model.weight(known)
        walks = self._rooms.distances(known.visited, pose)
        if value == self.leaving(known, pose):
            return min(range(4), key=walks.__getitem__), CLIMB

        def is_best(option: Option) -> bool:
            needed = value + weight * walks[option[0]]
            if self._bound(known, weight, option) < needed:
                return False
            return self._try(known, weight, option, needed - 1) == needed

        return next(filter(is_best, sorted(self._options(known), key=lambda o: walks[o[0]])))

    def successors(self, known: BeliefState, option: Option) -> list[tuple[BeliefState, int]]:
        """Return the knowledge and the pose that a survivor may have after an option."""
        _, pose, outcomes = self._outcomes(known, 0, option)
        return [
            (after._replace(gold=pose // 4) if known.gold == HIDDEN != after.gold else after, pose)
            for after, _ in outcomes
        ]

    def _value(self, known: BeliefState, pose: int, floor: int) -> int:
        """Return the value if it is above the `floor`, and else an upper bound that is not."""
        rooms = self._rooms
        if (image := self.model.image(known)) is not known:
            known, pose = image, rooms.image[pose]
        best = self.leaving(known, pose)
        if known.gold == HELD and best == self.bounds.value(known, pose):
            return best
        weight, poses, actions, values, are_exact = self.table.get(known) or self._expand(known)
        walks = rooms.distances(known.visited, pose)
        hopes = [(values[n] - weight * walks[there], n) for n, there in enumerate(poses)]
        for hope, n in sorted(hopes, reverse=True):
            bar = max(best, floor)
            if hope <= bar:
                return max(best, hope)
            walk = values[n] - hope
            if not are_exact[n]:
                values[n] = self._try(known, weight, (poses[n], actions[n]), bar + walk)
                are_exact[n] = values[n] > bar + walk
            best = max(best, values[n] - walk)
        return best

    def _try(self, known: BeliefState, weight: int, option: Option, floor: int) -> int:
        """Do the same for an option: replace bounds by values, until they sum to the `floor`."""
        total, pose, outcomes = self._outcomes(known, weight, option)
        bounds = [times * self.bounds.value(after, pose) for after, times in outcomes]
        total += sum(bounds)
        for (after, times), bound in zip(outcomes, bounds, strict=True):
            if total <= floor:
                break
            total -= bound
            total += times * self._value(after, pose, (floor - total) // times)
        return total

    def _outcomes(
        self, known: BeliefState, weight: int, option: Option
    ) -> tuple[int, int, list[tuple[BeliefState, int]]]:
        """Return an option's own value, the pose after it, and what may be known then.

        Bad news comes first. It is quick to solve, and so raises the floor for the rest.
        """
        model, stakes, (pose, action) = self.model, self._stakes, option
        if action == SHOOT:
            return -weight * stakes.shot, pose, model.shooting(known, self._rooms.line[pose])
        if action == PICKUP:
            return -weight * stakes.pickup, pose, [(known._replace(gold=HELD), 1)]
        pose = self._rooms.ahead[pose]
        alive = model.survival(known, pose // 4)
        value = -weight - (weight - alive) * stakes.death
        outcomes = model.entering(known, pose // 4, known.gold)
        if known.gold == HIDDEN:  # Gold that is found is best taken at once.
            value -= alive // model.gold_places(known) * stakes.pickup
            outcomes = model.entering(known, pose // 4, HELD) + outcomes
        return value, pose, [(after, 1) for after in outcomes]

    def _options(self, known: BeliefState) -> list[Option]:
        options = [(door, FORWARD) for door in self._rooms.doors(known.visited)]
        options += [(pose, SHOOT) for pose in self.model.aims(known)]
        if known.gold >= 0:
            options += [(4 * known.gold + facing, PICKUP) for facing in range(4)]
        return options

    def _bound(self, known: BeliefState, weight: int, option: Option) -> int:
        pose, action = option
        if action == PICKUP:
            return self.bounds.value(known, pose)
        bound = self.bounds.entering if action == FORWARD else self.bounds.shooting
        return bound(known, weight, pose)

    def _expand(self, known: BeliefState) -> Node:
        weight = self.model.weight(known)
        bounds = {option: self._bound(known, weight, option) for option in self._options(known)}
        # An option that cannot beat leaving from its own pose is never worth the walk there.
        kept = [o for o, bound in bounds.items() if bound > self.leaving(known, o[0])]
        poses, actions = bytes(pose for pose, _ in kept), tuple(action for _, action in kept)
        node = Node(weight, poses, actions, [bounds[o] for o in kept], bytearray(len(kept)))
        self.table[known] = node
        return node
