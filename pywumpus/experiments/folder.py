"""An experiment's output folder: its manifest, claiming it, and picking up where a run left off.

A CSV file that was saved with another encoding or other line ends is first put back in its own
form. An unfinished one is kept up to its first damaged row. A finished one whose rows or columns
were added, removed or reordered is refused, and left as it is.
"""

import hashlib
import json
import os
import platform
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal

from filelock import FileLock, Timeout
from pydantic import AfterValidator, BaseModel, ValidationError

from pywumpus import __version__
from pywumpus.core.agent import Rules
from pywumpus.core.documents import (
    FORMAT_VERSION,
    Document,
    check_version,
    in_lower_case,
    parse_object,
)
from pywumpus.core.errors import InputError
from pywumpus.core.text import csv_line, read_text, write_bytes, write_whole
from pywumpus.core.yaml import format_yaml
from pywumpus.engine.game import AnyGame
from pywumpus.engine.priors import RecipeWithPrior
from pywumpus.engine.scenario import Scenario
from pywumpus.experiments.design import Experiment, Setting
from pywumpus.experiments.workers import Played, result_columns

# A CSV file of results that grows a row at a time, and survives being cut off anywhere.

_QUOTED = re.compile(rb'"[^"]*"')
_CAPITALISED = re.compile(r"(?<=,)(TRUE|FALSE)(?=,)")


class ResultsFile:
    """Rows go to a draft, each on one line that starts with its number. `finish` renames it."""

    def __init__(self, path: Path, columns: Sequence[str]) -> None:
        self.path = path
        self.columns = columns
        self._draft = path.with_name(f"{path.name}.partial")
        self._header = csv_line(columns).encode()

    def sound_rows(self) -> tuple[int, bool]:
        """Count the rows before any that is cut off, damaged or out of place; tell if none is."""
        source = self._draft if self._draft.exists() else self.path
        if not source.exists():
            return 0, True
        with source.open("rb") as file:
            count, is_all = self._count(file)
        if is_all:
            return count, True
        restored = self._as_written(source)
        more, is_all = self._count(iter(restored))
        # A finished file that someone has edited is theirs to keep.
        if is_all if source == self.path else more > count:
            write_bytes(source, b"".join(restored))
            return more, is_all
        return max(count, more), False

    def resume(self, rows: int) -> None:
        """Keep that many sound rows, and drop the rest."""
        if not self._draft.exists() and self.path.exists():
            self.path.rename(self._draft)
        with self._draft.open("a+b") as file:
            file.seek(0)
            file.truncate(sum(map(len, islice(file, rows + 1))) if rows else 0)
        if not rows:
            self._write(self._header)

    def append(self, rows: Iterable[Sequence[object]]) -> None:
        self._write("".join(map(csv_line, rows)).encode(errors="backslashreplace"))

    def finish(self) -> None:
        if self._draft.exists():
            self._draft.replace(self.path)

    def _count(self, lines: Iterator[bytes]) -> tuple[int, bool]:
        count = 0
        if next(lines, None) != self._header:
            return count, False
        for line in lines:
            if not (line.startswith(b"%d," % (count + 1)) and self._is_whole(line)):
                return count, False
            count += 1
        return count, True

    def _is_whole(self, line: bytes) -> bool:
        cells = _QUOTED.sub(b"", line).count(b",") + 1
        return line.endswith(b"\n") and b"\0" not in line and cells == len(self.columns)

    def _as_written(self, source: Path) -> list[bytes]:
        """Return the lines without what an editor or a spreadsheet does to a file that it saves."""
        try:
            lines = read_text(source).split("\n")
        except InputError:  # A crash may leave anything after the last sound row.
            return []
        if source == self._draft:
            lines.pop()  # Without its end, a line may be cut off.
        rows = (_CAPITALISED.sub(lambda word: word[0].lower(), line.strip()) for line in lines)
        return [f"{row}\n".encode() for row in rows if row.strip(",")]

    def _write(self, data: bytes) -> None:
        with self._draft.open("ab") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())


