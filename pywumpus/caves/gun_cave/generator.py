"""Seeded random gun caves."""

from random import Random
from typing import Annotated, Self

from pydantic import Field, model_validator

from pywumpus.caves.grid import NORTH, Pose
from pywumpus.caves.gun_cave.rules import CAVE, FEWEST_PITS
from pywumpus.caves.layout import Layout
from pywumpus.caves.pits.scenario import PitRecipe, Side
from pywumpus.core.schema import refusal

_OTHER_THINGS = 4


class Recipe(PitRecipe):
    width: Side = 6
    height: Side = 6
    pits: Annotated[int, Field(ge=FEWEST_PITS)] | None = None

    @property
    def pit_count(self) -> int:
        return self.pits or max(FEWEST_PITS, int(self.width * self.height * CAVE.trap_prior))

    def layout(self, chance: Random) -> Layout:
        rooms = self.rooms()
        start, wumpus, gold, gun, *pits = chance.sample(rooms, _OTHER_THINGS + self.pit_count)
        size = self.width + 2, self.height + 2
        return Layout(
            *size, Pose(start, NORTH), wumpus, frozenset(pits), frozenset({gold}), gun=gun
        )

    @model_validator(mode="after")
    def _check_fit(self) -> Self:
        if _OTHER_THINGS + self.pit_count > self.width * self.height:
            raise refusal(
                f"the agent, the wumpus, the gold, the gun and {self.pit_count} pits do not fit in "
                f"{self.width} x {self.height} rooms",
                "Ask for fewer pits, or for a larger cave.",
            )
        return self
