"""Grading a class on every core, and picking up where an interrupted run left off."""

import hashlib
import json
import pickle
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, as_completed
from contextlib import closing, suppress
from pathlib import Path

import loky

from pywumpus import __version__
from pywumpus.agents.pool import interrupt_held, new_pool
from pywumpus.agents.submissions import Submission
from pywumpus.core.caches import cached
from pywumpus.core.errors import InputError
from pywumpus.core.grading import Assessment
from pywumpus.core.io.text import read_bytes, write_whole
from pywumpus.grading.grader import Grader
from pywumpus.grading.marksheet import Row
from pywumpus.grading.reports import make_folder

Progress = Callable[[int, int], object]  # Is told the agents done and the agents in all.


class Checkpoint:
    """What has been graded so far, each under a digest of all that decides it."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder

    def load(self, key: str) -> Assessment | None:
        with suppress(InputError, ValueError):  # What is missing or damaged is graded again.
            if self._folder:
                found: Assessment = json.loads(read_bytes(self._folder / f"{key}.graded"))
                return found
        return None

    def save(self, key: str, found: Assessment) -> None:
        if self._folder:
            make_folder(self._folder)
            with write_whole(self._folder / f"{key}.graded") as file:
                json.dump(found, file)

    def discard(self) -> None:
        if self._folder:
            for file in self._folder.glob("*.graded"):
                file.unlink()
            with suppress(OSError):
                self._folder.rmdir()


def grade_class(
    grader: Grader,
    submissions: Sequence[Submission],
    checkpoint: Checkpoint,
    jobs: int | None,
    progress: Progress,
) -> list[Row]:
    files = {each.name: each.file for each in submissions if each.file}
    for file in files.values():  # What is missing on this machine is no student's fault.
        grader.check(str(file))
    digests = {each.name: each.digest() for each in submissions if each.file}
    terms = __version__, grader.game.encodings({}).digests(), grader.fingerprint
    keys = {
        name: hashlib.sha256(ascii((terms, name, file.name, digests[name])).encode()).hexdigest()
        for name, file in files.items()
    }
    done = {name: found for name, key in keys.items() if (found := checkpoint.load(key))}
    progress(len(done), len(files))
    waiting = {name: file for name, file in files.items() if name not in done}
    with closing(_assess_all(grader, waiting, jobs)) as results:
        for name, found in results:
            checkpoint.save(keys[name], found)
            done[name] = found
            progress(len(done), len(files))
    reports = grader.reports([file.name for file in files.values()], [done[n] for n in files])
    by_name = dict(zip(files, reports, strict=True))
    rows = []
    for each in submissions:
        report = by_name.get(each.name)
        if report and (remark := grader.remark(report)):
            each = each._replace(problem=f"{remark} {each.problem}".strip())
        same_as = [n for n in digests if n != each.name and digests[n] == digests.get(each.name)]
        rows.append(Row(each, report, same_as))
    return rows


def _assess_all(
    grader: Grader, files: dict[str, Path], jobs: int | None
) -> Generator[tuple[str, Assessment], None, None]:
    if not files:
        return
    pool = new_pool(min(jobs or int(loky.cpu_count()), len(files)))
    arguments = pickle.dumps((type(grader), grader.arguments))
    try:
        with interrupt_held():
            names = {pool.submit(_assess, arguments, str(f)): name for name, f in files.items()}
        for future in as_completed(names):
            yield names[future], future.result()
    except BrokenExecutor:
        remedy = "Run the command again; with fewer --jobs, if memory ran out."
        raise InputError("a process that was grading was killed", remedy) from None
    finally:
        pool.shutdown(kill_workers=True)


def _assess(arguments: bytes, spec: str) -> Assessment:
    return _grader(arguments).assess(spec)


@cached(1)  # A worker draws the worlds once.
def _grader(arguments: bytes) -> Grader:
    kind, given = pickle.loads(arguments)
    grader: Grader = kind(*given)
    return grader