# An experiment's output folder: its manifest, claiming it, and picking up where a run left off.

FORMAT = "pywumpus-experiment"

MANIFEST = "manifest.json"
RESULTS = "results.csv"
TIMINGS = "timings.csv"
SCENARIOS = "scenarios"
_OUTPUTS = (RESULTS, TIMINGS, SCENARIOS, "summary.txt", "summary.json", "plots")
_ELSEWHERE = "Choose another folder."


def describe(experiment: Experiment) -> dict[str, Any]:
    """Return all that decides the results. Two experiments are the same if this is."""
    seeds = experiment.seeds
    return {
        "game": experiment.game.name,
        "scenarios": {setting.name: scenario_keys(setting) for setting in experiment.settings},
        "seeds": {"first": seeds[0], "count": len(seeds)} if isinstance(seeds, range) else seeds,
        "agents": [
            {"name": player.name, "sha256": _digest(player.source)} for player in experiment.players
        ],
        "limits": {
            "seconds": experiment.limits.seconds,
            "memory_mb": experiment.limits.memory_mb,
            "search_seconds": experiment.search_seconds,
        },
        "yardsticks": list(experiment.yardsticks),
    }


def scenario_keys(setting: Setting) -> dict[str, Any]:
    """Return a setting's scenario, with numbers as numbers however the file wrote them.

    The prior that `generate` implies is written out, so that the folder records it.
    """
    scenario = setting.scenario
    keys = {key: value for key, value in scenario.document.data.items() if key != "description"}
    if implied := _implied_rules(scenario):
        keys["rules"] = {**scenario.document.section("rules").data, **implied}
    plain: dict[str, Any] = _plain(keys | {"game": scenario.game.name})
    return plain


def _implied_rules(scenario: Scenario) -> Rules:
    recipe, document = scenario.game.recipe, scenario.document
    if "generate" not in document.data or not issubclass(recipe, RecipeWithPrior):
        return {}
    return recipe.read(document.section("generate").data).implied_rules(
        document.section("rules").data
    )


def default_prior(game: AnyGame) -> Rules:
    """Return the rules that state the prior of the game's standard worlds, if it has one."""
    return game.recipe().prior_rules() if issubclass(game.recipe, RecipeWithPrior) else {}


def _with_prior(game: AnyGame, keys: Any) -> Any:
    """State the prior of a scenario in a manifest. One that records none had the default."""
    if not (issubclass(game.recipe, RecipeWithPrior) and isinstance(keys, dict)):
        return keys
    rules = keys.get("rules") or {}
    if not isinstance(rules, dict) or game.recipe.is_prior_stated(rules):
        return keys
    return keys | {"rules": {**rules, **default_prior(game)}}


def with_stored_priors(experiment: Experiment, path: Path) -> tuple[Experiment, list[str]]:
    """Return the experiment with the priors that a folder was played with.

    Also name the scenarios in which that is the default prior, and not the one of their worlds.
    """
    stored, game = _stored_scenarios(path), experiment.game
    settings, changed = [], []
    for setting in experiment.settings:
        if setting.name in stored and _implied_rules(setting.scenario):
            former = setting._replace(scenario=setting.scenario.with_rules(default_prior(game)))
            if scenario_keys(former) == _with_prior(game, stored[setting.name]):
                changed.append(setting.name)
                setting = former
        settings.append(setting)
    return replace(experiment, settings=settings), changed


def _stored_scenarios(path: Path) -> dict[str, Any]:
    if not (path / MANIFEST).is_file():
        return {}
    return dict(_read_manifest(path / MANIFEST)["experiment"]["scenarios"])


