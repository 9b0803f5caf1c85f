"""Walk along a beach with a metal detector, and dig up the chest."""

from pathlib import Path
from random import Random

from pydantic import Field

from pywumpus.plugin import Agent, Game, Picture, Section, World, validate


class Recipe(Section):
    length: int = Field(default=10, ge=2, le=100, description="Places on the beach")


class Keys(Recipe):
    chest: int = 0
    generate: Recipe = Recipe()


class Sensed(Section):
    place: int
    beep: bool = False
    found: bool = False


class Beach(World):
    def __init__(self, length, chest):
        self.length, self.chest, self.place = length, chest, 0
        self.rules = {"length": length}
        self.sense()

    def step(self, action):
        stride = {"left": -1, "right": 1, "dig": 0}[action]
        self.place = max(0, min(self.length - 1, self.place + stride))
        self.score -= 5 if action == "dig" else 1
        if action == "dig" and self.place == self.chest:
            self.score += 100
            self.outcome, self.event = "rich", "The spade strikes the chest."
        self.sense()

    def sense(self):
        beep = abs(self.place - self.chest) <= 1
        self.percept = {"place": self.place, "beep": beep, "found": self.outcome == "rich"}

    def scenario_keys(self):
        return {"length": self.length, "chest": self.chest}


class Digger(Agent):
    """Walks on until the chest may be underfoot, and digs there."""

    def start(self, game, percept, rules, seed):
        self.place, self.reasoner = percept["place"], GAME.reasoner(percept, rules)

    def decide(self):
        is_possible = f"chest({self.place})" in self.beliefs()["possible"]
        return "dig" if is_possible else "right"

    def observe(self, action, percept):
        self.place = percept["place"]
        self.reasoner.observe(action, percept)

    def beliefs(self):
        return self.reasoner.beliefs()


class BeachGame(Game):
    name, title = "beach", "The beach"
    actions = ("left", "right", "dig")
    agents = {"digger": Digger}  # noqa: RUF012
    scenario_keys, recipe = Keys, Recipe
    folder = Path(__file__).with_name("scenarios")
    encoding_files = (Path(__file__).with_name("beach.lp"),)

    def read_scenario(self, document):
        keys = validate(Keys, document)
        if "generate" in document.data:
            length = keys.generate.length
            return lambda seed: Beach(length, Random(seed or 0).randrange(length))
        if keys.chest not in range(keys.length):
            raise document.error(("chest",), "the chest is not on the beach", "Move it.")
        return lambda seed: Beach(keys.length, keys.chest)

    def read_own_rules(self, document):
        return validate(Recipe, document).model_dump()

    def read_percept(self, value):
        return Sensed.read(value).model_dump()

    def facts(self, percept, rules, steps):
        facts = [("length", rules["length"])]
        for action, sensed in [(None, percept), *steps]:
            facts.append(("beep" if sensed["beep"] else "quiet", sensed["place"]))
            if action == "dig":
                facts.append(("chest" if sensed["found"] else "empty", sensed["place"]))
        return facts

    def draw(self, world, beliefs):
        sand = [(".", "")] * world.length
        sand[world.chest], sand[world.place] = ("$", "yellow"), ("@", "cyan")
        legend = [(("@", "cyan"), "agent"), (("$", "yellow"), "chest")]
        pictures = [Picture("The beach", [sand], legend)]
        if beliefs:
            doubts = [
                "?" if f"chest({n})" in beliefs["possible"] else "." for n in range(len(sand))
            ]
            pictures.append(Picture("Where it may be", [[(mark, "") for mark in doubts]]))
        return pictures


GAME = BeachGame()
