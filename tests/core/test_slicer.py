"""The slicer against the plain solve, on ground programs that are not tight."""

from hypothesis import example, given
from hypothesis import strategies as st

from pywumpus.logic.slicer import Dependencies, Ground, Slicer
from pywumpus.logic.solver import GroundSolver, Rule

ATOMS = range(1, 8)
atoms = st.sampled_from(ATOMS)
literals = atoms | atoms.map(lambda atom: -atom)


@st.composite
def rules(draw):
    body = tuple(draw(st.lists(st.tuples(literals, st.integers(1, 2)), max_size=3)))
    is_choice = draw(st.booleans())
    head = draw(st.lists(atoms, min_size=is_choice, max_size=2 - is_choice, unique=True))
    return Rule(is_choice, tuple(head), body, draw(st.integers(0, sum(w for _, w in body))))


# 2 and 3 cannot hold each other up, so to see 2 is to know 1.
@example([Rule(True, (1,), (), 0), Rule.of([2], [1]), Rule.of([2], [3]), Rule.of([3], [2])], [3, 2])
@example([Rule(True, (1,), (), 0), Rule.of([2], [1]), Rule.of([2], [3]), Rule.of([3], [2])], [2])
@example([Rule(True, (1,), (), 0), Rule.of([7], [1, -7])], [])
@given(st.lists(rules(), max_size=9), st.lists(literals, max_size=4))
def test_it_decides_just_what_the_plain_solve_does(program, assumptions):
    asked, assumed = [1, 4, 5], []
    slicer = Slicer(Dependencies(Ground(program, {}, len(ATOMS) + 1)))

    def plain(*more):
        return GroundSolver(program, ATOMS).decided([*assumed, *more])

    def agrees():
        return [slicer.values.get(a) for a in asked] == [dict(plain()).get(a) for a in asked]

    assert slicer.start(asked) == (plain() is not None)
    for literal in assumptions if plain() is not None else ():
        fits = plain(literal) is not None
        assert (slicer.assume([literal]) is not None) == fits
        assumed += [literal] * fits
        assert agrees()
    assert plain() is None or agrees()
