"""A class's folder as it was handed in, and the agent of each student in it.

An archive is unpacked elsewhere, within the limits of `archives.py`. Of Canvas's `Agent.pl` and
`Agent-1.pl`, the later upload counts. A driver is never graded: a file whose name says so, or
Python that imports PySWIP and has no `decide`. Among a student's other files, these come first:

1. One that `--file PATTERN` matches, by its name or as `STUDENT/PATH`.
2. One that is not a test, an untouched starter, or Prolog that another file loads.
3. One whose agent no other file subclasses.
4. One with `agent` in its name, or with a subclass of our agent or of a neighbour's.
5. One with no name in its path that ends in `old`, `copy`, `backup`, `bak`, `orig` or `(1)`.
6. Prolog, before Python.

Identical copies count as one.
"""

import ast
import hashlib
import lzma
import os
import re
import shutil
import tarfile
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from pywumpus.core.errors import InputError, quote
from pywumpus.core.limits import MIB
from pywumpus.core.text import SCENARIOS, read_bytes
from pywumpus.engine.game import AnyGame
from pywumpus.outside.naming import PROLOG_SUFFIXES, SUFFIXES

# Unpacking a student's archive: within limits, and only plain files inside one folder.

ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
MAX_ENTRIES = 10_000
MAX_BYTES = 200 * MIB

# A name, a size, and for a plain file a way to read it.
_Member = tuple[str, int, Callable[[], IO[bytes] | None] | None]
# zipfile raises RuntimeError for a password, and for a compression that it lacks.
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, RuntimeError)


def archive_stem(name: str) -> str | None:
    """Return an archive's name without its ending; None for any other file's."""
    return next((name[: -len(end)] for end in ARCHIVES if name.lower().endswith(end)), None)


class Unpacker:
    """Unpacks the archives of one submission, which share the limits."""

    def __init__(self) -> None:
        self._entries = self._bytes = 0

    def unpack(self, archive: Path, folder: Path) -> None:
        try:
            for name, size, read in _members(archive):
                path = PurePosixPath(name.replace("\\", "/"))  # As some Windows tools write them.
                self._count(size)
                if path.is_absolute() or ".." in path.parts:
                    raise InputError(f"{quote(name)} leads outside it")
                if read and (source := read()):
                    (folder / path).parent.mkdir(parents=True, exist_ok=True)
                    with source, (folder / path).open("wb") as target:
                        shutil.copyfileobj(source, target)
        except InputError as error:
            raise InputError(f"{archive.name} was not unpacked: {error.cause}") from None
        except (*_DAMAGE, OSError, ValueError) as error:
            why = getattr(error, "strerror", None) or "it is damaged, or has a password"
            raise InputError(f"{archive.name} was not unpacked: {why}") from None

    def _count(self, size: int) -> None:
        """Neither library reads more of a member than the size that it states."""
        self._entries += 1
        self._bytes += size
        if self._entries > MAX_ENTRIES:
            raise InputError(f"it holds over {MAX_ENTRIES:,} files")
        if self._bytes > MAX_BYTES:
            raise InputError(f"it holds over {MAX_BYTES // MIB} MiB")


def _members(archive: Path) -> Iterator[_Member]:
    if archive.suffix.lower() == ".zip":
        with zipfile.ZipFile(archive) as zipped:
            for info in zipped.infolist():
                is_folder = info.filename.endswith(("/", "\\"))
                yield (
                    info.filename,
                    info.file_size,
                    None if is_folder else partial(zipped.open, info),
                )
    else:
        with tarfile.open(archive) as tar:
            for entry in tar:
                read = partial(tar.extractfile, entry) if entry.isfile() else None
                yield entry.name, entry.size, read


# A class's folder as it was handed in, and the agent of each student in it.

