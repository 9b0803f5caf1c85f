"""A search in a process of its own ends when it is told to, whatever clingo is doing."""

import os
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress
from functools import partial

import psutil
import pytest

from pywumpus.core.errors import CheckFailed, InputError
from pywumpus.core.processes import Worker, run_apart
from pywumpus.logic.solver import Source
from tests.core.jobs import ENDLESS, die, ground

OWNER = """
from functools import partial
from pywumpus.core.processes import run_apart
from tests.core.jobs import ENDLESS, ground
run_apart(partial(ground, ENDLESS), partial(print, flush=True), lambda: True)
"""


def test_a_job_is_heard_to_its_end():
    heard = []
    run_apart(partial(ground, Source("test.lp", "a.")), heard.append, lambda: True)
    assert heard[0] != os.getpid()
    assert heard[1:] == [{("a",)}]


def test_a_grounding_is_stopped_and_leaves_no_process():
    heard = []
    run_apart(partial(ground, ENDLESS), heard.append, lambda: not heard)
    (child,) = heard
    assert not psutil.pid_exists(child)


def test_an_error_keeps_its_place():
    with pytest.raises(InputError, match=r"test\.lp:2: clingo: syntax error"):
        run_apart(partial(ground, Source("test.lp", "a.\nb b.")), print, lambda: True)


def test_one_worker_does_job_after_job_even_after_an_error():
    heard = []
    with closing(Worker()) as worker:
        with pytest.raises(InputError):
            worker.run(partial(ground, Source("test.lp", "b b.")), heard.append)
        worker.run(partial(ground, Source("test.lp", "a.")), heard.append)
    assert heard == [heard[0], heard[0], {("a",)}]
    assert not psutil.pid_exists(heard[0])


def test_a_process_that_dies_is_an_error():
    with pytest.raises(CheckFailed, match="ended with status 9"):
        run_apart(die, print, lambda: True)


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_grounding_ends_with_its_owner(name, request):
    command, root = [sys.executable, "-c", OWNER], request.config.rootpath
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE) as owner:
        child = psutil.Process(int(owner.stdout.readline()))
        owner.send_signal(getattr(signal, name))
    assert owner.returncode == -getattr(signal, name)
    with suppress(psutil.NoSuchProcess):
        while child.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.01)
