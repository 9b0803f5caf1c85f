"""The files of an assignment: what students are given, and what Gradescope is."""

import secrets
import textwrap
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any

from pywumpus.api import generate, load_scenario
from pywumpus.core.errors import InputError, look_up
from pywumpus.core.grading import Rubric
from pywumpus.core.io.text import read_bytes, write_bytes
from pywumpus.core.io.yaml import format_yaml
from pywumpus.core.scenario import standalone_keys
from pywumpus.grading.grader import Grader
from pywumpus.grading.reports import make_folder
from pywumpus.grading.rubric_file import load_rubric
from pywumpus.grading.wheel import WHEEL, wheel, zipped

RUBRIC = "rubric.yaml"

_TEMPLATES = Path(__file__).with_name("templates")
_SAMPLES = 5


def write_assignment(folder: Path, language: str, rubric: Path | None, seed: int | None) -> None:
    files = _files(language, rubric, seed)
    if folder.is_dir() and any(folder.iterdir()):
        raise InputError("is not empty", "Choose a new folder.", source=str(folder))
    for name, data in files.items():
        make_folder((folder / name).parent)
        write_bytes(folder / name, data)


def _files(language: str, rubric: Path | None, seed: int | None) -> dict[str, bytes]:
    grader = Grader(rubric=rubric)
    game, standard = grader.game, grader.game.rubric()
    if not standard.starters:
        raise InputError(f"there is no starter agent for {game.name}", "Hand out your own.")
    starter = look_up("language", language, standard.starters)
    keys, document = load_rubric(rubric)
    if keys.score and keys.score.relative and keys.score.best is None:
        cause = "Gradescope grades each student alone, so relative marks need 'best'"
        raise document.error(("score",), cause, "Give it, or use 'thresholds'.")
    if seed is None:  # Students know the default.
        seed = keys.seed if "seed" in keys.model_fields_set else 1 + secrets.randbelow(10**6)
    worlds = {
        f"worlds/marked-{number}.yaml": format_yaml(load_scenario(source).document.data).encode()
        for number, source in enumerate(grader.sources[:-1], 1)
    }
    given = keys.model_dump(mode="json", exclude_unset=True, exclude={"seed", "scenarios"})
    public = _spelt_out(standard) | given | {"game": game.name}
    marked = public | {"seed": seed} | ({"scenarios": list(worlds)} if worlds else {})
    private = {RUBRIC: _rubric_text(marked, standard), **worlds}
    extras = "[prolog]" if game.prolog_loader else ""  # Either language may be handed in.
    words = {"wheel": WHEEL, "extras": extras, "starter": starter.name, "title": game.title}
    scripts = {name: _filled(name, words) for name in ("setup.sh", "run_autograder")}
    package = {WHEEL: wheel()}
    handout = {
        "README.md": _filled("handout.md", words),
        starter.name: read_bytes(starter),
        RUBRIC: _rubric_text(public, standard),
        **package,
    }
    for number in range(1, 1 + _SAMPLES):
        world = generate(game.name, seed=number, **(keys.generate or {"reachable": True})).world()
        handout[f"worlds/sample-{number}.yaml"] = format_yaml(
            standalone_keys(game, world, number)
        ).encode()
    files = private | {f"handout/{name}": data for name, data in handout.items()}
    return files | {"gradescope.zip": zipped(scripts | private | package)}


def _spelt_out(rubric: Rubric) -> dict[str, Any]:
    return {"version": 1, "game": "", "weights": {area.name: area.weight for area in rubric.areas}}


def _rubric_text(keys: Mapping[str, Any], rubric: Rubric) -> bytes:
    """Return a rubric file, which ends by naming the checks that it could move."""
    lines = []
    for key, noun, is_advice in (("advice", "failures", False), ("failures", "advice", True)):
        names = ", ".join(name for name, advice in rubric.checks.items() if advice == is_advice)
        text = f"These checks are {noun}, unless they are listed under '{key}': {names}."
        lines += textwrap.wrap(text, 96, break_on_hyphens=False)
    return (format_yaml(keys) + "".join(f"# {line}\n" for line in lines)).encode()


def _filled(name: str, words: Mapping[str, str]) -> bytes:
    return Template((_TEMPLATES / name).read_text("utf-8")).safe_substitute(words).encode()
