"""A user's own rules for the reasoner, as files, arguments and a game's `rules` give them."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from pywumpus.core.errors import InputError, quote
from pywumpus.core.io.document import Document
from pywumpus.core.io.text import read_text
from pywumpus.core.limits import MAX_ADDED_CHARACTERS

ADDED_RULES = "added_rules"  # The key of `rules` that carries them.

Added = str | Path | Sequence[str | Path]  # Each the path of a `.lp` file, or the rules themselves.


class RuleFile(TypedDict):
    """Rules with the name that messages and proofs give them. The text travels, never a path."""

    name: str
    text: str


def open_added(added: Added | None) -> list[RuleFile]:
    """Return the rules that arguments name or state."""
    files = []
    for each in added if isinstance(added, list | tuple) else [added] if added else []:
        if not isinstance(each, str | Path):
            raise InputError(f"{quote(each)} is not ASP", "Give rules as text, or a .lp file.")
        if isinstance(each, Path) or each.lower().endswith(".lp"):
            files.append(RuleFile(name=str(each), text=read_text(Path(each))))
        else:
            files.append(RuleFile(name=ADDED_RULES, text=each))
    return files


def read_added(rules: Document) -> list[RuleFile]:
    """Return those that a `rules` section holds."""
    value, files = rules.data.get(ADDED_RULES) or [], []
    for each in value if isinstance(value, list | tuple) else [value]:
        match {"name": ADDED_RULES, "text": each} if isinstance(each, str) else each:
            case {"name": str(name), "text": str(text), **others} if not others:
                files.append(RuleFile(name=str(name), text=str(text)))
            case _:
                cause = f"'{ADDED_RULES}' cannot be {quote(each)}"
                raise rules.error(
                    (ADDED_RULES,), cause, "Give ASP as text, in quotes or under '|'."
                )
    if sum(len(file["text"]) for file in files) > MAX_ADDED_CHARACTERS:
        cause = f"the added rules have over {MAX_ADDED_CHARACTERS:,} characters"
        raise rules.error((ADDED_RULES,), cause, "Use variables in place of long lists of facts.")
    return files
