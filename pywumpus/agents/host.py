"""The program in which a Python or Prolog agent runs, on the far side of the protocol."""

import json
import os
import random
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pywumpus.agents.failure import BAD_REPLY, CRASH, LOAD, MEMORY, AgentFailure
from pywumpus.core.agent import Agent

TRACEBACK = "Traceback (most recent call last):"

_PACKAGE = Path(__file__).parent.parent
_RENEW = 113  # The exit status of a copy that asks for the next.


def main(language: str, source: str, class_name: str) -> None:
    # The protocol moves to private pipes, so that the agent may print, and finds no input.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    del sys.argv[1:]
    doing, is_prolog = "loading", language == "prolog"
    try:
        agent, remarks = _load(language, source, class_name)
        print(json.dumps({"remarks": remarks, "is_prolog": is_prolog}), file=replies)
        if is_prolog:
            _serve_from_copies()
        for request in map(json.loads, requests):
            doing = request.pop("op")
            if doing == "renew":
                print("{}", file=replies)
                os._exit(_RENEW)
            reply = _answer(agent, doing, request)
            sys.stderr.flush()
            print(_encode(reply, doing), file=replies)
    except Exception as error:
        failure = error if isinstance(error, AgentFailure) else _blame(error, doing)
        print(json.dumps({"error": str(failure), "kind": failure.kind}), file=replies)


def _serve_from_copies() -> None:
    """Return in one forked copy after another, which is far quicker than loading Prolog again."""
    while copy := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(copy, 0)[1])
        if status != _RENEW:
            os._exit(status if status >= 0 else 128 - status)


def _load(language: str, source: str, class_name: str) -> tuple[Agent, list[str]]:
    if language == "prolog":
        from pywumpus.agents.prolog.loading import load_prolog

        return load_prolog(Path(source))
    from pywumpus.agents.python import load_file, load_module

    return (load_file if language == "file" else load_module)(source, class_name), []


def _answer(agent: Any, op: str, fields: dict[str, Any]) -> dict[str, Any]:
    if op == "decide":
        return {"action": agent.decide(), "reason": str(getattr(agent, "reason", "") or "")}
    if op == "beliefs":
        beliefs = agent.beliefs() if hasattr(agent, "beliefs") else None
        return {} if beliefs is None else beliefs
    if op == "accepts":
        return {"accepts": agent.accepts(fields["plan"])}
    if op == "start":
        random.seed(fields["seed"])  # So that a game can be repeated.
        agent.start(fields["game"], fields["percept"], fields["rules"], fields["seed"])
    else:
        agent.observe(fields["action"], fields["percept"])
    return {}


def _encode(reply: object, op: str) -> str:
    try:
        return json.dumps(reply, default=_plain)
    except (TypeError, ValueError) as error:
        raise AgentFailure(BAD_REPLY, f"the agent's answer to '{op}' is no JSON: {error}") from None


def _plain(value: Any) -> object:
    """Let an agent answer with sets of cells, and with NumPy's numbers."""
    if isinstance(value, set | frozenset | Iterator):
        return list(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"it holds a {type(value).__name__}")


def _blame(error: Exception, doing: str) -> AgentFailure:
    if isinstance(error, MemoryError):
        return AgentFailure(MEMORY, f"the agent ran out of memory in {doing}")
    frames = traceback.extract_tb(error.__traceback__)
    own = [f for f in frames if not f.filename.startswith(("<", f"{_PACKAGE}{os.sep}"))]
    place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
    if own:
        lines = [*traceback.format_list(own), *traceback.format_exception_only(error)]
        sys.stderr.write(f"{TRACEBACK}\n{''.join(lines)}")
    cause = f"the agent raised {type(error).__name__} in {doing}: {error}{place}"
    return AgentFailure(LOAD if doing == "loading" else CRASH, cause)
