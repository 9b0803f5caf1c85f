"""Beliefs by brute force: list every world, and strike out those that the percepts deny.

Written from the rules alone. It imports nothing from pywumpus.
"""

from functools import cache
from itertools import combinations

HEADINGS = {"rnorth": (0, 1), "reast": (1, 0), "rsouth": (0, -1), "rwest": (-1, 0)}
RADIUS = 16  # The wumpus is tried this far out, which is beyond any walk that the tests take.


class Impossible(Exception):
    pass


@cache
def around(cell):
    return frozenset((cell[0] + dx, cell[1] + dy) for dx, dy in HEADINGS.values())


class Oracle:
    def __init__(self, percept, portal_count=None):
        self.portal_count = portal_count
        self.alive = self.arrow = True
        self.arrive(percept)

    def arrive(self, percept):
        self.cell, self.heading = (0, 0), "rnorth"
        self.visited, self.walls, self.considered = set(), set(), set()
        self.coins, self.coinless = set(), set()
        self.layouts = [frozenset()]  # Each is one possible set of portals.
        box = range(-RADIUS, RADIUS + 1)
        self.lairs = {None} | ({(x, y) for x in box for y in box} if self.alive else set())
        self.stand(percept)

    def observe(self, action, percept):
        on = {word for word, state in percept.items() if state}
        dx, dy = HEADINGS[self.heading]
        ahead = (self.cell[0] + dx, self.cell[1] + dy)
        fired = action == "shoot" and self.arrow
        events = on & {"bump", "confounded"}
        if len(events) > (action == "moveforward") or ("scream" in on and not fired):
            raise Impossible
        if "confounded" in on:
            self.keep(lambda portals: ahead in portals)
            self.arrive(percept)
            return
        if action in ("turnleft", "turnright"):
            turned = (-dy, dx) if action == "turnleft" else (dy, -dx)
            self.heading = next(word for word, step in HEADINGS.items() if step == turned)
        elif "bump" in on:
            self.walls.add(ahead)
            self.lairs.discard(ahead)
            self.keep(lambda portals: ahead not in portals)
        elif action == "moveforward":
            self.cell = ahead
        elif fired:
            line = {(self.cell[0] + n * dx, self.cell[1] + n * dy) for n in range(1, 3 * RADIUS)}
            self.lairs = self.lairs & line if "scream" in on else self.lairs - line
            self.arrow, self.alive = False, "scream" not in on
        elif action == "pickup":
            self.coins.discard(self.cell)
            self.coinless.add(self.cell)
        self.stand(percept)

    def stand(self, percept):
        here = self.cell
        self.visited.add(here)
        (self.coins if percept["glitter"] else self.coinless).add(here)
        if self.visited & self.walls or self.coins & self.coinless:
            raise Impossible
        if self.alive or percept["glitter"]:
            self.lairs.discard(here)
        smelt = around(here) if self.alive else set()
        self.lairs = self.lairs & smelt if percept["stench"] else self.lairs - smelt
        fresh = sorted(({here} | around(here)) - self.considered)
        self.considered.update(fresh)
        extras = [set(extra) for n in range(len(fresh) + 1) for extra in combinations(fresh, n)]
        self.layouts = [portals | extra for portals in self.layouts for extra in extras]
        self.keep(lambda p: here not in p and bool(p & around(here)) == percept["tingle"])

    def keep(self, fits):
        most = float("inf") if self.portal_count is None else self.portal_count
        self.layouts = [p for p in self.layouts if fits(p) and len(p) <= most]
        self.layouts = [p for p in self.layouts if not self.lairs <= p]
        if not self.layouts:
            raise Impossible
        self.lairs -= frozenset.intersection(*self.layouts)

    def beliefs(self):
        wumpus = self.lairs & self.considered if self.alive else set()
        portals = set().union(*self.layouts)
        stench = frozenset()
        if self.alive and None not in self.lairs:
            stench = frozenset.intersection(*map(around, self.lairs))
        tingles = [set().union(*map(around, layout)) for layout in self.layouts]
        cells = {
            "visited": self.visited,
            "wall": self.walls,
            "glitter": self.coins,
            "wumpus": wumpus,
            "confundus": portals,
            "safe": self.considered - wumpus - portals - self.walls,
            "stench": stench - self.walls,
            "tingle": set.intersection(*tingles) - self.walls,
            "certain_wumpus": wumpus if len(self.lairs) == 1 else set(),
            "certain_confundus": frozenset.intersection(*self.layouts),
        }
        return {
            "position": list(self.cell),
            "facing": self.heading,
            "has_arrow": self.arrow,
            "wumpus_alive": self.alive,
            **{term: sorted(map(list, members)) for term, members in cells.items()},
        }


def reachable_without_arrow(layout):
    """Flood a true world through the cells that its percepts prove safe."""
    visited, walls = {layout.start.cell}, set()
    while True:
        smelly = [around(cell) for cell in visited if layout.wumpus in around(cell)]
        fresh = set().union(*(around(c) for c in visited if layout.wumpus not in around(c)))
        calm = set().union(*(around(cell) for cell in visited if not layout.traps & around(cell)))
        suspects = frozenset.intersection(*smelly) - fresh if smelly else set()
        safe = calm - suspects - visited - walls
        if not safe:
            return visited
        visited |= set(filter(layout.is_floor, safe))
        walls |= safe - visited


def portal_free_ground(layout):
    """Flood a true world through every floor cell without a portal, the wumpus's included."""
    ground, fresh = set(), {layout.start.cell}
    while fresh:
        ground |= fresh
        beside = set().union(*map(around, fresh))
        fresh = set(filter(layout.is_floor, beside)) - ground - layout.traps
    return ground