def as_begun(experiment: Experiment, path: Path) -> Experiment:
    """Return the experiment as an earlier version recorded it in a folder.

    That knew nothing of the rules that a course's file has come to imply since, and it wrote the
    kinds of a cave file in lower case.
    """
    stored = _stored_scenarios(path)

    def begun(setting: Setting) -> Setting:
        keys, file = scenario_keys(setting), setting.scenario.document.source
        if stored.get(setting.name, keys) == keys:
            return setting
        if stored[setting.name] == in_lower_case(keys):
            return _in_stored_case(setting, stored[setting.name])
        if not Path(file).is_file():
            return setting
        own = experiment.game.recognise(read_text(Path(file)), file)
        for implied in own.section("rules").data.items() if own else ():
            former = keys | {"rules": dict(r for r in keys["rules"].items() if r != implied)}
            if former == stored[setting.name]:
                scenario = Scenario.read(setting.name, experiment.game, Document(former, file))
                return setting._replace(scenario=scenario)
        return setting

    return replace(experiment, settings=list(map(begun, experiment.settings)))


def _in_stored_case(setting: Setting, stored: dict[str, Any]) -> Setting:
    """Take the stored spelling of the kinds, unless it names others that differ only in case."""
    current = setting.scenario
    former = Scenario.read(setting.name, current.game, Document(stored, current.document.source))
    is_same = former.world().scenario_keys() == current.world().scenario_keys()
    if not is_same:
        return setting
    return setting._replace(scenario=former, swept=in_lower_case(setting.swept))


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, str) and re.fullmatch(r"-?(0|[1-9]\d{0,17})|true|false", value):
        return json.loads(value)
    return value


def versions(game: AnyGame) -> dict[str, Any]:
    """Return what plays the games. Added rules are a part of the scenarios."""
    return {
        "pywumpus": __version__,
        "clingo": version("clingo"),
        "python": platform.python_version(),
        "encodings": game.encodings({}).digests(),
    }


def new_manifest(experiment: Experiment, columns: Sequence[str]) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "name": experiment.name,
        "description": experiment.description,
        "games": len(experiment),
        "columns": list(columns),
        "played_with": [versions(experiment.game)],
        "experiment": describe(experiment),
    }


def _comparable(game: AnyGame, description: dict[str, Any]) -> dict[str, Any]:
    """Stating the default prior does not make another experiment."""
    scenarios = {name: _with_prior(game, keys) for name, keys in description["scenarios"].items()}
    return description | {"scenarios": scenarios}


def _digest(source: bytes | None) -> str | None:
    return None if source is None else hashlib.sha256(source).hexdigest()


