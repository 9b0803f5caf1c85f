"""What a cave file cannot mean, and is refused for. What it may mean is in `slips.py`."""

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from pywumpus.caves.custom.rules import GIVEN, STATED, Setting
from pywumpus.core.caches import cached
from pywumpus.core.encodings import encoding
from pywumpus.core.errors import InputError
from pywumpus.core.grounding import ground_apart
from pywumpus.core.solver import Source
from pywumpus.core.syntax import Signature, edited, parsed_rules
from pywumpus.core.wording import name

_PAIR = r"\((-?\d+),(-?\d+)\)"
_ORIGIN = re.compile(r"origin\((\d+),(\d+),(.*)\)")


class _Origin(NamedTuple):
    """A ground atom of one of our predicates, and the user's rule that states it."""

    source: str
    line: int
    atom: str


def refuse_faults(
    setting: Setting, terms: Callable[[str], list[str]], events: Collection[str]
) -> None:
    """Raise the first fault. `terms` gives what `asp/board.lp` shows under one name."""
    _refuse_our_names(setting)
    _refuse_another_board(setting)
    if fault := next(_wrong_atoms(setting, terms, events), None):
        raise at_rule_for(setting, *fault)


def at_rule_for(setting: Setting, atom: str, cause: str, remedy: str) -> InputError:
    """Return an error at the first rule that states an atom, or one that begins so."""
    for origin in _origins(setting):
        if origin.atom.startswith(atom):
            return InputError(cause, remedy, source=origin.source, line=origin.line)
    return InputError(cause, remedy, source=setting.file.name)


def without_cells(atoms: list[str]) -> list[str]:
    """Return the atoms that end in no pair of numbers.

    A pair just off the board is harmless, and natural in `sensed(breeze,(X+1,Y))`.
    """
    return [atom for atom in atoms if not re.search(rf",{_PAIR}\)$", atom)]


def what_a_cell_is(setting: Setting) -> str:
    return f"A cell is a pair of numbers, from (1,1) to {name(setting.size)}."


def _refuse_our_names(setting: Setting) -> None:
    for file, rule in setting.rules():
        for atom in rule.defines():
            if atom.name.startswith("__") and atom.signature in _our_predicates(setting):
                cause, remedy = f"{atom.name} is one of pywumpus's own names", "Rename it."
                raise InputError(cause, remedy, source=file.name, line=rule.statement.line)


def _our_predicates(setting: Setting) -> set[Signature]:
    found = set()
    for file in (*setting.encodings.files, encoding("board.lp")):
        for rule in parsed_rules(file):
            read = (atom for literal in rule.reads() for atom in literal.atoms)
            found |= {atom.signature for atom in (*rule.defines(), *read)}
    return found


def _refuse_another_board(setting: Setting) -> None:
    """Stating the very board that is played changes nothing, and gets only a warning."""
    if setting.defined().isdisjoint(GIVEN):
        return
    reads_size = any(atom.signature == ("size", 2) for atom in setting.reads())
    size = "the board is {} x {}".format(*setting.size)
    # A wrong size also makes wrong cells, so it goes first.
    for source, line, atom in sorted(_origins(setting), key=lambda o: o.atom[:5] != "size("):
        if match := re.fullmatch(f"size{_PAIR}", atom):
            stated = int(match[1]), int(match[2])
            is_wrong = stated != setting.size and (reads_size or not setting.has(stated))
            truth, key = size, "size"
        elif re.fullmatch(rf"start\({_PAIR}\)", atom):
            is_wrong = atom != f"start({name(setting.start)})"
            truth, key = f"the agent starts in {name(setting.start)}", "start"
        elif atom.startswith("cell("):
            match = re.fullmatch(rf"cell\({_PAIR}\)", atom)
            is_wrong = not match or not setting.has((int(match[1]), int(match[2])))
            truth, key = size, "size"
        else:
            continue
        if is_wrong:
            remedy = f"Remove it, and give '{key}' in the scenario's rules."
            cause = f"the file states {atom}, but {truth}"
            raise InputError(cause, remedy, source=source, line=line)


def _wrong_atoms(
    setting: Setting, terms: Callable[[str], list[str]], events: Collection[str]
) -> Iterator[tuple[str, str, str]]:
    """Yield each atom that cannot be meant, with the cause and a remedy."""
    for atom in terms("stray"):
        yield atom, f"{atom} is not on the board", what_a_cell_is(setting)
    remedy = "Write sensed(Indicator,Cell), with a name of your own."
    for event in events:
        if event in terms("sensed"):
            yield f"sensed({event},", f"every cave senses {event} already", remedy
    for atom in terms("swapped"):
        yield atom, f"{atom} has its cell first", remedy
    # A file may keep a step of its own in sensed/2, and read it again. That gets a warning.
    read = [atom.arguments[0] for atom in setting.reads() if atom.signature == ("sensed", 2)]
    for atom in without_cells(terms("outside")):
        if not any(term.variables() or atom.startswith(f"sensed({term.text},") for term in read):
            yield atom, f"{atom} names no cell", what_a_cell_is(setting)
    for atom in terms("no_percent"):
        remedy = "Write chance(Kind,Percent), with a whole number from 0 to 100."
        yield atom, f"{atom} gives no percentage", remedy


@cached(4)
def _origins(setting: Setting) -> list[_Origin]:
    """Find which line states which atom. This takes a grounding, so it is only for messages.

    A head such as `at(K,C)` on line 7 becomes `__at_0_7(K,C)`, from which `at(K,C)` follows.
    """
    files, renamed, bridges = setting.encodings.added, [], set()
    for number, file in enumerate(files):
        edits = []
        for literal in (each for rule in parsed_rules(file) for each in rule.head_literals()):
            predicate, end = literal.atoms[0].name, literal.prefix[1]
            if literal.negations or predicate not in dict(GIVEN + STATED):
                continue
            alias = f"__{predicate}_{number}_{literal.line}"
            edits.append((slice(end - len(predicate), end), alias))
            for atom in literal.atoms:
                arguments = "({})".format(",".join(f"A{n}" for n in range(len(atom.arguments))))
                head, body = predicate + arguments, alias + arguments
                bridges.add(
                    f"{head} :- {body}. #show origin({number},{literal.line},{head}) : {body}."
                )
        renamed.append(edited(file, edits))
    bridge = Source("the origins", "\n".join(sorted(bridges)), is_verified=True, is_lenient=True)
    shown = ground_apart([*setting.encodings.files, *renamed, bridge], setting.facts()).shown
    found = sorted((int(m[1]), int(m[2]), m[3]) for m in map(_ORIGIN.fullmatch, shown) if m)
    return [_Origin(files[number].name, line, atom) for number, line, atom in found]
