"""A film as one web page that needs nothing else."""

import html
import json
from collections.abc import Hashable
from pathlib import Path
from string import Template
from typing import Any, Generic, TypeVar

from pywumpus.core.text import printable
from pywumpus.replay.film import Film, Shot
from pywumpus.replay.geometry import Spot
from pywumpus.replay.scenes.scene import Note, Tile

_PARTS = Path(__file__).with_name("page")
_SCRIPTS = ("timeline.js", "boards.js", "controls.js")

T = TypeVar("T", bound=Hashable)


def part(name: str) -> str:
    return (_PARTS / name).read_text("utf-8")


def web_page(film: Film) -> str:
    # With "<" escaped, no text of a user's can close the element that holds the data.
    data = json.dumps(_Packer().film(film), separators=(",", ":")).replace("<", "\\u003c")
    return Template(part("page.html")).substitute(
        title=html.escape(printable(film.title)),
        style=part("boards.css") + part("page.css"),
        symbols=part("symbols.svg"),
        data=data,
        script="".join(map(part, _SCRIPTS)),
    )


class _Table(Generic[T]):
    """Values that are stored once, and referred to by number."""

    def __init__(self) -> None:
        self.numbers: dict[T, int] = {}

    def __call__(self, value: T) -> int:
        return self.numbers.setdefault(value, len(self.numbers))


class _Packer:
    """Writes what `page/timeline.js` reads."""

    def __init__(self) -> None:
        self._text = _Table[str]()
        self._tile = _Table[Tile | None]()

    def film(self, film: Film) -> dict[str, Any]:
        scene = film.scene
        shots = [self._shot(*pair) for pair in zip(film.shots, film.plans(), strict=True)]
        tiles = [
            tile and [self._text(tile.marks), tile.label, tile.tint, self._note(tile.note)]
            for tile in self._tile.numbers
        ]
        return {
            "title": film.title,
            "player": film.player,
            "ending": film.ending,
            "scoreName": scene.score_name,
            "figure": scene.figure,
            "routeSteps": scene.route_steps,
            "size": [scene.columns, scene.rows],
            "lattice": scene.lattice._asdict(),
            "boards": [board._asdict() for board in scene.boards],
            "legend": film.legend(),
            "shots": shots,
            "tiles": tiles,
            "texts": list(self._text.numbers),
        }

    def _shot(self, shot: Shot, plan: tuple[int, int]) -> list[Any]:
        words = shot.action, shot.reason, shot.percept, shot.event, shot.facts, shot.caveat
        changes: dict[str, dict[str, Any]] = {
            board: {_key(spot): self._tile(tile) for spot, tile in tiles.items()}
            for board, tiles in shot.tiles.items()
        }
        for board, (across, down, columns, rows) in shot.axes.items():
            changes.setdefault(board, {})["axes"] = [across, down, list(columns), list(rows)]
        pose = [*shot.spot, shot.degrees, int(shot.has_jumped)]
        return [list(map(self._text, words)), shot.score, pose, plan, shot.in_view, changes]

    def _note(self, note: Note | None) -> list[Any] | None:
        if note is None:
            return None
        rules = list(map(self._text, note.rules))
        observations = [[step, self._text(text)] for step, text in note.observations]
        return [self._text(note.summary), observations, rules, note.witnesses]


def _key(spot: Spot) -> str:
    return f"{spot[0]},{spot[1]}"