class Folder:
    """The results so far, with the manifest that says what they are of."""

    def __init__(self, path: Path, experiment: Experiment) -> None:
        self.path = path
        self._manifest = self._claim(experiment)
        self.results = ResultsFile(path / RESULTS, self._manifest["columns"])
        self._timings = ResultsFile(path / TIMINGS, ["row", "seconds"])
        self.done, is_sound = self.results.sound_rows()
        if not self.results.path.exists():
            self.done = min(self.done, self._timings.sound_rows()[0])
        elif self.done != len(experiment) or not is_sound:  # It was finished, and edited since.
            cause = f"was changed after the experiment, from row {self.done + 1} on"
            remedy = "Move it away, and the same command plays the games again."
            raise InputError(cause, remedy, source=str(self.results.path), line=self.done + 2)

    def write_scenarios(self, settings: Iterable[Setting]) -> None:
        """Write the files with which a row can be played again."""
        (self.path / SCENARIOS).mkdir(exist_ok=True)
        for setting in settings:
            with write_whole(self.path / SCENARIOS / f"{setting.name}.yaml") as file:
                file.write(format_yaml(scenario_keys(setting)))

    def resume(self, experiment: Experiment) -> str:
        """Get ready for more rows. Returns a warning if other versions played the earlier ones."""
        self.write_scenarios(experiment.settings)
        for rows in (self.results, self._timings):
            rows.resume(self.done)
        played_with = self._manifest["played_with"] if self.done else []
        current = versions(experiment.game)
        if current in played_with:
            return ""
        self._save(self._manifest | {"played_with": [*played_with, current]})
        warning = f"the first {self.done} games were played with other versions or encodings"
        return warning if self.done else ""

    def is_current(self, experiment: Experiment) -> bool:
        """Tell whether today's versions and encodings played every game so far."""
        return bool(self._manifest["played_with"] == [versions(experiment.game)])

    def add(self, rows: Sequence[Played]) -> None:
        self._timings.append([values["row"], round(seconds, 6)] for values, seconds in rows)
        self.results.append([values.get(c) for c in self.results.columns] for values, _ in rows)
        self.done += len(rows)

    def finish(self) -> None:
        self._timings.finish()
        self.results.finish()  # Last, since this is what marks the experiment as finished.

    def _claim(self, experiment: Experiment) -> dict[str, Any]:
        if not (self.path / MANIFEST).exists():
            for name in _OUTPUTS:
                if (self.path / name).exists():
                    cause = f"already holds a '{name}' that is no experiment's"
                    raise InputError(cause, _ELSEWHERE, source=str(self.path))
            experiment.check_added_rules()
            return self._save(new_manifest(experiment, result_columns(experiment)))
        stored = _read_manifest(self.path / MANIFEST)
        found = _comparable(experiment.game, stored["experiment"])
        wanted = _comparable(experiment.game, describe(experiment))
        differing = [key for key in wanted if found.get(key) != wanted[key]]
        if list(found["scenarios"]) != list(wanted["scenarios"]):
            differing = differing or ["scenarios"]  # In another order, rows would be other games.
        if differing:
            cause = f"holds a different experiment, with other {' and '.join(differing)}"
            raise InputError(cause, _ELSEWHERE, source=str(self.path))
        return stored

    def _save(self, data: dict[str, Any]) -> dict[str, Any]:
        with write_whole(self.path / MANIFEST) as file:
            file.write(json.dumps(data, indent=1) + "\n")
        return data


@contextmanager
def open_folder(path: Path, experiment: Experiment) -> Iterator[Folder]:
    """Yield the folder for this run alone, and report a disk that fails meanwhile."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        with FileLock(path / ".lock", timeout=0):
            yield Folder(path, experiment)
    except Timeout:
        raise InputError("is in use by another run", "Wait for it.", source=str(path)) from None
    except BrokenPipeError:
        raise
    except OSError as error:
        remedy = "Once that is mended, the same command resumes."
        raise InputError(f"cannot be written: {error.strerror}", remedy, source=str(path)) from None


def _check_columns(columns: list[str]) -> list[str]:
    is_whole = columns[:1] == ["row"] and {"outcome", "error"} <= set(columns)
    if not (is_whole and "".join(columns).isprintable()):
        raise ValueError
    return columns


def _read_manifest(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        data = parse_object(text, keeps_case=True)  # Some keys are the names of users' scenarios.
    except InputError as error:
        cause = f"is not the manifest of an experiment: {error.cause}"
        raise InputError(cause, _ELSEWHERE, source=str(path), line=error.line) from None
    if data.get("format") == FORMAT:
        check_version(Document(data, str(path)))
    try:
        _Stored.model_validate(data)
    except ValidationError as error:
        key = error.errors()[0]["loc"][0]
        cause = f"is not the manifest of an experiment: '{key}' is missing or damaged"
        raise InputError(cause, _ELSEWHERE, source=str(path)) from None
    return data


class _StoredExperiment(BaseModel, strict=True):
    """What resuming compares by order as well."""

    scenarios: dict[str, Any]


class _Stored(BaseModel, strict=True):
    """What resuming needs of a manifest."""

    format: Literal["pywumpus-experiment"]
    experiment: _StoredExperiment
    columns: Annotated[list[str], AfterValidator(_check_columns)]
    played_with: list[Any]