# Canvas puts the student's name and number and the file's number first. It adds -1 to a name
# that was handed in before.
_CANVAS = re.compile(
    r"(?P<student>[^A-Z]+?)(?i:_late)?_(?P<id>[1-9]\d{2,})_(?P<upload>[1-9]\d{2,})_(?P<name>[^.].*)"
)
_HANDED_IN_AGAIN = re.compile(r"(-\d+| ?\(\d+\))+(?=(\.tar)?\.\w+$)")
_BACKUP = re.compile(  # The word ends a name, since a team's own may begin with it.
    r"(?<![a-z])(backups?|bak|old|orig|copy)[\W_]*\d*(/|\.\w+$)|copy of |\(\d+\)", re.IGNORECASE
)
_TEST = re.compile(r"^tests?[\W_]|[\W_]tests?$", re.IGNORECASE)
_ROLE = re.compile(r"(?i:agent|driver(?!s))")
_LOADS = re.compile(
    rb"(?m)^.*import.*|(?:consult|include|ensure_loaded|use_module|load_files)\s*\([^)]*"
    rb"|[:?]-\s*\[[^\]]*"
)
_UNSEEN = ("__MACOSX", "__pycache__", "__init__.py", "__main__.py")
_NOT_WORK = ("venv", "site-packages", "node_modules")
_UNOPENED = (".7z", ".rar")
_DEEPEST = 2  # Archives in archives.


class Submission(NamedTuple):
    """What one student handed in."""

    name: str
    file: Path | None
    problem: str = ""  # Why there is no one file to grade, or which others were passed over.
    code: Sequence[Path] = ()  # That file, and those that it may load.

    def digest(self) -> str:
        """Return a fingerprint of the code, whatever its files are called."""
        parts = sorted({hashlib.sha256(read_bytes(file)).digest() for file in self.code})
        return hashlib.sha256(b"".join(parts)).hexdigest()


