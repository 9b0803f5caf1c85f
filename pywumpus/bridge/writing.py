"""The text of `Agent.pl`."""

import sys
from pathlib import Path

from pywumpus.core.io.text import prolog_atom


def bridge_text(fail_when_done: bool = False, no_shoot: bool = False) -> str:
    """Return a bridge to the pywumpus that is running now."""
    rules = Path(__file__).with_name("bridge.pl").read_text(encoding="utf-8")
    ending = "failure" if fail_when_done else "[]"
    return (
        f"{rules}pywumpus_python({prolog_atom(sys.executable)}).\npywumpus_ends_with({ending}).\n"
        f"pywumpus_shoots({'never' if no_shoot else 'when_stuck'}).\n"
    )


def is_bridge(text: str) -> bool:
    return "\npywumpus_python(" in text
