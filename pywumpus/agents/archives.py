"""Unpacking a student's archive: within limits, and only plain files inside one folder."""

import lzma
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from pywumpus.core.errors import InputError, quote
from pywumpus.core.limits import MIB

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
