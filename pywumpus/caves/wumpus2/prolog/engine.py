"""SWI-Prolog, as PySWIP offers it."""

from pathlib import Path

from pyswip import Prolog

from pywumpus.agents.limits import CRASH, ENDLESS, LOAD, MEMORY, AgentFailure
from pywumpus.core.io.text import prolog_atom

MOST_ANSWERS = 100_000


class Engine:
    """One consulted file, and queries to it that cannot run for ever."""

    def __init__(self, file: Path) -> None:
        self.effort: int | None = None  # The most inferences for one goal.
        self.complaints = []
        list(Prolog.query(f"use_module({prolog_atom(str(Path(__file__).with_name('driver.pl')))})"))
        for kind, message in _rows(f"load({prolog_atom(str(file))}, Text)"):
            words = _sentence(message).replace(str(file), file.name)
            if kind == "syntax":
                raise AgentFailure(LOAD, words)
            self.complaints.append(words)

    def first(self, goal: str, values: str = "") -> list[str] | None:
        """Return the `values` of the first solution, or None if the goal fails."""
        return next(iter(self._ask(goal, values, 1, goal)), None)

    def every(self, goal: str, values: str = "", shown: str = "") -> list[list[str]]:
        """Return the `values` of every solution. `shown` stands for the goal in a message."""
        answers = self._ask(goal, values, MOST_ANSWERS, shown or goal)
        if len(answers) == MOST_ANSWERS:
            raise _failure(ENDLESS, "", shown or goal)
        return answers

    def _ask(self, goal: str, values: str, most: int, shown: str) -> list[list[str]]:
        call = f"ask(({goal}), [{values}], {most}, {self.effort or 'unlimited'}, Text)"
        rows = _rows(call)
        if rows and rows[0][0] != "answer":
            kind, message, culprit, *_ = *rows[0], shown
            raise _failure(kind, _sentence(message), _sentence(culprit))
        return [row[1:] for row in rows]


def _failure(kind: str, message: str, goal: str) -> AgentFailure:
    if kind == ENDLESS:
        cause = f"{goal} goes on past {MOST_ANSWERS:,} solutions"
        return AgentFailure(ENDLESS, cause, "Drivers ask for all, so they must be finite.")
    if kind == "undefined":
        return AgentFailure(LOAD, f"the agent does not define {goal.split('(')[0]}")
    return AgentFailure(MEMORY if kind == MEMORY else CRASH, f"{goal} raised an error: {message}")


def _rows(call: str) -> list[list[str]]:
    (solution,) = Prolog.query(f"pywumpus_driver:{call}", maxresult=1)
    return [line.split("\t")[:-1] for line in solution["Text"].split("\n")[:-1]]


def _sentence(quoted: str) -> str:
    return " ".join(quoted.strip("'").replace("\\n", " ").replace("\\'", "'").split())
