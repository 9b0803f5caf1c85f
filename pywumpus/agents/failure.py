"""The ways in which an outside agent can break down."""

from pywumpus.core.errors import PywumpusError

LOAD = "load-error"
CRASH = "crash"
TIMEOUT = "timeout"
MEMORY = "memory"
OUTPUT = "output"
ENDLESS = "endless"
BAD_REPLY = "bad-reply"
ILLEGAL_ACTION = "illegal-action"

KINDS = (LOAD, CRASH, TIMEOUT, MEMORY, OUTPUT, ENDLESS, BAD_REPLY, ILLEGAL_ACTION)


class AgentFailure(PywumpusError):
    """An outside agent is at fault. `kind` says how, in a word that programs may rely on."""

    exit_status = 1

    def __init__(self, kind: str, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.kind = kind

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.kind, self.cause), self.__dict__
