"""An experiment's output folder: claiming it, and picking up where a run left off."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from pywumpus.core.document import Document
from pywumpus.core.errors import InputError
from pywumpus.core.json_lines import parse_object
from pywumpus.core.schema import check_version
from pywumpus.core.text import read_text, write_whole
from pywumpus.core.yaml_io import format_yaml
from pywumpus.experiments import manifest
from pywumpus.experiments.design import Experiment
from pywumpus.experiments.ledger import Ledger
from pywumpus.experiments.playing import Played, result_columns

MANIFEST = "manifest.json"
RESULTS = "results.csv"
TIMINGS = "timings.csv"
SCENARIOS = "scenarios"
_OUTPUTS = (RESULTS, TIMINGS, SCENARIOS, "summary.txt", "summary.json", "plots")
_ELSEWHERE = "Choose another folder."


class Folder:
    def __init__(self, path: Path, experiment: Experiment) -> None:
        self.path = path
        self._manifest = self._claim(experiment)
        self.results = Ledger(path / RESULTS, self._manifest["columns"])
        self._timings = Ledger(path / TIMINGS, ["row", "seconds"])
        self.done, is_sound = self.results.sound_rows()
        if not self.results.path.exists():
            self.done = min(self.done, self._timings.sound_rows()[0])
        elif self.done != len(experiment) or not is_sound:  # It was finished, and edited since.
            cause = f"was changed after the experiment, from row {self.done + 1} on"
            remedy = "Move it away, and the same command plays the games again."
            raise InputError(cause, remedy, source=str(self.results.path), line=self.done + 2)

    def resume(self, experiment: Experiment) -> str:
        """Get ready for more rows. Returns a warning if other versions played the earlier ones."""
        (self.path / SCENARIOS).mkdir(exist_ok=True)
        for setting in experiment.settings:
            with write_whole(self.path / SCENARIOS / f"{setting.name}.yaml") as file:
                file.write(format_yaml(manifest.scenario_keys(setting)))
        for ledger in (self.results, self._timings):
            ledger.resume(self.done)
        played_with = self._manifest["played_with"] if self.done else []
        versions = manifest.versions(experiment.game)
        if versions in played_with:
            return ""
        self._save(self._manifest | {"played_with": [*played_with, versions]})
        warning = f"the first {self.done} games were played with other versions or encodings"
        return warning if self.done else ""

    def is_current(self, experiment: Experiment) -> bool:
        """Tell whether today's versions and encodings played every game so far."""
        return bool(self._manifest["played_with"] == [manifest.versions(experiment.game)])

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
            return self._save(manifest.new_manifest(experiment, result_columns(experiment)))
        stored = _read_manifest(self.path / MANIFEST)
        wanted = manifest.describe(experiment)
        differing = [key for key in wanted if stored["experiment"].get(key) != wanted[key]]
        if list(stored["experiment"]["scenarios"]) != list(wanted["scenarios"]):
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


def _read_manifest(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        data = parse_object(text, spelling=str)  # Some keys are the names of users' scenarios.
    except InputError as error:
        cause = f"is not the manifest of an experiment: {error.cause}"
        raise InputError(cause, _ELSEWHERE, source=str(path), line=error.line) from None
    if data.get("format") == manifest.FORMAT:
        check_version(Document(data, str(path)))
    if key := _damaged_key(data):
        cause = f"is not the manifest of an experiment: '{key}' is missing or damaged"
        raise InputError(cause, _ELSEWHERE, source=str(path))
    return data


def _damaged_key(data: dict[str, Any]) -> str | None:
    experiment, columns = data.get("experiment"), data.get("columns")
    is_sound = {
        "format": data.get("format") == manifest.FORMAT,
        "experiment": isinstance(experiment, dict)
        and isinstance(experiment.get("scenarios"), dict),
        "columns": isinstance(columns, list)
        and all(isinstance(column, str) and column.isprintable() for column in columns)
        and columns[:1] == ["row"]
        and {"outcome", "error"} <= set(columns),
        "played_with": isinstance(data.get("played_with"), list),
    }
    return next((key for key, sound in is_sound.items() if not sound), None)
