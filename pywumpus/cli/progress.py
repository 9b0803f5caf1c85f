"""Progress on standard error: a bar on a terminal, and elsewhere a line now and then."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

_LINE_SECONDS = 10


@contextmanager
def progress_bar(noun: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function to call with the number done and the total."""
    console = Console(stderr=True)
    columns = BarColumn(), MofNCompleteColumn(), noun, TimeRemainingColumn(), "left"
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    next_line = time.monotonic() + _LINE_SECONDS

    def update(done: int, total: int) -> None:
        nonlocal next_line
        if not bar.tasks:  # What was done before this run must not count towards its pace.
            bar.add_task(noun, total=total, completed=done)
        (task,) = bar.tasks
        bar.update(task.id, completed=done)
        if bar.disable and time.monotonic() >= next_line and task.time_remaining is not None:
            next_line = time.monotonic() + _LINE_SECONDS
            left = timedelta(seconds=task.time_remaining)
            console.out(f"{done}/{total} {noun}, {left} left", highlight=False)

    with bar:
        yield update
