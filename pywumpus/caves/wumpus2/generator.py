"""Seeded random worlds."""

from dataclasses import replace
from random import Random
from typing import Annotated, Self

from pydantic import Field, model_validator

from pywumpus.caves.grid import Cell, Pose
from pywumpus.caves.layout import Layout
from pywumpus.caves.reach import safe_tour
from pywumpus.caves.wumpus2.rules import SMALLEST_SIDE
from pywumpus.caves.wumpus2.world import PortalWorld
from pywumpus.core.errors import InputError
from pywumpus.core.limits import MAX_SIDE
from pywumpus.core.schema import Section, refusal
from pywumpus.core.seeds import stream

Side = Annotated[int, Field(ge=SMALLEST_SIDE, le=MAX_SIDE)]
Count = Annotated[int, Field(ge=0)]

_STANDARD_ROOM = 20  # The inner cells of the lab's 7 x 6 world.
_ATTEMPTS = 200


class Recipe(Section):
    """The `generate` section. Defaults give the lab's standard world, and grow with the room."""

    width: Side = 7
    height: Side = 6
    portals: Count | None = None
    coins: Count | None = None
    walls: Count | None = None
    reachable: bool = False

    @property
    def room(self) -> int:
        return (self.width - 2) * (self.height - 2)

    def counts(self) -> tuple[int, int, int]:
        """Return the numbers of portals, coins and inner walls."""
        return (
            max(3, self.room // 20) if self.portals is None else self.portals,
            max(1, self.room // 30) if self.coins is None else self.coins,
            max(0, self.room - _STANDARD_ROOM) * 3 // 20 if self.walls is None else self.walls,
        )

    @model_validator(mode="after")
    def _check_fit(self) -> Self:
        portals, coins, walls = self.counts()
        if portals + coins + walls + 2 > self.room:
            raise refusal(
                f"the agent, the wumpus, {portals} portals, {coins} coins and {walls} walls do not "
                f"fit in the {self.room} inner cells of a {self.width} x {self.height} world",
                "Ask for fewer, or for a larger world.",
            )
        return self


def generate(recipe: Recipe, seed: int | None) -> Layout:
    chance = stream(seed, "layout")
    return _with_reachable_coins(recipe, chance) if recipe.reachable else _scatter(recipe, chance)


def provably_reachable(layout: Layout) -> set[Cell]:
    """Return the cells that provably safe moves reach without the arrow."""
    return {cell for cell, _ in safe_tour(PortalWorld(layout, {}, None))}


def _scatter(recipe: Recipe, chance: Random) -> Layout:
    portals, coins, walls = recipe.counts()
    cells = [(x, y) for x in range(1, recipe.width - 1) for y in range(1, recipe.height - 1)]
    start, wumpus, *rest = chance.sample(cells, 2 + portals + walls + coins)
    return Layout(
        recipe.width,
        recipe.height,
        Pose(start, chance.randrange(4)),
        wumpus,
        traps=frozenset(rest[:portals]),
        walls=frozenset(rest[portals : portals + walls]),
        coins=frozenset(rest[portals + walls :]),
    )


def _with_reachable_coins(recipe: Recipe, chance: Random) -> Layout:
    """Drop the coins on the safe ground of a cave that has plenty; else of the best one tried."""
    portals, coins, walls = recipe.counts()
    plenty = max(coins, (recipe.room - portals - walls) // 2)
    best: tuple[Layout, list[Cell]] | None = None
    for _ in range(_ATTEMPTS):
        layout = _scatter(recipe, chance)
        ground = sorted(provably_reachable(layout) - {layout.start.cell})
        if len(ground) >= coins and (best is None or len(ground) > len(best[1])):
            best = layout, ground
        if len(ground) >= plenty:
            break
    if best is None:
        raise InputError(
            f"none of {_ATTEMPTS} random worlds had provably safe ground for {coins} coins",
            "Ask for fewer portals, walls or coins.",
        )
    return replace(best[0], coins=frozenset(chance.sample(best[1], coins)))
