"""One layout of a custom cave: completed from the things that are listed, or drawn by chance."""

from collections.abc import Collection, Iterator, Mapping
from random import Random

from pywumpus.caves.custom.board import (
    AT,
    CHANCE,
    DEADLY,
    HARM,
    PRIZE,
    SENSED,
    TARGET,
    Board,
    Claim,
    WaivedBoard,
    broken_rules,
    no_layout,
)
from pywumpus.caves.custom.history import find_term
from pywumpus.caves.custom.rules import placing_line
from pywumpus.caves.grid import Cell
from pywumpus.core.errors import InputError
from pywumpus.core.facts import Term, format_atom
from pywumpus.core.seeds import stream
from pywumpus.core.solver import GroundSolver, Rule, Source
from pywumpus.core.wording import join, name

USUAL_CHANCE = 10  # In percent.

Things = Collection[tuple[str, Cell]]  # Each a kind, and where one lies.


def find_kind(board: Board, kind: str) -> str:
    return find_term("kind", kind, board.kinds)


def draw_things(board: Board, chance: Random, counts: Mapping[str, int]) -> Things:
    """Draw each thing by its chance, and have clingo keep as much of that draw as fits."""
    percents = {kind: x for (x, _), kinds in board.tables[CHANCE].items() for kind in kinds}
    places = dict(board.claims(AT))
    wishes, bounds = [], list[Rule]()
    for kind in board.kinds:
        atoms = [atom for claim, atom in places.items() if claim.term == kind]
        if kind in counts:
            drawn = set(chance.sample(atoms, min(counts[kind], len(atoms))))
            bounds += _exactly(counts[kind], atoms)
        else:
            drawn = {a for a in atoms if 100 * chance.random() < percents.get(kind, USUAL_CHANCE)}
        wishes += [atom if atom in drawn else -atom for atom in atoms]
    chance.shuffle(wishes)
    wishes.sort(key=lambda wish: not _is_chosen(board, abs(wish)))
    unharmed = board.literal(_unharmed(board))
    rules = [*board.rules_for([*places.values(), -unharmed]), *bounds]
    found, _ = GroundSolver(rules, places.values(), wishes).solve([unharmed])
    if found is None:
        if counts and GroundSolver(rules[: -len(bounds)]).solve([unharmed])[0] is not None:
            wanted = join([f"{kind}: {count}" for kind, count in counts.items()])
            raise InputError(f"no layout of {board.setting.file.name} has {wanted}", "Change them.")
        raise no_layout(board.setting, [_unharmed(board)])
    return [(claim.term, claim.cell) for claim, atom in places.items() if atom in found]


def complete(board: Board, things: Things, seed: int | None = None) -> set[Claim]:
    """Return all that holds of the layout that has these things, and only what follows besides.

    The seed settles any senses that the layout leaves open.
    """
    named = list(board.claims(AT, SENSED, DEADLY, TARGET, PRIZE))
    listed = [Claim(AT, cell, kind) for kind, cell in sorted(things)]
    given, harm = list(map(board.literal, listed)), -board.literal(_unharmed(board))
    absent = {-atom for _, atom in board.claims(AT)} - {-atom for atom in given}
    chance = stream(seed, "senses")
    wishes = [chance.choice((atom, -atom)) for _, atom in board.claims(SENSED)]
    asked = [harm, *(atom for _, atom in named)]
    found, _ = GroundSolver(board.rules_for(asked), asked, wishes).solve([*given, *sorted(absent)])
    if found is None:
        return complete(board, _with_what_follows(board, listed), seed)
    if harm in found:
        raise InputError(f"the start, {name(board.setting.start)}, is deadly", "Move one of them.")
    return {claim for claim, atom in named if atom in found}


def _with_what_follows(board: Board, listed: list[Claim]) -> Things:
    """A thing that the rules choose freely is absent, unless the listed ones force it."""
    places, given = dict(board.claims(AT)), list(map(board.literal, listed))
    rules, atoms = board.rules_for(places.values()), list(places.values())
    solver = GroundSolver(rules, atoms)
    decided = solver.decided(given)
    if decided is None:
        raise _misfit(board, listed, [])
    forced = {atom for atom, holds in decided if holds}
    absent = [
        c._replace(holds=False)
        for c, a in places.items()
        if _is_chosen(board, a) and a not in forced
    ]
    given += map(board.literal, absent)
    found, _ = GroundSolver(rules, atoms, [-atom for atom in atoms]).solve(given)
    if found is None:
        raise _misfit(board, listed, absent)
    for claim, atom in places.items():
        if atom in found and atom not in forced and solver.solve([*given, -atom])[0] is not None:
            cause = f"the rules call for more, such as {_thing(claim)}, and leave open where"
            raise _at_placing(board, claim.term, cause, "Add it to the layout.")
    return [(claim.term, claim.cell) for claim, atom in places.items() if atom in found]


def _unharmed(board: Board) -> Claim:
    return Claim(HARM, board.setting.start, "0", holds=False)


def _is_chosen(board: Board, atom: int) -> bool:
    rules = map(board.program.rules.__getitem__, board.program.defining[atom])
    return any(rule.is_choice or len(rule.head) > 1 for rule in rules)


def _exactly(count: int, atoms: Collection[int]) -> Iterator[Rule]:
    yield Rule(False, (), tuple((atom, 1) for atom in atoms), count + 1)
    yield Rule(False, (), tuple((-atom, 1) for atom in atoms), len(atoms) - count + 1)


def _misfit(board: Board, listed: list[Claim], absent: list[Claim]) -> InputError:
    """Say which things break which rule."""
    if GroundSolver(board.rules_for([])).solve()[0] is None:
        return no_layout(board.setting)
    # With these things free to be there, what is left to object is a rule that tests.
    atoms = (format_atom((AT, Term(claim.term), claim.cell)) for claim in listed)
    freely = Source("layout", "".join(f"{{ {atom} }}.\n" for atom in atoms), is_verified=True)
    waived = WaivedBoard(board.setting, (), [freely])
    things, numbers = waived.clash(listed, absent) or ([], [])
    if rules := [waived.own_rules[number] for number in numbers]:
        words = join(list(map(_thing, things[:6]))) if things else "nothing more"
        return broken_rules(
            f"a layout with {words} breaks", rules, "Change the layout, or the rule."
        )
    solver = GroundSolver(board.ground.rules)
    _, core = solver.solve([board.literal(claim) for claim in (*listed, *absent)])
    blamed = next((claim for claim in listed if board.literal(claim) in core), listed[0])
    return _at_placing(board, blamed.term, f"no rule allows {_thing(blamed)}", "Move it.")


def _thing(claim: Claim) -> str:
    return f"{claim.term} at {name(claim.cell)}"


def _at_placing(board: Board, kind: str, cause: str, remedy: str) -> InputError:
    file = board.setting.file
    return InputError(cause, remedy, source=file.name, line=placing_line(file, kind))