class Finder:
    """Finds agents. What has to be unpacked or renamed lasts as long as this does."""

    def __init__(
        self, game: AnyGame, patterns: Sequence[str] = (), suffixes: Sequence[str] = ()
    ) -> None:
        """`suffixes` are for an assignment in which something other than an agent is handed in."""
        self._game = game
        self._suffixes = suffixes or (SUFFIXES if game.prolog_loader else (".py",))
        self._kinds = suffixes or SUFFIXES
        self._patterns = [pattern.lower() for pattern in patterns]
        self._scratch = tempfile.mkdtemp(prefix="pywumpus-")
        self.close = weakref.finalize(self, shutil.rmtree, self._scratch, ignore_errors=True)

    def in_class(self, folder: Path, leaving_out: Iterable[Path] = ()) -> list[Submission]:
        """Return a submission for each student, in the order of their names."""
        outputs = {path.resolve() for path in leaving_out}
        try:
            entries = sorted(folder.absolute().iterdir())
        except OSError as error:
            raise InputError(f"cannot be read: {error.strerror}", source=str(folder)) from None
        entries = [e for e in entries if _is_visible(e.name) and e.resolve() not in outputs]
        uploads: dict[str, list[tuple[int, str, Path]]] = {}
        found = []
        for entry in entries:
            if entry.is_file() and (canvas := _CANVAS.fullmatch(entry.name)):
                upload = int(canvas["upload"]), canvas["name"], entry
                uploads.setdefault(f"{canvas['student']}_{canvas['id']}", []).append(upload)
            elif entry.is_dir() or archive_stem(entry.name):
                found.append(self.in_submission(entry))
            elif submission := self._loose(entry, entries):
                found.append(submission)
        for student, files in uploads.items():
            latest = _latest([(name, file) for _, name, file in sorted(files)])
            found.append(self._guarded(student, lambda: self._renamed(latest)))  # noqa: B023
        if not found:
            kinds = " or ".join(self._kinds[:2])
            remedy = f"Give each student a {kinds} file in it, or a folder or archive with one."
            raise InputError("holds no submissions", remedy, source=str(folder))
        names = [submission.name for submission in found]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise InputError(f"holds two submissions of {twice}", "Remove one.", source=str(folder))
        return sorted(found, key=lambda submission: submission.name)

    def in_submission(self, path: Path) -> Submission:
        """Return the agent in one student's folder or archive."""
        path = path.absolute()
        return self._guarded(
            path.name, lambda: _listing(path) if path.is_dir() else {path.name: path}
        )

    def _guarded(self, name: str, listing: Callable[[], dict[str, Path]]) -> Submission:
        """One student's broken files cost one row, and not the class."""
        try:
            return self._choose(name, self._unpacked(listing(), Unpacker()))
        except InputError as error:
            return Submission(name, None, f"{Path(error.source).name} {error.cause}".strip())
        except OSError as error:
            return Submission(name, None, f"cannot be read: {error.strerror}")

    def _loose(self, file: Path, entries: Sequence[Path]) -> Submission | None:
        """Return the submission that a file in the class's own folder is, if it is one."""
        suffixes = [suffix.lower().rstrip("~") for suffix in file.suffixes]
        if file.suffix.lower() in _UNOPENED:
            return Submission(file.name, None, "unpack it first")
        if set(suffixes).isdisjoint(self._kinds):
            return None
        if file.suffix.lower() not in self._kinds:
            if any(
                file.name.rstrip("~") == e.name != file.name or file.stem == e.name for e in entries
            ):
                return None  # A backup, beside its original.
            return Submission(file.name, None, f"remove {file.suffix} from its name")
        if self._is_scaffolding(file, entries):
            return None
        found = self._guarded(file.name, lambda: {file.name: file})
        if found.file:
            return found._replace(code=_with_imports(file, entries))
        others = (e for e in entries if e.suffix.lower() in SUFFIXES and _role(e) != "driver")
        has_agent = _role(file) == "driver" and any(_team(e) == _team(file) for e in others)
        return None if has_agent else found

    def _is_scaffolding(self, file: Path, entries: Sequence[Path]) -> bool:
        """Tell whether a file is the course's own, and lies there to serve the agents beside it."""
        if file.name not in self._game.course_shell:
            return False
        names = list(self._game.course_entries)
        agents = [e for e in entries if e.is_file() and self._game.course_loader(e)]
        if file in agents and file.name in names:  # Only the course's first choice comes before it.
            return any(e.name == names[0] != file.name for e in agents)
        return bool(agents) and file not in agents

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def _renamed(self, files: dict[str, Path]) -> dict[str, Path]:
        """Give files back the names by which they load each other."""
        folder = self._new_folder()
        return {name: Path(shutil.copyfile(file, folder / name)) for name, file in files.items()}

    def _unpacked(
        self, files: dict[str, Path], unpacker: Unpacker, depth: int = 0
    ) -> dict[str, Path]:
        """Return files by their place in the submission, with archives as folders."""
        found = dict(files)
        for place, file in files.items():
            if archive_stem(file.name) and depth < _DEEPEST:
                try:
                    unpacker.unpack(file, folder := self._new_folder())
                except InputError:
                    if any(other.suffix.lower() in self._suffixes for other in files.values()):
                        continue  # The work is beside it.
                    raise
                inner = self._unpacked(_listing(folder), unpacker, depth + 1)
                found |= {f"{place}/{n}" if len(files) > 1 else n: f for n, f in inner.items()}
        return found

    def _choose(self, student: str, files: dict[str, Path]) -> Submission:
        code = {place: f for place, f in files.items() if f.suffix.lower() in self._suffixes}

        def is_named(place: str) -> bool:
            spellings = code[place].name, place, f"{student}/{place}"
            return any(fnmatchcase(s.lower(), p) for s in spellings for p in self._patterns)

        places = [place for place, file in code.items() if not _is_driver(file)]
        if not places:
            return Submission(student, None, _lack(code, files))
        bases = {place: _modules_extended(code[place]) for place in places}
        extended = set().union(*(bases[place] - {code[place].stem} for place in places))
        stems = {code[place].stem for place in places}
        loads = {place: _with_imports(code[place], code.values()) for place in places}
        rivals = [place for place in places if not _TEST.search(code[place].stem)]
        helpers = {f for p in rivals for f in loads[p][1:] if f.suffix.lower() in PROLOG_SUFFIXES}
        starters = {read_bytes(file) for file in (SCENARIOS / "starters").glob("*.p[ly]")}
        for_course = {place for place in places if self._game.course_loader(code[place])}

        def is_entry(name: str, place: str) -> bool:
            return place in for_course and code[place].name == name and not _BACKUP.search(place)

        preferences: Sequence[Callable[[str], object]] = (
            is_named,
            rivals.__contains__,
            lambda place: read_bytes(code[place]) not in starters,
            for_course.__contains__,
            *(partial(is_entry, name) for name in self._game.course_entries),
            lambda place: code[place].name not in self._game.course_shell,
            lambda place: code[place] not in helpers,
            lambda place: code[place].suffix != ".py" or code[place].stem not in extended,
            lambda place: _role(code[place]) or bases[place] & {"pywumpus", *stems},
            lambda place: not _BACKUP.search(place),
            lambda place: code[place].suffix.lower() in PROLOG_SUFFIXES,
        )
        for is_better in preferences:
            places = list(filter(is_better, places)) or places
        distinct: dict[str, tuple[str, Submission]] = {}
        for place in sorted(places, key=lambda place: (place.count("/"), len(place))):
            found = Submission(student, code[place], "", loads[place])
            distinct.setdefault(found.digest(), (place, found))
        if len(distinct) == 1:
            place, found = distinct.popitem()[1]
            used = set(map(read_bytes, found.code))
            if place in for_course:  # The rest of the course's shell was never in the running.
                rivals = [p for p in rivals if p in for_course or "pywumpus" in bases[p]]
                rivals = [p for p in rivals if code[p].name not in self._game.course_shell]
            others = [p for p in rivals if read_bytes(code[p]) not in used and not is_named(place)]
            return found._replace(problem=f"chosen over {', '.join(others)}" if others else "")
        names = ", ".join(sorted(place for place, _ in distinct.values()))
        return Submission(student, None, f"several agent files: {names}")


