"""A first agent for Wumpus World II, to copy and improve.

    pywumpus run --agent starter_agent.py --steps
    pywumpus grade starter_agent.py

It maps the cave, picks up coins and goes home, and it never takes a risk. But it turns back at
every stench and tingle, since `may_hold` concludes nothing from them. Begin there.
"""

from collections import deque

import pywumpus

HOME = (0, 0)
FACINGS = ["rnorth", "reast", "rsouth", "rwest"]  # Clockwise, so a right turn adds 1.
STEPS = [(0, 1), (1, 0), (0, -1), (-1, 0)]
TURNS = {"turnleft": -1, "turnright": 1}


def ahead(cell, facing):
    return cell[0] + STEPS[facing][0], cell[1] + STEPS[facing][1]


def beside(cell):
    return [ahead(cell, facing) for facing in range(4)]


class Starter(pywumpus.Agent):
    def start(self, game, percept, rules, seed):
        """Begin a new game. A percept maps each of the six indicators to True or False."""
        self.has_arrow = True
        self.reposition(percept)

    def reposition(self, percept):
        """Begin a new map: at the start, and after a portal."""
        self.cell, self.facing = HOME, 0
        self.visited, self.walls = set(), set()
        self.sensed = {"stench": set(), "tingle": set(), "glitter": set()}
        self.sense(percept)

    def observe(self, action, percept):
        """Learn that `action`, which need not be the one decided on, led to `percept`."""
        if percept["confounded"]:
            self.reposition(percept)
            return
        if percept["bump"]:
            self.walls.add(ahead(self.cell, self.facing))
        elif action == "moveforward":
            self.cell = ahead(self.cell, self.facing)
        self.facing = (self.facing + TURNS.get(action, 0)) % 4
        if action == "shoot":
            self.has_arrow = False
        if percept["scream"]:
            self.sensed["stench"].clear()
        self.sense(percept)

    def sense(self, percept):
        self.visited.add(self.cell)
        for indicator, cells in self.sensed.items():
            if percept[indicator]:
                cells.add(self.cell)
            else:
                cells.discard(self.cell)

    def frontier(self):
        return {near for cell in self.visited for near in beside(cell)} - self.visited - self.walls

    def may_hold(self, sign):
        """Return the cells that may hold the hazard that gives off `sign`.

        Your turn: this blames every cell beside a sign, even one that another percept clears.
        """
        return {near for cell in self.sensed[sign] for near in beside(cell)} & self.frontier()

    def safe_unvisited(self):
        return self.frontier() - self.may_hold("stench") - self.may_hold("tingle")

    def decide(self):
        """Return the next action, or None to stop."""
        if self.cell in self.sensed["glitter"]:
            return "pickup"
        return self.first_action_to(self.safe_unvisited() or self.sensed["glitter"] or {HOME})

    def first_action_to(self, goals):
        """Search breadth first through visited cells. At a goal, there is no action."""
        start = self.cell, self.facing
        first_actions, queue = {start: None}, deque([start])
        while queue:
            cell, facing = pose = queue.popleft()
            if cell in goals:
                return first_actions[pose]
            moves = {action: (cell, (facing + turn) % 4) for action, turn in TURNS.items()}
            moves["moveforward"] = ahead(cell, facing), facing
            for action, reached in moves.items():
                if reached not in first_actions and reached[0] in self.visited | goals:
                    first_actions[reached] = first_actions[pose] or action
                    queue.append(reached)
        return None

    def beliefs(self):
        """Return the lab's terms, for the maps and for grading."""
        return {
            "position": self.cell,
            "facing": FACINGS[self.facing],
            "has_arrow": self.has_arrow,
            "visited": self.visited,
            "wall": self.walls,
            "safe": self.visited | self.safe_unvisited(),
            "wumpus": self.may_hold("stench"),
            "confundus": self.may_hold("tingle"),
            **self.sensed,
        }
