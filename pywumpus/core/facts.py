"""ASP atoms as plain Python values, which can be sorted, cached and pickled."""

import re
from collections.abc import Iterable
from typing import Any

# A predicate's name, then its arguments: ("on", "stench", (0, 1), 3) is on(stench,(0,1),3).
Atom = tuple[Any, ...]

_CONSTANT = re.compile(r"(?!not$)[a-z][A-Za-z0-9_]*")
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})


class Term(str):
    """Text that clingo printed, or that we wrote, and so is a term as it stands."""


def format_atom(atom: Atom) -> str:
    name, *arguments = atom
    return f"{name}({','.join(map(_format_term, arguments))})" if arguments else str(name)


def format_facts(atoms: Iterable[Atom]) -> str:
    """Return one fact a line."""
    return "".join(f"{format_atom(atom)}.\n" for atom in atoms)


def _format_term(term: int | str | tuple[Any, ...]) -> str:
    if isinstance(term, tuple):
        return f"({','.join(map(_format_term, term))}{',' if len(term) == 1 else ''})"
    if isinstance(term, int):
        return str(int(term))
    # Whatever is not a plain constant is quoted, so that no text can become a rule.
    return (
        term
        if isinstance(term, Term) or _CONSTANT.fullmatch(term)
        else f'"{term.translate(_ESCAPES)}"'
    )