def _latest(uploads: Sequence[tuple[str, Path]]) -> dict[str, Path]:
    """Return a student's files by name. A number at the end may be Canvas's or the student's."""
    groups: dict[str, list[tuple[str, Path]]] = {}
    for name, file in uploads:
        groups.setdefault(_HANDED_IN_AGAIN.sub("", name).lower(), []).append((name, file))
    files = {}
    for plain, group in groups.items():
        name, last = group[-1]
        if plain in (each.lower() for each, _ in group):
            files[_HANDED_IN_AGAIN.sub("", name)] = last
        else:
            files |= dict(group)
            if len(group) == 1 and not archive_stem(name):  # It may be loaded by either name.
                files[_HANDED_IN_AGAIN.sub("", name)] = last
    return files


def _lack(code: dict[str, Path], files: dict[str, Path]) -> str:
    if unopened := [place for place, file in files.items() if file.suffix.lower() in _UNOPENED]:
        return f"unpack {unopened[0]} first"
    return f"no agent file, only a driver: {', '.join(code)}" if code else "no agent file"


def _listing(folder: Path) -> dict[str, Path]:
    files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if _is_visible(name) and name not in _NOT_WORK)
        for file in (Path(parent, name) for name in sorted(names) if _is_visible(name)):
            if file.is_file():
                files[file.relative_to(folder).as_posix()] = file
    return files


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name not in _UNSEEN


def _role(file: Path) -> str:
    """Return "agent" or "driver" if the name says so. A team's name may hold either, first."""
    return "".join(_ROLE.findall(file.stem)[-1:]).lower()


def _team(file: Path) -> str:
    return re.sub(r"[\W_]+", "", _ROLE.sub("", file.stem)).lower()


def _is_driver(file: Path) -> bool:
    """Go by the name, or by Python that runs Prolog and decides nothing itself."""
    if _role(file) == "driver":
        return True
    nodes = list(_nodes(file))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [node.name for node in nodes if isinstance(node, ast.alias)]
    decides = any(isinstance(node, ast.FunctionDef) and node.name == "decide" for node in nodes)
    return not decides and any(name and name.startswith("pyswip") for name in modules)


def _nodes(file: Path) -> Iterator[ast.AST]:
    """Read a Python file without running it. One that cannot be parsed has nothing to say."""
    try:
        return ast.walk(ast.parse(read_bytes(file))) if file.suffix.lower() == ".py" else iter(())
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return iter(())


def _modules_extended(file: Path) -> set[str]:
    """Return the modules from which a Python file's classes inherit."""
    nodes = list(_nodes(file))
    imports = (node for node in nodes if isinstance(node, ast.ImportFrom))
    homes = {alias.asname or alias.name: node.module for node in imports for alias in node.names}
    bases = (base for node in nodes if isinstance(node, ast.ClassDef) for base in node.bases)
    names = (ast.unparse(base).partition(".")[0] for base in bases)
    return {part for name in names for part in (homes.get(name) or name).split(".")}


def _with_imports(file: Path, others: Iterable[Path]) -> list[Path]:
    """Return a file with those that it loads, and so on."""
    near = [f for f in others if f.suffix.lower() in SUFFIXES]
    found = [file]
    for each in found:
        lines = b"\n".join(_LOADS.findall(read_bytes(each))).decode(errors="replace")
        for other in near:
            if other not in found and re.search(rf"\b{re.escape(other.stem)}\b", lines):
                found.append(other)
    return found
