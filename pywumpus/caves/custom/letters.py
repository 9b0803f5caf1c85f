"""The letters by which maps tell a custom cave's kinds and senses apart."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from string import ascii_uppercase
from typing import NamedTuple

from pywumpus.caves.grid import ARROWS
from pywumpus.caves.maps import FLOOR, WALL

TAKEN = frozenset(WALL + FLOOR + ARROWS.upper())  # By the map itself.

_ALPHABET = ascii_uppercase + "ÄÇÉÑÖØÜÆÐÞ"
_OUT_OF_LETTERS = "+"
_SYMBOL = re.compile(r'symbol\((.*),"((?:\\.|[^"\\])+)"\)')
_LAST_NUMBER = re.compile(r"(?<=[(,])-?\d+(?=\)$)")


class Letters(NamedTuple):
    """A kind has a capital letter and a sense a small one, unless the file states a `symbol`."""

    kinds: dict[str, str]
    senses: dict[str, str]  # For each indicator, its label.
    sense_key: dict[str, str]  # The same for a key, in which `mines(N)` stands for every number.
    stated: dict[str, str]

    @property
    def home(self) -> str:
        return "@" if "H" in self.kinds.values() else "H"

    def kinds_drawn_as(self, letter: str) -> list[str]:
        """Return the kinds that a user may mean by a capital letter on a map."""
        owners = [kind for kind, own in self.kinds.items() if own.upper() == letter]
        if not owners or self.stated.keys() & owners:
            return owners
        unstated = (kind for kind in self.kinds if kind not in self.stated)
        return [kind for kind in unstated if kind in owners or _initial(kind) == letter]


def read_symbol(atom: str) -> tuple[str, str] | None:
    """Return the name and the text of a `symbol/2` atom, or None if it gives no text."""
    match = _SYMBOL.fullmatch(atom)
    return (match[1], re.sub(r"\\(.)", r"\1", match[2])) if match else None


def choose_letters(
    kinds: Sequence[str], indicators: Sequence[str], symbols: Iterable[str]
) -> Letters:
    """`symbols` are the file's `symbol/2` atoms."""
    stated = dict(filter(None, map(read_symbol, symbols)))
    of_kinds = _distinct(kinds, stated, TAKEN)
    # `mines(1)` and `mines(2)` are one sense, `mines(N)`, unless the file gives them symbols.
    sense_of = {
        each: each if each in stated else _LAST_NUMBER.sub("N", each) for each in indicators
    }
    senses = list(dict.fromkeys(sense_of.values()))
    numbered = {sense for indicator, sense in sense_of.items() if sense != indicator}
    # If only one sense has numbers, they need no letter.
    lettered = [sense for sense in senses if numbered != {sense}]
    of_senses = _distinct(lettered, stated, {*map(str.upper, of_kinds.values())})
    labels, key = {}, {}
    for indicator, sense in sense_of.items():
        letter = stated.get(sense) or of_senses.get(sense, "").lower()
        number = _LAST_NUMBER.search(indicator) if sense in numbered else None
        labels[indicator] = letter + number[0] if number else letter
        key[sense] = letter + "N" if number else letter
    return Letters(of_kinds, labels, key, stated)


def _distinct(
    names: Sequence[str], stated: Mapping[str, str], taken: Collection[str]
) -> dict[str, str]:
    """Give each name its initial if that is free, else a later letter of it, else any letter."""
    letters = {name: stated[name] for name in names if name in stated}
    used = {*taken, *map(str.upper, letters.values())}

    def give(name: str, choices: str) -> None:
        free = [letter for letter in choices if letter not in used]
        if free and name not in letters:
            letters[name] = free[0]
            used.add(free[0])

    shortest_first = sorted(names, key=lambda name: (len(name), name))
    for name in shortest_first:
        give(name, _initial(name))
    for name in shortest_first:
        give(name, re.sub("[^A-Z]", "", name.upper()) + _ALPHABET)
    return {name: letters.get(name, _OUT_OF_LETTERS) for name in names}


def _initial(name: str) -> str:
    return name.strip('"(-')[:1].upper().strip()
