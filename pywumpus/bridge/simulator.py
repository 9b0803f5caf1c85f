"""Our worlds behind a controller, for a student who plays in `swipl`."""

import json
import secrets
import sys
from pkgutil import resolve_name

from pywumpus.bridge.writing import CONTROLLERS
from pywumpus.core.errors import InputError, PywumpusError, quote
from pywumpus.core.world import DIED, World
from pywumpus.files.scenarios import load_scenario, random_scenario
from pywumpus.outside.prolog import (
    ACT,
    CALLS,
    OPEN,
    SHOW,
    Controller,
    known,
    read_request,
    refused,
    serve,
)

_SEEDS = 10**6


class Simulator:
    """Answers each request with a Prolog term."""

    def __init__(self, kind: type[Controller]) -> None:
        self._kind, self._game = kind, kind.game
        self._playing: tuple[World, Controller] | None = None
        self._is_chosen = False  # A world that was asked for outlasts a program's opening reset.

    def reply(self, line: str | None) -> str:
        try:
            call, words = read_request(line, CALLS)
            if call == OPEN:
                self._open("".join(map(chr, json.loads(words[0]))), _read_seed(words[1]))
            if self._playing is None:
                raise InputError("no game has started")
            world, controller = self._playing
            if call == ACT:
                self._act(world, controller, self._game.read_action(words[0]))
        except PywumpusError as error:
            return refused(error)
        lines = []
        if call == SHOW or (call == ACT and controller.shows_each_action):
            lines = [*self._game.draw(world, None)[0].lines(), *controller.caption()]
            lines += [world.event] if call == ACT and world.event else []
        return known(controller.facts(), lines)

    def _open(self, source: str, seed: int | None) -> None:
        is_chosen = bool(source) or seed is not None
        if self._is_chosen and not is_chosen:
            return
        if source:
            scenario = load_scenario(source)
            if scenario.game is not self._game:
                cause = f"is a scenario of {scenario.game.name}, not of {self._game.name}"
                raise InputError(cause, source=source)
        else:
            scenario = random_scenario(self._game.name, seed=secrets.randbelow(_SEEDS))
        world = scenario.world(seed)
        self._playing, self._is_chosen = (world, self._kind(world.percept)), is_chosen

    def _act(self, world: World, controller: Controller, action: str) -> None:
        world.step(action)
        controller.observe(action, world.percept)
        if world.outcome == DIED:
            controller.died(world.score)
        self._is_chosen = False


def _read_seed(word: str) -> int | None:
    try:
        return None if word == "none" else int(word)
    except ValueError:
        raise InputError(f"{quote(word)} is not a seed", "Give a whole number, or none.") from None


if __name__ == "__main__":
    serve(Simulator(resolve_name(CONTROLLERS[sys.argv[1]])).reply)
