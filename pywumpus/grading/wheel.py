"""This installation of pywumpus as a wheel, since the name on PyPI is someone else's."""

import io
import zipfile
from base64 import urlsafe_b64encode
from collections.abc import Mapping
from hashlib import sha256
from importlib.metadata import distribution
from pathlib import Path

from pywumpus import __version__
from pywumpus.core.io.text import csv_line
from pywumpus.core.resources import ASP, SCENARIOS

WHEEL = f"pywumpus-{__version__}-py3-none-any.whl"

_INFO = f"pywumpus-{__version__}.dist-info"
_TAGS = "Wheel-Version: 1.0\nGenerator: pywumpus\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def wheel() -> bytes:
    """Pack what is installed, so that neither a checkout nor a build tool is needed."""
    files = {}
    for inside, folder in (
        ("", Path(__file__).parent.parent),
        ("asp", ASP),
        ("scenarios", SCENARIOS),
    ):
        for file in sorted(folder.rglob("*")):
            place = Path("pywumpus", inside, file.relative_to(folder))
            if file.is_file() and "__pycache__" not in place.parts:
                files[place.as_posix()] = file.read_bytes()
    for name in ("METADATA", "entry_points.txt"):
        files[f"{_INFO}/{name}"] = (distribution("pywumpus").read_text(name) or "").encode()
    files[f"{_INFO}/WHEEL"] = _TAGS.encode()
    rows = [
        (name, f"sha256={urlsafe_b64encode(sha256(data).digest()).decode().rstrip('=')}", len(data))
        for name, data in files.items()
    ]
    record = "".join(map(csv_line, [*rows, (f"{_INFO}/RECORD", "", "")]))
    return zipped(files | {f"{_INFO}/RECORD": record.encode()})


def zipped(files: Mapping[str, bytes]) -> bytes:
    """Return an archive in which scripts are executable, and no date differs between runs."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            info = zipfile.ZipInfo(name)
            info.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
