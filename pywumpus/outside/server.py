"""The agent's side of the protocol, by which `pywumpus agent` serves someone else's driver."""

import json
from collections.abc import Callable
from typing import IO, Any

from pywumpus.core.agent import Agent
from pywumpus.core.caches import cached
from pywumpus.core.documents import Document, parse_object, request_lines
from pywumpus.core.errors import InputError, PywumpusError, look_up, quote, unknown
from pywumpus.core.limits import MAX_REQUEST_BYTES, MIB
from pywumpus.engine.game import AnyGame, find_game

Message = dict[str, Any]

_LONGEST_CACHED = 300  # In characters.
# A cave has few distinct requests, and no handler changes one, so short ones are parsed once.
_parse_cached = cached(512)(parse_object)


class Server:
    """Answers requests. One that is refused leaves the agent as it was."""

    def __init__(self, make_agent: Callable[[AnyGame], Agent]) -> None:
        self._make_agent = make_agent
        self._playing: tuple[AnyGame, Agent] | None = None
        self._handlers = {
            "start": self._start,
            "decide": self._decide,
            "observe": self._observe,
            "beliefs": self._beliefs,
        }

    def serve(self, requests: IO[bytes], replies: IO[str]) -> None:
        for line in request_lines(requests, MAX_REQUEST_BYTES):
            replies.write(json.dumps(self.reply(line)) + "\n")
            replies.flush()

    def reply(self, line: str | None) -> Message:
        """Answer one line; None stands for one that was too long."""
        try:
            if line is None:
                raise InputError(f"the request is longer than {MAX_REQUEST_BYTES // MIB} MiB")
            request = _parse_cached(line) if len(line) <= _LONGEST_CACHED else parse_object(line)
            return look_up("op", _required(request, "op"), self._handlers)(request)
        except PywumpusError as error:
            return {"error": str(error)}

    def _start(self, request: Message) -> Message:
        _allow_only(request, "game", "percept", "rules", "seed")
        game = find_game(_required(request, "game"))
        percept = game.read_percept(_required(request, "percept"))
        rules = game.read_rules(Document(_optional(request, "rules", dict, "an object")))
        seed = _optional(request, "seed", int, "a whole number")
        agent = self._make_agent(game)
        agent.start(game.name, percept, rules, seed)
        self._playing = game, agent
        return {}

    def _decide(self, request: Message) -> Message:
        return {"action": self._current()[1].decide()}

    def _observe(self, request: Message) -> Message:
        game, agent = self._current()
        action = game.read_action(_required(request, "action"))
        agent.observe(action, game.read_percept(_required(request, "percept")))
        return {}

    def _beliefs(self, request: Message) -> Message:
        beliefs = self._current()[1].full_beliefs()
        if beliefs is None:
            raise InputError("this agent reports no beliefs")
        return dict(beliefs)

    def _current(self) -> tuple[AnyGame, Agent]:
        if self._playing is None:
            raise InputError("no game has started", "Send 'start' first.")
        return self._playing


def _required(request: Message, key: str) -> Any:
    if request.get(key) is None:
        raise InputError(f"the request has no '{key}'")
    return request[key]


def _optional(request: Message, key: str, kind: type, noun: str) -> Any:
    """Return the value of a key, which must be a `kind`. The default is an empty one, or 0."""
    value = request.get(key)
    if value is not None and type(value) is not kind:
        raise InputError(f"'{key}' must be {noun}, not {quote(value)}")
    return kind() if value is None else value


def _allow_only(request: Message, *keys: str) -> None:
    """Refuse any key but `keys`, so that a misspelt optional key is not silently dropped."""
    for key in request:
        if key != "op" and key not in keys:
            raise unknown("key", key, keys)
