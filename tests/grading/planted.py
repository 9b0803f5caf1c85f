"""The cautious agent, with one fault planted in each subclass."""

from pywumpus.caves.grid import neighbours
from pywumpus.caves.planner import route
from pywumpus.caves.wumpus2.agents import CautiousAgent, go_home
from pywumpus.core.agent import Plan
from pywumpus.engine.game import find_game


class Sound(CautiousAgent):
    def __init__(self, game="wumpus2"):
        super().__init__(find_game(game).reasoner)

    def beliefs(self):
        beliefs = super().beliefs()
        return beliefs | self.distort(beliefs)

    def distort(self, beliefs):
        return {}


class MirrorsEastAndWest(Sound):
    def distort(self, beliefs):
        swapped = {"reast": "rwest", "rwest": "reast"}
        return {"facing": swapped.get(beliefs["facing"], beliefs["facing"])}


class ForgetsWalls(Sound):
    def distort(self, beliefs):
        return {"wall": []}


class VisitsWalls(Sound):
    def distort(self, beliefs):
        return {"visited": beliefs["visited"] + beliefs["wall"]}


class CallsPortalsSafe(Sound):
    def distort(self, beliefs):
        return {"safe": beliefs["safe"] + beliefs["confundus"]}


class NamesOneWumpusCell(Sound):
    def distort(self, beliefs):
        return {"wumpus": beliefs["wumpus"][:1]}


class BlamesEveryNeighbour(Sound):
    def distort(self, beliefs):
        felt = [tuple(cell) for cell in beliefs["tingle"] if cell in beliefs["visited"]]
        return {"confundus": [list(near) for cell in felt for near in neighbours(cell)]}


class KeepsAnArrowThatMissed(Sound):
    def distort(self, beliefs):
        return {"has_arrow": beliefs["wumpus_alive"]}


class KnowsNothingSafe(Sound):
    def distort(self, beliefs):
        return {"safe": beliefs["visited"]}


class RearmsInAPortal(Sound):
    def observe(self, action, percept):
        super().observe(action, percept)
        self.reasoner.history.has_arrow |= percept["confounded"]


class KeepsWallsThroughAPortal(Sound):
    def start(self, *arguments):
        super().start(*arguments)
        self.old_walls = []

    def observe(self, action, percept):
        if percept["confounded"]:
            self.old_walls = self.beliefs()["wall"]
        super().observe(action, percept)

    def distort(self, beliefs):
        return {"wall": beliefs["wall"] + self.old_walls}


class Gambles(Sound):
    def when_stuck(self):
        reasoner = self.reasoner
        suspects = reasoner.knowledge.possible("trap") | reasoner.knowledge.possible("wumpus")
        if not suspects:
            return super().when_stuck()
        return Plan(route(reasoner.pose, reasoner.trail.visited, suspects)[1], "")


class Hurries(Sound):
    def plan(self):
        if len(self.reasoner.trail.visited) > 3:
            return go_home(self.reasoner, "")
        return super().plan()


class StaysOut(Sound):
    def when_stuck(self):
        return Plan([], "")


class SpinsAtHome(Sound):
    def decide(self):
        return super().decide() or "turnleft"


class StaysUnarmed(Sound):
    has_shot = False

    def observe(self, action, percept):
        super().observe(action, percept)
        self.has_shot |= action == "shoot"

    def distort(self, beliefs):
        return {"has_arrow": not self.has_shot}


class Mute(Sound):
    def beliefs(self):
        return None


class MuteAndStaysOut(Mute, StaysOut):
    pass


class Shallow(Sound):
    """It has no fault, but draws no indicator that it has not sensed."""

    def distort(self, beliefs):
        visited = beliefs["visited"]
        return {s: [cell for cell in beliefs[s] if cell in visited] for s in ("stench", "tingle")}
