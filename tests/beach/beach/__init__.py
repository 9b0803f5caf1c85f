"""Walk along a beach with a metal detector, and dig up the chest."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any

from pydantic import Field

from pywumpus.plugin import (
    Agent,
    Atom,
    Beliefs,
    Document,
    Game,
    InputError,
    Percept,
    Picture,
    PlainReasoner,
    Rules,
    Section,
    Steps,
    World,
    validate,
)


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
    def __init__(self, length: int, chest: int) -> None:
        self.length = length
        self.chest = chest
        self.place = 0
        self.rules = {"length": length}
        self.sense()

    def step(self, action: str) -> None:
        if action.startswith("jump "):
            target = int(action.removeprefix("jump "))
            if target >= self.length:
                raise InputError(f"there is no place {target}", f"The last is {self.length - 1}.")
            self.place = target
        elif action == "left":
            self.place = max(self.place - 1, 0)
        elif action == "right":
            self.place = min(self.place + 1, self.length - 1)
        self.score -= 5 if action == "dig" else 1
        if action == "dig" and self.place == self.chest:
            self.score += 100
            self.outcome = "rich"
            self.event = "The spade strikes the chest."
        self.sense()

    def sense(self) -> None:
        beep = abs(self.place - self.chest) <= 1
        self.percept = {"place": self.place, "beep": beep, "found": self.outcome == "rich"}

    def scenario_keys(self) -> dict[str, Any]:
        return {"length": self.length, "chest": self.chest}


class Digger(Agent):
    """Walks on until the chest may be underfoot, and digs there."""

    def start(self, game: str, percept: Percept, rules: Rules, seed: int) -> None:
        self.place = percept["place"]
        self.reasoner = GAME.reasoner(percept, rules)

    def decide(self) -> str:
        is_possible = f"chest({self.place})" in self.beliefs()["possible"]
        return "dig" if is_possible else "right"

    def observe(self, action: str, percept: Percept) -> None:
        self.place = percept["place"]
        self.reasoner.observe(action, percept)

    def beliefs(self) -> Beliefs:
        return self.reasoner.beliefs()


class BeachGame(Game[Beach, PlainReasoner]):
    name = "beach"
    title = "The beach"
    actions = ("left", "right", "dig")
    agents = {"digger": Digger}  # noqa: RUF012
    scenario_keys = Keys
    recipe = Recipe
    folder = Path(__file__).with_name("scenarios")
    encoding_files = (Path(__file__).with_name("beach.lp"),)

    def read_scenario(self, document: Document) -> Callable[[int | None], Beach]:
        keys = validate(Keys, document)
        if "generate" in document.data:
            length = keys.generate.length
            return lambda seed: Beach(length, Random(seed or 0).randrange(length))
        if keys.chest not in range(keys.length):
            raise document.error(("chest",), "the chest is not on the beach", "Move it.")
        return lambda seed: Beach(keys.length, keys.chest)

    def read_own_rules(self, document: Document) -> Rules:
        return validate(Recipe, document).model_dump()

    def read_action(self, text: object) -> str:
        verb, _, argument = str(text).strip().lower().partition(" ")
        if verb != "jump":
            return super().read_action(text)
        if not re.fullmatch("[0-9]{1,3}", argument.strip()):
            raise InputError("'jump' needs a place", "Write it as 'jump 3'.")
        return f"jump {int(argument)}"

    def keys(self) -> Mapping[str, str]:
        return {**super().keys(), "j": "jump"}

    def question(self, word: str) -> str:
        return "Jump to place" if word == "jump" else ""

    def read_percept(self, value: object) -> Percept:
        return Sensed.read(value).model_dump()

    def facts(self, percept: Percept, rules: Rules, steps: Steps) -> Sequence[Atom]:
        facts = [("length", rules["length"])]
        for action, sensed in [(None, percept), *steps]:
            facts.append(("beep" if sensed["beep"] else "quiet", sensed["place"]))
            if action == "dig":
                facts.append(("chest" if sensed["found"] else "empty", sensed["place"]))
        return facts

    def draw(self, world: Beach, beliefs: Beliefs | None) -> Sequence[Picture]:
        sand = [(".", "")] * world.length
        sand[world.chest] = ("$", "yellow")
        sand[world.place] = ("@", "cyan")
        legend = [(("@", "cyan"), "agent"), (("$", "yellow"), "chest")]
        pictures = [Picture("The beach", [sand], legend)]
        if beliefs:
            doubts = [
                "?" if f"chest({n})" in beliefs["possible"] else "." for n in range(len(sand))
            ]
            pictures.append(Picture("Where it may be", [[(mark, "") for mark in doubts]]))
        return pictures


GAME = BeachGame()
