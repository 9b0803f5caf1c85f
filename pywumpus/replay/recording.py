"""Writing the page of a game that is being played."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from pywumpus.core.errors import InputError
from pywumpus.core.referee import Match
from pywumpus.core.text import write_whole
from pywumpus.files.traces import TraceWriter, parse_trace
from pywumpus.replay.film import shoot
from pywumpus.replay.web import web_page


@contextmanager
def recording_page(
    match: Match,
    path: Path,
    trace: Path | None,
    inputs: Sequence[str],
    progress: Callable[[str], None],
) -> Iterator[None]:
    """Write to `path`, which must not be that of the `trace`, the game played in the block."""
    refuse_same_file(path, trace)
    with write_whole(path, inputs) as file:
        record = io.StringIO()
        writer = TraceWriter(match, record)
        yield
        writer.finish()
        file.write(web_page(shoot(parse_trace(record.getvalue(), str(path)), progress)))


def refuse_same_file(first: Path | None, second: Path | None) -> None:
    if first and second and first.resolve() == second.resolve():
        raise InputError("is named for two outputs", "Give each its own file.", source=str(first))
