"""Seeded random textbook caves."""

from fractions import Fraction
from random import Random
from typing import Self

from pydantic import model_validator

from pywumpus.caves.chances import Chance
from pywumpus.caves.layout import Layout
from pywumpus.caves.pits.scenario import PitRecipe, Side
from pywumpus.caves.textbook.rules import CAVE
from pywumpus.core.schema import refusal


class Recipe(PitRecipe):
    width: Side = 4
    height: Side = 4
    pit_chance: Chance = str(CAVE.trap_prior)

    def layout(self, chance: Random) -> Layout:
        rooms = self.rooms()
        rooms.remove(CAVE.start.cell)
        pit_chance = float(Fraction(self.pit_chance))
        pits = frozenset(room for room in rooms if chance.random() < pit_chance)
        wumpus, gold = chance.choice(rooms), chance.choice(rooms)
        return Layout(self.width + 2, self.height + 2, CAVE.start, wumpus, pits, frozenset({gold}))

    @model_validator(mode="after")
    def _check_fit(self) -> Self:
        if self.width * self.height == 1:
            raise refusal("one room leaves no place for the wumpus", "Ask for a larger cave.")
        return self
